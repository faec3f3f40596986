// Turns a chart's records into the calls that a replay makes.

#include <algorithm>
#include <set>
#include <utility>

#include "analysis/calls.h"
#include "analysis/replay.h"

namespace timeline {
namespace {

// What follows an issuing call for longer is the program's own work. Tracing slows a real host's calls.
constexpr Time kModelledCall = 3'000;
constexpr Time kMeasuredCall = 10'000;

Time start_of(const Step& step) {
  if (step.wait != nullptr) return step.wait->start;
  return step.op != nullptr ? step.op->issued : 0;
}

// A small blocking upload of pageable memory returns before it starts, and the next call waits for it.
bool is_held_by_next_call(const Step& step) {
  return step.pageable && !is_async(*step.op) && step.op->start >= step.wait->end &&
         step.op->end - step.wait->end < kMeasuredCall;
}

// Threads that issue nothing cannot hold the GPU up, but by ways that a recording does not show.
Plan calls_of(const Chart& chart) {
  Plan plan;
  plan.reserve(chart.operations.size() + chart.waits.size());
  std::set<std::uint64_t> issuing;
  for (const Operation& op : chart.operations) {
    if (!is_migration(op)) issuing.insert(op.thread);
  }
  auto op = chart.operations.begin();
  const auto add_operations_until = [&](Time time) {
    for (; op != chart.operations.end() && op->issued <= time; ++op) {
      if (is_migration(*op)) continue;
      plan.push_back({.thread = op->thread,
                      .op = &*op,
                      .stream = stream_of(*op),
                      .stream_kind = op->stream_kind,
                      .bytes = op->bytes,
                      .pageable = op->pageable});
    }
  };
  for (const Wait& wait : chart.waits) {
    if (!issuing.contains(wait.thread)) continue;
    add_operations_until(wait.start);
    auto own = plan.rbegin();
    while (own != plan.rend() && start_of(*own) == wait.start && own->thread != wait.thread) ++own;
    const bool issued = own != plan.rend() && start_of(*own) == wait.start && own->wait == nullptr;
    Step& step = issued ? *own : plan.emplace_back(Step{wait.thread});
    step.wait = &wait;
    step.returned = is_held_by_next_call(step) ? step.op->end : wait.end;
    step.blocks = waits_for_work(wait) || step.pageable;
  }
  add_operations_until(trace::kMaxTime);
  return plan;
}

// Operations that shared an engine each get the part of the time that the earlier ones left.
void set_durations(const Chart& chart, Plan& plan) {
  std::map<EngineId, std::vector<Step*>> engines;
  for (Step& step : plan) {
    if (step.op == nullptr) continue;
    step.duration = step.op->end - step.op->start;
    if (!is_small_kernel(*step.op)) engines[hardware_of(chart, *step.op)].push_back(&step);
  }
  for (auto& [engine, steps] : engines) {
    const auto start = [](const Step* step) { return std::pair(step->op->start, step); };
    if (!std::ranges::is_sorted(steps, {}, start)) std::ranges::sort(steps, {}, start);
    Time reached = 0;
    for (Step* step : steps) {
      step->duration = std::max<Time>(0, step->op->end - std::max(step->op->start, reached));
      reached = std::max(reached, step->op->end);
    }
  }
}

// A pause in which another thread made its last call is taken for a join, and left out.
void set_host_times(const Chart& chart, Plan& plan) {
  struct Thread {
    Step* previous = nullptr;
    Time work_end = 0;
    Time last_call = 0;
  };
  std::map<std::uint64_t, Thread> threads;
  for (const Step& step : plan) threads[step.thread].last_call = std::max(start_of(step), step.returned);
  const Time longest_call =
      chart.device(chart.operations.front().device).modelled ? kModelledCall : kMeasuredCall;
  std::set<Time> last_calls{chart.start};
  for (const auto& [id, thread] : threads) last_calls.insert(thread.last_call);

  for (Step& step : plan) {
    Thread& thread = threads[step.thread];
    const Time start = start_of(step);
    Time free_from = chart.start;
    if (Step* previous = std::exchange(thread.previous, &step)) {
      if (previous->wait == nullptr) previous->cost = std::min(start - start_of(*previous), longest_call);
      free_from = std::max(previous->returned, start_of(*previous) + previous->cost);
    }
    if (const auto later = last_calls.lower_bound(start); later != last_calls.begin())
      free_from = std::max(free_from, *std::prev(later));
    step.before = std::max<Time>(0, start - free_from);
    if (step.op != nullptr) thread.work_end = std::max(thread.work_end, step.op->end);
    if (step.wait == nullptr) continue;
    const Time work_end = step.blocks ? thread.work_end : 0;
    step.cost = step.returned - std::clamp(work_end, start, step.returned);
  }
}

// Where a stream lacks the stage before, its i-th kernel of n needs the uploads up to the same share of
// theirs, and so on for downloads.
void guess_at_needs(Plan& plan) {
  std::map<std::pair<std::uint32_t, int>, std::vector<Step*>> stages;
  std::set<std::pair<StreamId, int>> in_stream;
  for (Step& step : plan) {
    if (step.op == nullptr) continue;
    stages[{step.op->device, stage_of(*step.op)}].push_back(&step);
    in_stream.emplace(step.stream, stage_of(*step.op));
  }
  for (const auto& [key, steps] : stages) {
    const auto earlier = stages.find({key.first, key.second - 1});
    if (earlier == stages.end()) continue;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      const Step* source = earlier->second[((i + 1) * earlier->second.size() - 1) / steps.size()];
      if (!in_stream.contains({steps[i]->stream, key.second - 1}) && source < steps[i] &&
          source->op->end <= steps[i]->op->start) {
        steps[i]->needs = source->op;
      }
    }
  }
}

}  // namespace

Plan plan_of(const Chart& chart) {
  Plan plan = calls_of(chart);
  set_durations(chart, plan);
  set_host_times(chart, plan);
  guess_at_needs(plan);
  return plan;
}

}  // namespace timeline
