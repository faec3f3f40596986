#include "kernel/knowledge.h"

#include <cstddef>
#include <unordered_map>
#include <vector>

namespace gpusim {
namespace {

struct Union {
  Heard first = 0, second = 0;
  Address flag = 0;     // if this is all that one has passed on so far
  Heard passed_in = 0;  // the first such set to be made after it
  std::uint32_t searched = 0;
};

struct Unions {
  std::vector<Union> all{1};
  std::unordered_map<Address, Heard> of_flag;
  Heard first_not_passed = 1;
  std::uint32_t searches = 0;
  std::vector<Heard> queue;

  Heard add(Union made) { return all.push_back(made), static_cast<Heard>(all.size() - 1); }
  bool plainly_has(Heard set, Heard part) const {
    const Union& whole = all[set];
    return part == 0 || part == set || part == whole.first || part == whole.second ||
           (whole.flag != 0 && whole.flag == all[part].flag && set > part);
  }
};

}  // namespace

Heard both(Heard a, Heard b) {
  if (b == 0 || a == b) return a;
  Unions& unions = the<Unions>();
  return unions.plainly_has(a, b) ? a : unions.plainly_has(b, a) ? b : unions.add({a, b});
}

Heard new_publication(Heard with) { return the<Unions>().add({with}); }

Heard heard_from(Address flag) {
  const auto found = the<Unions>().of_flag.find(flag);
  return found != the<Unions>().of_flag.end() ? found->second : 0;
}

void pass_on(Address flag, Heard carried) {
  Unions& unions = the<Unions>();
  Heard& passed = unions.of_flag[flag];
  if (unions.plainly_has(passed, carried)) return;
  passed = unions.add({passed, carried, flag});
  for (; unions.first_not_passed < passed; ++unions.first_not_passed)
    unions.all[unions.first_not_passed].passed_in = passed;
}

// Nearest first. Most searches end at once, at the flag by which the publication was passed on.
bool includes(Heard set, Heard publication, int& steps) {
  Unions& unions = the<Unions>();
  const Heard passed_in = unions.all[publication].passed_in;
  ++unions.searches;
  unions.queue = {set};
  for (std::size_t i = 0; i < unions.queue.size(); ++i) {
    const Heard part = unions.queue[i];
    if (--steps < 0 || part == publication || unions.plainly_has(part, passed_in)) return true;
    Union& made = unions.all[part];
    if (part < publication || made.searched == unions.searches) continue;
    made.searched = unions.searches;
    unions.queue.insert(unions.queue.end(), {made.second, made.first});
  }
  return false;
}

void forget_publications() { the<Unions>() = {}; }

}  // namespace gpusim
