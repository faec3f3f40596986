#include "analysis/savings.h"

#include <algorithm>

#include "analysis/text.h"

namespace timeline {
namespace {

constexpr double kLeastSaving = 0.05;  // of the chart's time
constexpr double kFewCalls = 10'000;   // less is within the error of a replay
constexpr double kLeastOfAFrame = 0.15;
constexpr std::size_t kOperationsInPart = 1 << 14;

// A long chart is replayed a part at a time, in little memory. What overlaps across a cut hardly counts.
std::vector<Chart> parts_of(const Chart& chart) {
  std::vector<Chart> parts;
  Chart rest = chart;
  while (rest.operations.size() > 2 * kOperationsInPart) {
    const Time cut = rest.operations[kOperationsInPart].issued + 1;
    const auto operation = std::ranges::lower_bound(rest.operations, cut, {}, &Operation::issued);
    if (operation == rest.operations.end()) break;
    const auto wait = std::ranges::lower_bound(rest.waits, operation->issued, {}, &Wait::start);
    Chart& part = parts.emplace_back(rest);
    part.operations = {rest.operations.begin(), operation};
    part.waits = {rest.waits.begin(), wait};
    rest.operations = {operation, rest.operations.end()};
    rest.waits = {wait, rest.waits.end()};
    rest.start = operation->issued;
  }
  parts.push_back(rest);
  return parts;
}

class Estimator {
 public:
  Estimator(const Chart& chart, const std::vector<Advice>& proposed)
      : chart_(chart),
        proposed_(proposed),
        links_(chart),
        parts_(parts_of(chart)),
        as_is_(time_with([](const Advice&) { return false; })) {}

  double alone(const Advice& advice) const {
    if (advice.estimate) return advice.estimate(as_is_, links_);
    return scaled(as_is_ - time_with([&](const Advice& other) { return &other == &advice; }));
  }

  // Two faults can each hide what mending the other would gain.
  double after_the_others(const Advice& advice) const {
    if (!advice.apply || proposed_.size() == 1) return 0;
    return scaled(time_with([&](const Advice& other) { return &other != &advice; }) -
                  time_with([](const Advice&) { return true; }));
  }

 private:
  double time_with(const std::function<bool(const Advice&)>& chosen) const {
    double time = 0;
    for (const Chart& part : parts_) {
      Plan plan = plan_of(part);
      for (const Advice& advice : proposed_) {
        if (advice.apply && chosen(advice)) advice.apply(plan, links_);
      }
      time += replay(part, links_, plan);
    }
    return time;
  }

  // A replay that is slower than the run overstates its savings too.
  double scaled(double saving) const {
    return saving * std::min(1.0, static_cast<double>(chart_.elapsed()) / std::max(as_is_, 1.0));
  }

  const Chart& chart_;
  const std::vector<Advice>& proposed_;
  Links links_;
  std::vector<Chart> parts_;
  double as_is_;
};

// An estimate deserves two digits.
std::string rough_time(double nanoseconds) { return time_text(std::stod(number_text(nanoseconds, 2))); }

}  // namespace

std::vector<Finding> worth_doing(const Chart& chart, const std::vector<Advice>& proposed) {
  if (proposed.empty()) return {};
  const Estimator estimator(chart, proposed);
  std::vector<Finding> findings;
  for (const Advice& advice : proposed) {
    const auto whole = static_cast<double>(advice.frames > 0 ? advice.frames_time : chart.elapsed());
    const double least =
        advice.frames > 0 ? std::max(1.0, whole * kLeastOfAFrame) : std::max(kFewCalls, whole * kLeastSaving);
    double saving = estimator.alone(advice);
    const bool alone = saving >= least;
    if (!alone) saving = estimator.after_the_others(advice);
    if (saving < least) continue;
    saving = std::min(saving, whole);
    const std::string amount = advice.frames > 0
                                   ? rough_time(saving / static_cast<double>(advice.frames)) + " a frame"
                                   : rough_time(saving);
    findings.push_back({advice.kind, advice.cause, advice.fix,
                        "would save about " + amount + " (" + percent_text(saving / whole) +
                            (alone ? ")" : "), after the other fixes")});
  }
  return findings;
}

}  // namespace timeline
