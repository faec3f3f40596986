#include "analysis/doubts.h"

#include <algorithm>

#include "analysis/calls.h"
#include "analysis/text.h"

namespace timeline {
namespace {

constexpr Time kLeastTimeLost = 50'000;  // less is the price of a few calls
constexpr Time kPrompt = 20'000;         // an idle card starts an operation sooner than this

// The set-up call that the host spent most time in, if that accounts for half of the idle time.
std::string set_up_text(const Chart& chart, Time idle) {
  std::map<std::string, std::pair<Intervals, const Wait*>> calls;
  for (const Wait& wait : chart.waits) {
    if (set_up_remedy(wait) == nullptr) continue;
    calls[wait.name].first.add(wait.start, std::min(wait.end, chart.end));
    calls[wait.name].second = &wait;
  }
  std::string text;
  Time most = idle / 2;
  for (auto& [name, call] : calls) {
    if (const Time spent = call.first.length(); spent > most) {
      most = spent;
      text = "The host spent " + time_text(static_cast<double>(spent)) + " in " + describe(*call.second) +
             ". " + set_up_remedy(*call.second);
    }
  }
  return text;
}

// For how long some operation had been issued, was next in its stream, and yet did not run.
Time time_held_back(Operations work) {
  std::map<StreamId, Time> free_from;
  Intervals held;
  for (const Operation& op : work) {
    Time& previous_end = free_from[stream_of(op)];
    const Time due = std::max(op.issued, previous_end);
    const bool slow_to_issue = op.graph != 0 || op.pieces > 0 || op.kind == Kind::host_function;
    if (op.start - due > kPrompt && !slow_to_issue) held.add(due, op.start);
    previous_end = op.end;
  }
  return held.length();
}

// For how long the host ran its own code and no engine was busy.
Time host_alone(const Chart& chart, const Usage& usage) {
  Intervals either;
  for (const Operation& op : chart.operations) either.add(op);
  for (const trace::HostWork& work : chart.process->host_work) {
    if (work.start < chart.end && work.end > chart.start)
      either.add(std::max(work.start, chart.start), std::min(work.end, chart.end));
  }
  return either.length() - usage.active;
}

std::string guess_at_cause(const Chart& chart, const Usage& usage, Time loss) {
  if (const Time alone = host_alone(chart, usage); alone >= loss / 2)
    return "The GPU had nothing to do while the host ran its own code for " +
           time_text(static_cast<double>(alone)) + '.';
  if (time_held_back(chart.operations) < loss / 2) {
    return "Work started as soon as it was issued. The trace cannot tell whether the host had other things "
           "to do, or the operations are too short for it to keep ahead.";
  }
  return "Work was issued and did not start, and the trace cannot tell why. Look for a cudaEventRecord that "
         "names no stream, a cudaStreamWaitEvent that chains the chunks, or another program on the GPU.";
}

}  // namespace

std::string doubt_about(const Chart& chart, const Usage& usage) {
  const Time loss = chart.elapsed() - usage.best;
  if (loss < kLeastTimeLost) return {};
  const Time idle = chart.elapsed() - usage.active;
  const std::string set_up = share(idle, chart.elapsed()) >= 0.25 ? set_up_text(chart, idle) : "";
  if (!set_up.empty() || idle >= usage.active) {
    return "no engine was busy for " + percent_text(share(idle, chart.elapsed())) + " of the time. " +
           (set_up.empty() ? guess_at_cause(chart, usage, loss) : set_up);
  }
  const auto elsewhere = [&](const Operation& op) {
    return stream_of(op) != stream_of(chart.operations.front());
  };
  if (std::ranges::none_of(chart.operations, elsewhere)) return {};  // no overlap was asked for
  double in_turn = 0;
  for (const auto& [engine, busy] : usage.busy) in_turn += share(busy, usage.active);
  if (in_turn >= 1.05 || share(usage.best, usage.active) >= 0.75) return {};
  return "the engines hardly overlap. " + guess_at_cause(chart, usage, loss);
}

}  // namespace timeline
