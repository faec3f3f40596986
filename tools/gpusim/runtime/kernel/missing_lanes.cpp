#include "kernel/missing_lanes.h"

#include <set>

#include "kernel/second_run.h"
#include "lines.h"
#include "report.h"

namespace gpusim {
namespace {

struct MissingLanes {
  std::vector<Site> shuffles;
  std::string first_asker;
  unsigned first_lane = 0;
  MomentPtr moment;
};

}  // namespace

Bits answer_for_missing_lane(const Thread& asking, unsigned lane) {
  MissingLanes& missing = the<MissingLanes>();
  const Site site = asking.waits_at;
  if (std::ranges::count(missing.shuffles, site) == 0) fail_if_on_trial();
  if (missing.shuffles.empty()) {
    missing = {{}, describe_thread(block_of(thread_now.block), asking.number), lane, this_threads_moment()};
    start_second_run(Undefined::shuffled, site);
  }
  if (std::ranges::count(missing.shuffles, site) == 0) missing.shuffles.push_back(site);
  return wild_value(Undefined::shuffled, lane).value_or(0);
}

void end_missing_lanes() {
  if (the<MissingLanes>().shuffles.empty()) return;
  const MissingLanes missing = std::exchange(the<MissingLanes>(), {});
  const Site first = missing.shuffles.front();
  if (!results_depend_on(Undefined::shuffled) || !is_new("barrier", first)) return;
  std::set<std::string> lines;
  for (const Site site : missing.shuffles) lines.insert(line_of(site));
  lines.erase(line_of(first));
  std::string others;
  for (const std::string& line : lines) others += (others.empty() ? "; so do shuffles at " : ", ") + line;
  diagnose(
      "barrier",
      this_grid->operation.describe(first) + ", " + missing.first_asker +
          ", asks in a shuffle for the value of lane " + std::to_string(missing.first_lane) +
          ", which has ended, does not exist or is not in the mask" + others +
          ". The answer is undefined, and the kernel's results depend on it",
      "keep all 32 lanes until after the shuffle, and give those that have no data a neutral value such as 0",
      missing.moment);
}

}  // namespace gpusim
