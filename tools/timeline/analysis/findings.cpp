#include "analysis/findings.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/barriers.h"
#include "analysis/calls.h"
#include "analysis/doubts.h"
#include "analysis/fixes.h"
#include "analysis/savings.h"
#include "analysis/text.h"

namespace timeline {
namespace {

constexpr double kWorthSaying = 0.08;  // of the GPU's active time
constexpr std::size_t kManyCopies = 8;
constexpr std::size_t kManyCalls = 8;  // in a frame; with fewer, a graph gains little
constexpr std::size_t kManyRounds = 3;
constexpr long kMostChunks = 16;
constexpr const char* kUseAsync = "Use the call's Async form, in the stream of each chunk.";

// The operations that a rule blames.
struct Suspects {
  std::size_t count = 0;
  double bytes = 0;
  double time_share = 0;  // of the GPU's active time
  const Operation* longest = nullptr;
};

struct Evidence {
  const Chart& chart;
  const Usage& usage;
  std::vector<Batch> stalled;
  Suspects misplaced{};  // in the default stream, where they hold up other streams
  Frames frames{};
};

Suspects suspects(const Evidence& e, auto matches) {
  Suspects found;
  Intervals time;
  for (const Operation& op : e.chart.operations) {
    if (!matches(op)) continue;
    ++found.count;
    found.bytes += static_cast<double>(op.bytes);
    time.add(op);
    if (found.longest == nullptr || op.end - op.start > found.longest->end - found.longest->start) {
      found.longest = &op;
    }
  }
  found.time_share = share(time.length(), e.usage.active);
  return found;
}

std::string times_text(std::size_t count) { return count == 1 ? "once" : count_text(count, "time"); }

Advice pageable(const Evidence& e) {
  const std::string fix =
      "Allocate the host buffer once with cudaMallocHost, or pin it with cudaHostRegister.";
  const Suspects copies = suspects(e, [](const Operation& op) { return is_transfer(op) && op.pageable; });
  const double least_bytes = std::max<double>(kSmallCopy, suspects(e, is_transfer).bytes / 4);
  if (copies.time_share >= kWorthSaying && copies.bytes >= least_bytes) {
    return {describe(*copies.longest) + " copies pageable memory (" + bytes_text(copies.bytes) +
                " in all), which is slower and holds up the host.",
            fix, pin_memory};
  }
  const auto held =
      std::ranges::find_if(e.stalled, [](const Batch& b) { return b.pageable_copy != nullptr; });
  if (held == e.stalled.end()) return {};
  return {describe(*held->pageable_copy) +
              " copies pageable memory, so it holds up the host and the next chunk is issued late.",
          fix, pin_memory};
}

// A direction whose copies are all in the default stream, although other streams have work to run beside
// them.
Suspects copies_left_in_default_stream(const Evidence& e) {
  for (const Kind kind : {Kind::upload, Kind::download}) {
    const Suspects all = suspects(e, [&](const Operation& op) { return op.kind == kind && is_transfer(op); });
    const Suspects left =
        suspects(e, [&](const Operation& op) { return op.kind == kind && in_default_stream(op); });
    if (left.bytes < std::max<double>(kSmallCopy, 0.95 * all.bytes) || left.time_share < kWorthSaying)
      continue;
    const auto held_back = [&](const Operation& op) { return obeys(op, *left.longest); };
    if (suspects(e, held_back).time_share >= kWorthSaying) return left;
  }
  return {};
}

Suspects misplaced_operations(const Evidence& e, const std::vector<Batch>& batches) {
  const std::vector<const Operation*> dividing = dividing_operations(e.usage, batches);
  if (!dividing.empty()) return {.count = dividing.size(), .longest = dividing.front()};
  return e.stalled.empty() ? copies_left_in_default_stream(e) : Suspects{};
}

Advice default_stream(const Evidence& e) {
  const Suspects& found = e.misplaced;
  if (found.count == 0) return {};
  const bool takes_stream = found.longest->kind == Kind::kernel || is_async(*found.longest);
  return {describe(*found.longest) +
              " is in the default stream, where it waits for the other streams and they for it (" +
              times_text(found.count) + ").",
          takes_stream ? "Give it the stream of its chunk." : kUseAsync,
          [](Plan& plan, const Links&) { leave_default_stream(plan); }};
}

const char* remedy_for(const Wait& wait) {
  if (const char* remedy = set_up_remedy(wait)) return remedy;
  if (contains(wait.name, "Memcpy") || contains(wait.name, "Memset")) return kUseAsync;
  return "Issue every chunk first and wait once; order streams with cudaStreamWaitEvent.";
}

Advice host_wait(const Evidence& e) {
  std::map<std::pair<std::string, std::string>, std::vector<const Wait*>> calls;
  for (const Batch& batch : e.stalled) {
    const Wait* wait = batch.ended_by;
    if (batch.pageable_copy == nullptr) calls[{wait->name, wait->source}].push_back(wait);
  }
  if (calls.empty()) return {};
  const auto& waits =
      std::ranges::max_element(calls, {}, [](auto& call) { return call.second.size(); })->second;
  if (waits.size() * 4 < e.stalled.size()) return {};  // the others are the cause
  return {describe(*waits.front()) +
              " holds up the host until the GPU has run dry, with more work still to " + "issue (" +
              times_text(waits.size()) + ").",
          remedy_for(*waits.front()),
          [all = std::set(waits.begin(), waits.end())](Plan& plan, const Links&) { drop_waits(plan, all); }};
}

// Memory that is got and given back in every round. Where that also parts chunks, host_wait() names it.
Advice allocation(const Evidence& e) {
  if (std::ranges::any_of(e.stalled, [](const Batch& b) { return allocates(*b.ended_by); })) return {};
  std::size_t rounds = 1;
  const Wait *given_back = nullptr, *longest = nullptr;
  for (const Wait& wait : e.chart.waits) {
    if (!allocates(wait) || is_stream_ordered(wait)) continue;
    if (longest == nullptr || wait.end - wait.start > longest->end - longest->start) longest = &wait;
    if (std::exchange(given_back, waits_for_work(wait) ? &wait : nullptr) != nullptr && given_back == nullptr)
      ++rounds;
  }
  if (rounds < kManyRounds) return {};
  return {describe(*longest) + " is in a loop that gets its memory anew in each of " +
              count_text(rounds, "round") + '.',
          set_up_remedy(*longest), [](Plan& plan, const Links&) { allocate_beforehand(plan); }};
}

// More chunks hide more of the `hidden` time, and each costs its calls. 1 if the work is in chunks
// already, or in rounds too short to cut.
int chunks_for(const Evidence& e, StreamId stream, double hidden) {
  double jobs = 1;
  double calls = 0;
  int stage = -1;
  for (const Operation& op : e.chart.operations) {
    if (stream_of(op) != stream) continue;
    ++calls;
    if (starts_a_job(op, stage)) ++jobs;
    if (stage_of(op) >= 0) stage = stage_of(op);
  }
  const long chunks = std::lround(std::sqrt(hidden / (calls * kStartTime)));
  const bool waits = static_cast<double>(std::ranges::count_if(e.chart.waits, waits_for_work)) >= jobs / 2;
  if (jobs >= 3 && (!waits || chunks < 4)) return 1;
  return static_cast<int>(std::clamp(chunks, 2L, kMostChunks));
}

Advice one_stream(const Evidence& e) {
  if (e.misplaced.count > 0) return {};  // the program has streams, and that is what spoils them
  if (!e.frames.empty()) return {};
  const auto weight = [&](const Operation& op) {
    return std::pair(hardware_of(e.chart, op) == e.usage.bottleneck, op.end - op.start);
  };
  const Operation& busiest = *std::ranges::max_element(e.chart.operations, {}, weight);
  const auto on_device = [&](const Operation& op) { return op.device == busiest.device; };
  const auto in_stream = [&](const Operation& op) { return stream_of(op) == stream_of(busiest); };
  const Suspects stream = suspects(e, in_stream);
  const Suspects others = suspects(e, [&](const Operation& op) { return on_device(op) && !in_stream(op); });
  const Suspects copies = suspects(
      e, [&](const Operation& op) { return in_stream(op) && is_transfer(op) && op.bytes >= kSmallCopy; });
  const double gain = stream.time_share - share(e.usage.best, e.usage.active);
  if (std::min(gain, copies.time_share) < kWorthSaying || others.time_share > kWorthSaying) return {};
  const auto computes = [&](const Operation& op) { return in_stream(op) && op.kind == Kind::kernel; };
  if (std::ranges::none_of(e.chart.operations, computes)) return {};
  const StreamId id = stream_of(busiest);
  const int chunks = chunks_for(e, id, gain * static_cast<double>(e.usage.active));
  return {
      describe(*copies.longest) + " and the work around it are all in " +
          (in_default_stream(busiest) ? "the default stream" : "one stream") + ", so the engines take turns.",
      chunks > 1
          ? "Cut the data into " + std::to_string(chunks) +
                " chunks, and give each chunk's cudaMemcpyAsync and kernel a stream of their own."
          : "Give each chunk's cudaMemcpyAsync and kernel a stream of their own, and wait only at the end.",
      [=](Plan& plan, const Links&) { cut_into_chunks(plan, id, chunks); }};
}

// For how long an engine stood idle although an operation for it was ready, and the operation that waited
// most.
std::pair<Time, const Operation*> time_blocked_in_queue(const Chart& chart) {
  std::map<EngineId, std::vector<const Operation*>> queues;
  for (const Operation& op : chart.operations) {
    if (op.ready > 0 && chart.device(op.device).in_order_queues)
      queues[hardware_of(chart, op)].push_back(&op);
  }
  std::pair<Time, const Operation*> worst{0, nullptr};
  for (const auto& [engine, queue] : queues) {
    const auto delay = [](const Operation* op) { return std::max<Time>(0, op->start - op->ready); };
    Intervals busy;
    Intervals wanted;
    for (const Operation* op : queue) {
      busy.add(*op);
      wanted.add(std::min(op->ready, op->start), op->end);
    }
    const Time idle = wanted.length() - busy.length();
    if (idle > worst.first) worst = {idle, std::ranges::max(queue, {}, delay)};
  }
  return worst;
}

Advice issue_order(const Evidence& e) {
  const auto [idle, blocked] = time_blocked_in_queue(e.chart);
  if (blocked == nullptr) return {};
  if (share(std::min(idle, e.usage.active - e.usage.best), e.usage.active) < kWorthSaying) return {};
  const bool one_engine = e.chart.device(blocked->device).copy_engines < 2;
  return {describe(*blocked) +
              " was ready, but this card keeps to the order of issue, and an engine stood idle for " +
              time_text(static_cast<double>(idle)) + ".",
          one_engine ? "Issue all uploads first, then each kernel with its download."
                     : "Issue depth-first: upload, kernel and download of one chunk, then the next.",
          {},
          [&e](double replayed, const Links&) { return static_cast<double>(e.chart.elapsed()) - replayed; }};
}

Advice narrow_rows(const Evidence& e) {
  const Suspects copies = suspects(e, has_narrow_rows);
  if (copies.longest == nullptr || copies.time_share < kWorthSaying) return {};
  return {describe(*copies.longest) + " moves " + count_text(copies.longest->rows, "row") + " of " +
              count_text(copies.longest->row_bytes, "byte") + ", and every row has a cost.",
          "Copy the whole block and rearrange it with a kernel.", copy_whole_blocks};
}

Advice small_copies(const Evidence& e) {
  for (const Kind kind : {Kind::upload, Kind::download}) {
    std::size_t count = 0;
    const Suspects copies = suspects(e, [&](const Operation& op) {
      const bool matches = op.kind == kind && is_small_copy(op);
      if (matches) count += copies_in(op);
      return matches;
    });
    if (count < kManyCopies || count < 2 * e.frames.size() || copies.time_share < 2 * kWorthSaying) continue;
    return {describe(*copies.longest) + (copies.longest->pieces > 1 ? " is behind " : " is one of ") +
                count_text(count, kind_text(kind)) + " that average " +
                bytes_text(copies.bytes / static_cast<double>(count)) + ", and every copy has a cost.",
            copies.longest->pageable
                ? "Pack them into fewer, larger copies."
                : "Make fewer, larger copies, or let one kernel move scattered pieces through mapped memory.",
            pack_small_copies};
  }
  return {};
}

// Mapped memory suits kernels that read their input about once. Only a simulator knows when they do not.
bool suits_mapping(Operations frame) {
  std::uint64_t copied = 0;
  for (const Operation& op : frame) copied += is_transfer(op) ? op.bytes : 0;
  const Operation& kernel = *std::ranges::find(frame, Kind::kernel, &Operation::kind);
  return copied > 0 && kernel.device_read <= copied;
}

Advice small_frames(const Evidence& e) {
  if (e.frames.empty() || !e.stalled.empty()) return {};
  const Operations frame = e.frames[e.frames.size() / 2];
  Advice advice{.frames = e.frames.size(), .frames_time = time_of(e.chart, e.frames)};
  advice.cause =
      describe(*std::ranges::find(frame, Kind::kernel, &Operation::kind)) + " is in a " +
      (advice.frames > 1 ? "loop of " + count_text(advice.frames, "small frame") + ", each" : "small frame") +
      " of " + count_text(frame.size(), "operation") + " and " +
      time_text(static_cast<double>(advice.frames_time) / static_cast<double>(advice.frames)) +
      ", where calls and waits cost more than the work.";
  if (frame.size() >= kManyCalls && frame.back().graph == 0) {
    advice.fix = "Capture a frame in a graph and launch that, or fuse its kernels.";
    advice.apply = [&e](Plan& plan, const Links&) { launch_as_graphs(plan, e.frames); };
  } else if (frame.size() < kManyCalls && suits_mapping(frame)) {
    advice.fix = "Drop the copies, and let the kernel use mapped pinned memory.";
    advice.apply = [&e](Plan& plan, const Links& links) { map_memory(plan, e.frames, links); };
  } else if (advice.frames > 1) {
    advice.fix = "If frames need not come back one by one, do " + std::to_string(kFramesAtATime) +
                 " in each round of calls.";
    advice.apply = [&e](Plan& plan, const Links&) { send_frames_together(plan, e.frames); };
  }
  return advice.apply ? advice : Advice{};
}

Advice page_faults(const Evidence& e) {
  Intervals time;
  std::uint64_t bytes = 0;
  std::pair<Time, std::string> worst{-1, ""};
  const auto add = [&](Time start, Time length, std::uint64_t moved, auto name) {
    time.add(start, start + length);
    bytes += moved;
    if (length > worst.first) worst = {length, name()};
  };
  for (const Operation& op : e.chart.operations) {
    if (op.faulted_bytes == 0) continue;
    add(op.start, time_in_faults(op), op.faulted_bytes, [&]() -> std::string {
      return !is_migration(op) ? describe(op) : op.kind == Kind::download ? "the host" : "a kernel";
    });
  }
  for (const Wait& wait : e.chart.waits) {
    if (wait.faulted_bytes == 0) continue;
    add(wait.start, wait.end - wait.start, wait.faulted_bytes,
        [&] { return describe(Wait{.name = "the host", .source = wait.source}); });
  }
  if (bytes == 0) return {};
  return {worst.second + " waits for managed memory, which page faults fetch piece by piece (" +
              bytes_text(static_cast<double>(bytes)) + " in all).",
          "Move it beforehand with cudaMemPrefetchAsync: to the GPU before a kernel, and back before the "
          "host reads it.",
          {},
          [&e, bytes, lost = time.length()](double, const Links& links) {
            return static_cast<double>(lost - links.of(e.chart.operations.front()).time_for(bytes));
          }};
}

}  // namespace

Report analyze(const Chart& chart) {
  using Rule = std::pair<const char*, Advice (*)(const Evidence&)>;
  constexpr Rule kRules[] = {{"page-faults", page_faults},       {"narrow-rows", narrow_rows},
                             {"small-copies", small_copies},     {"pageable", pageable},
                             {"default-stream", default_stream}, {"host-wait", host_wait},
                             {"allocation", allocation},         {"small-frames", small_frames},
                             {"one-stream", one_stream},         {"issue-order", issue_order}};
  Report report{chart, measure(chart), {}, {}};
  const std::vector<Batch> batches = split_at_waits(chart);
  Evidence evidence{chart, report.usage, stalled_batches(chart, report.usage, batches)};
  evidence.misplaced = misplaced_operations(evidence, batches);
  evidence.frames = find_small_frames(chart, report.usage, batches);
  std::vector<Advice> proposed;
  for (const auto& [kind, rule] : kRules) {
    if (Advice advice = rule(evidence); !advice.cause.empty())
      proposed.emplace_back(std::move(advice)).kind = kind;
  }
  report.findings = worth_doing(chart, proposed);
  // A saving for each frame says nothing of the time between them.
  const bool between_frames =
      !evidence.frames.empty() && share(time_of(chart, evidence.frames), chart.elapsed()) < 0.5;
  if (report.findings.empty() || between_frames) report.doubt = doubt_about(chart, report.usage);
  return report;
}

}  // namespace timeline
