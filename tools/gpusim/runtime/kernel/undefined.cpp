#include "kernel/undefined.h"

#include <set>

#include "kernel/second_run.h"
#include "lines.h"
#include "report.h"

namespace gpusim {
namespace {

// The launch's fetches of one kind.
struct Fetches {
  std::vector<Site> sites;
  std::string first_thread;
  unsigned first_lane = 0;
  MomentPtr moment;

  Bits add(Undefined kind, Site site, unsigned thread, unsigned lane) {
    if (std::ranges::count(sites, site) == 0) {
      fail_if_on_trial();
      if (sites.empty()) {
        *this = {{}, describe_thread(block_of(thread_now.block), thread), lane, this_threads_moment()};
        start_second_run(kind, site);
      }
      sites.push_back(site);
    }
    return wild_value(kind, lane).value_or(0);
  }

  std::string other_lines(const char* opening) const {
    std::set<std::string> lines;
    for (const Site site : sites) lines.insert(line_of(site));
    lines.erase(line_of(sites[0]));
    std::string text;
    for (const std::string& line : lines) text += (text.empty() ? opening : ", ") + line;
    return text;
  }
};

struct Fetched {
  Fetches shuffled, unset;
};

}  // namespace

Bits answer_for_missing_lane(const Thread& asking, unsigned lane) {
  return the<Fetched>().shuffled.add(Undefined::shuffled, asking.waits_at, asking.number, lane);
}

Bits unset_bits(Position /*position*/) noexcept {
  if (running != Running::kernel) return 0;
  const RunningAs as(Running::runtime);
  return the<Fetched>().unset.add(Undefined::unset, __builtin_return_address(0), this_gpu_thread->number, 0);
}

void end_undefined_values() {
  const auto& [shuffled, unset] = the<Fetched>();
  if (results_depend_on(Undefined::shuffled) && is_new("barrier", shuffled.sites[0])) {
    diagnose(
        "barrier",
        this_grid->operation.describe(shuffled.sites[0]) + ", " + shuffled.first_thread +
            ", asks in a shuffle for the value of lane " + std::to_string(shuffled.first_lane) +
            ", which has ended, does not exist or is not in the mask" +
            shuffled.other_lines("; so do shuffles at ") +
            ". The answer is undefined, and the kernel's results depend on it",
        "keep all 32 lanes until after the shuffle, and give those that have no data a neutral value such "
        "as 0",
        shuffled.moment);
  }
  if (results_depend_on(Undefined::unset) && is_new("uninitialized", unset.sites[0])) {
    diagnose("uninitialized",
             "the results of " + this_grid->operation.describe(unset.sites[0]) +
                 " depend on a variable that is used before it is set. It is declared without a value at "
                 "that line" +
                 unset.other_lines(", or else at "),
             "give it a first value, such as 0 for a sum, or {} for an array or a struct", unset.moment);
  }
  the<Fetched>() = {};
}

}  // namespace gpusim
