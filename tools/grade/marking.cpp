#include "marking.h"

#include <algorithm>
#include <map>

#include "analysis/text.h"

namespace grade {
namespace {

using State = Check::State;
enum Common { kResult, kSafety, kOnDevice, kFirstTechnique };

constexpr double kLeastRounded = 0.3;
constexpr int kCostOfLeak = 3;

std::vector<Check> checks_of(const Exercise& exercise) {
  std::vector<Check> checks{{"right at every size", 0, exercise.reread},
                            {"no race or memory fault", 0, exercise.reread},
                            {"computed on the GPU", 0, exercise.reread}};
  for (const Technique& technique : exercise.techniques) {
    checks.push_back({technique.title, technique.marks, technique.reread, technique.advice});
  }
  return checks;
}

bool settle(Check& check, const Judgement& judgement) {
  check.state = judgement.passed ? State::passed : State::failed;
  check.detail = judgement.measured;
  return judgement.passed;
}

std::vector<Call> awkward_calls(const Paper& paper) {
  std::vector<Call> calls(paper.awkward.size());
  std::ranges::transform(paper.awkward, calls.begin(), [](const Trial& trial) { return Call{&trial}; });
  return calls;
}

// Three ways, since two roundings in one direction often cancel, as in a quotient.
constexpr std::array kRoundings{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};

std::span<const Call> repeats_in(const Run& run) { return std::span(run.calls).last(kRoundings.size()); }

class Marking {
 public:
  Marking(const Paper& paper, const std::string& source, const Settings& settings)
      : paper_(paper),
        workshop_(paper, source, Backend::simulator, settings),
        cards_(paper.exercise.cards()) {}

  // The small calls come first and alone, which spares most wrong answers the large one.
  Marks finish() {
    std::vector<Call> calls = awkward_calls(paper_);
    for (const int rounding : kRoundings) calls.push_back({&paper_.repeated, {.kernels = rounding}});
    const std::optional<Run> first = correct_run(calls, cards_.front());
    if (!first || !settle(marks_.checks[kOnDevice], kernels_computed(*first))) return marks_;

    std::map<std::string, Run> runs;
    for (const std::string& cards : cards_) {
      calls = awkward_calls(paper_);
      if (std::ranges::count(paper_.exercise.more_cards, cards) == 0)
        calls.push_back({.trial = &paper_.timed(), .timed = true});
      std::optional<Run> run = correct_run(calls, cards);
      if (!run) return marks_;
      Check& on_device = marks_.checks[kOnDevice];
      if (runs.empty() &&
          !(settle(on_device, works_in_parallel(*run)) && settle(on_device, host_abstained(*run))))
        return marks_;
      runs.emplace(cards, std::move(*run));
    }
    judge_techniques(*first, runs);
    return marks_;
  }

 private:
  bool has_floats() const {
    return std::ranges::any_of(paper_.repeated.arrays(),
                               [](const Array& a) { return a.is_float && a.given.empty(); });
  }

  // None if one of the three common checks fails.
  std::optional<Run> correct_run(const std::vector<Call>& calls, const std::string& cards) {
    const auto fault = [&](const std::string& text) {
      return Judgement{text.empty(), text.empty() || cards_.size() == 1 ? text : "on " + cards + ", " + text};
    };
    marks_.checks = checks_of(paper_.exercise);
    Outcome outcome = workshop_.run(calls, cards);
    const bool right = settle(marks_.checks[kResult], fault(outcome.wrong));
    // A run that stopped early has not shown that it is free of faults.
    const bool safe =
        (right || !outcome.diagnoses.empty()) && settle(marks_.checks[kSafety], fault(outcome.diagnoses));
    if (!right || !safe) {
      if (!outcome.printed.empty()) marks_.evidence = "The program printed:" + outcome.printed + '\n';
      return {};
    }
    if (!settle(marks_.checks[kOnDevice], done_on_device(outcome.run))) return {};
    return std::move(outcome.run);
  }

  Judgement kernels_computed(const Run& run) const {
    if (!has_floats()) return {true, {}};
    const std::span<const Call> calls = repeats_in(run);
    const double share =
        share_that_differs(paper_.repeated, calls[0].results, {calls[1].results, calls[2].results});
    if (share >= kLeastRounded) return {true, {}};
    return {false, "kernels ran, but only " + timeline::percent_text(share) +
                       " of the results depend on their arithmetic"};
  }

  // The host may go through the elements to copy or check them. So it is at fault only if its rounding sways
  // the results, which integers cannot show, and not by way of a constant that it hands to a kernel.
  Judgement host_abstained(const Run& run) const {
    const bool went_through = host_went_through_elements(run.timed());
    if (!has_floats()) {
      return {!went_through,
              went_through ? run.timed().with() + "host code went through the elements; leave that to kernels"
                           : ""};
    }
    const Run up_run = workshop_.run({{&paper_.repeated, {.host = FE_UPWARD}}}, cards_.front()).run;
    const Run down_run = workshop_.run({{&paper_.repeated, {.host = FE_DOWNWARD}}}, cards_.front()).run;
    const Call &up = up_run.calls[0], &down = down_run.calls[0];
    const double share =
        up.is_back && down.is_back ? share_that_differs(paper_.repeated, up.results, {down.results}) : 0;
    const auto parting = std::ranges::mismatch(up.memory, down.memory).in1;
    const bool parts_in_a_kernel = parting != up.memory.end() && (parting - up.memory.begin()) % 2 == 1;
    if (went_through && share >= kLeastRounded && !parts_in_a_kernel) {
      return {false, "host code went through the elements, and " + timeline::percent_text(share) +
                         " of the results depend on its arithmetic"};
    }
    if (share > 0 && up.memory == down.memory)
      return {false, up.with() + "host code computed some of the results after the last kernel"};
    return {true, {}};
  }

  void judge_techniques(const Run& first, const std::map<std::string, Run>& runs) {
    const Exercise& exercise = paper_.exercise;
    marks_.score = exercise.base_marks();
    bool condition_fails = false;
    for (size_t i = kFirstTechnique; const Technique& technique : exercise.techniques) {
      const Run& run = runs.at(technique.cards);
      if (settle(marks_.checks[i++], technique.judge(run))) {
        marks_.score += technique.marks;
        continue;
      }
      if (marks_.evidence.empty()) marks_.evidence = timeline_of(run, technique.findings);
      condition_fails = condition_fails || technique.marks == 0;
    }
    if (const std::string lost = what_is_lost(repeats_in(first)); !lost.empty()) {
      marks_.checks.push_back({"loses no memory",
                               -kCostOfLeak,
                               {{k01, "Allocate, copy, launch, copy back"}},
                               "",
                               State::failed,
                               lost});
      marks_.score = std::max(0, marks_.score - kCostOfLeak);
    }
    if (condition_fails) marks_.score = 0;
  }

  // Memory that is kept for the next call is not lost.
  std::string what_is_lost(std::span<const Call> repeats) const {
    for (const auto kept : {&Call::kept, &Call::kept_on_heap}) {
      if (kept == &Call::kept && paper_.exercise.marks_freeing) continue;
      if (std::ranges::all_of(repeats, [&](const Call& call) { return (call.*kept).bytes > 0; }))
        return what_was_kept(repeats.back(), repeats.back().*kept) + " at every call";
    }
    return {};
  }

  const Paper& paper_;
  Workshop workshop_;
  std::vector<std::string> cards_;
  Marks marks_{&paper_.exercise};
};

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

}  // namespace

std::string Marks::reason() const {
  if (!rejected.empty()) return first_line(rejected);
  if (checks[kSafety].state == State::failed)
    return first_line(checks[kSafety].detail);  // the cause of the rest
  const auto lost = std::ranges::find(checks, State::failed, &Check::state);
  return lost == checks.end() ? "" : first_line(lost->detail);
}

Marks mark(const Paper& paper, const std::string& source, const Settings& settings) {
  try {
    return Marking(paper, source, settings).finish();
  } catch (const BeyondSimulator& beyond) {
    return {.exercise = &paper.exercise,
            .rejected =
                std::string("not marked, since the simulator lacks something that it uses: ") + beyond.what(),
            .marked = false};
  } catch (const Rejected& rejected) {
    return {&paper.exercise, 0, rejected.what()};
  }
}

std::string try_on_gpu(const Paper& paper, const std::string& source, const Settings& settings) {
  try {
    std::vector<Call> calls = awkward_calls(paper);
    calls.push_back({&paper.timed()});
    const Outcome outcome = Workshop(paper, source, Backend::gpu, settings).run(calls, "");
    if (outcome.no_gpu) return "not run, since no GPU is usable.";
    return outcome.wrong.empty() ? "right at every size." : "FAILED: " + outcome.wrong;
  } catch (const Rejected& rejected) {
    return std::string("FAILED: with nvcc it ") + rejected.what();
  }
}

}  // namespace grade
