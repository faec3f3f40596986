#include "judges.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "analysis/text.h"
#include "analysis/usage.h"
#include "render/terminal.h"

namespace grade {
namespace {

using timeline::Intervals;
using timeline::Operations;
using timeline::percent_text;
using trace::Kind;
using trace::Operation;
using trace::Time;

constexpr double kLeastRounded = 0.3;
constexpr double kLeastOverlap = 0.6;
constexpr std::size_t kMostAllocations = 16;

std::string bytes_text(std::uint64_t bytes) { return timeline::bytes_text(static_cast<double>(bytes)); }
std::string time_text(Time time) { return timeline::time_text(static_cast<double>(time)); }

std::uint64_t sum(Operations operations, auto bytes_of) {
  std::uint64_t total = 0;
  for (const Operation& op : operations) total += bytes_of(op);
  return total;
}

std::uint64_t copied(Operations operations, Kind kind) {
  return sum(operations, [&](const Operation& op) { return op.kind == kind ? op.bytes : 0; });
}

std::uint64_t read_by_kernel(const Operation& op) { return op.device_read + op.mapped_read; }
std::uint64_t written_by_kernel(const Operation& op) { return op.device_written + op.mapped_written; }

// From the first operation to the end of the last, which leaves out allocating before and freeing after.
trace::Range extent_of(Operations operations) {
  return {.start = operations.front().issued,
          .end = std::ranges::max(operations, {}, &Operation::end).end,
          .name = "the timed call"};
}

// The simulator has one clock for all host threads, so one thread's wait shows as a gap in another's work.
// With several threads, therefore, only the time in which the busiest thread or GPU had work under way
// counts.
Time job_time(Operations operations) {
  std::map<std::uint64_t, Intervals> threads;
  std::map<std::uint64_t, Intervals> devices;
  for (const Operation& op : operations) {
    threads[op.thread].add(op);
    devices[op.device].add(op);
  }
  if (threads.size() == 1) {
    const trace::Range extent = extent_of(operations);
    return extent.end - extent.start;
  }
  Time longest = 0;
  for (auto* group : {&threads, &devices}) {
    for (auto& [id, busy] : *group) longest = std::max(longest, busy.length());
  }
  return longest;
}

Judgement compare_with_copies(const char* subject, Time time, const Run& run, double limit) {
  const double ratio = timeline::share(time, run.log.bare_copies);
  return {ratio <= limit, std::string(subject) + " took " + time_text(time) + ", which is " +
                              timeline::number_text(ratio) + " times the bare copies' " +
                              time_text(run.log.bare_copies) + " (modelled)"};
}

// The share of the time in which the GPU fetches blocks that the host spends on blocks too.
double host_overlap(const Run& run) {
  Intervals gpu;
  Intervals host;
  for (const Operation& op : run.timed_operations()) {
    if (op.kind == Kind::upload || op.mapped_read > 0) gpu.add(op);
  }
  Intervals either = gpu;
  for (const trace::Range& range : run.trace.ranges) {
    if (range.name != "read_block" && range.name != "write_block") continue;
    host.add(range.start, range.end);
    either.add(range.start, range.end);
  }
  return timeline::share(gpu.length() + host.length() - either.length(), gpu.length());
}

void keep_findings(timeline::Report& report, const FindingKinds& kinds) {
  if (kinds.empty()) report.doubt.clear();
  std::erase_if(report.findings,
                [&](const auto& found) { return std::ranges::count(kinds, found.kind) == 0; });
  for (timeline::Finding& finding : report.findings) {
    // Its fix is for this card alone, and the exercises ask for one that suits several.
    if (finding.kind == "issue-order") finding.fix.clear();
  }
}

}  // namespace

Judgement done_on_device(const Run& run) {
  for (const Call& call : run.log.calls) {
    const std::uint64_t read = sum(run.operations(call), read_by_kernel);
    const std::uint64_t written = sum(run.operations(call), written_by_kernel);
    if (read >= call.bytes_in && written >= call.bytes_out && written > 0) continue;
    return {false, "with " + call.label + ", kernels read " + std::to_string(read) + " bytes and wrote " +
                       std::to_string(written) + "; the job needs " + std::to_string(call.bytes_in) +
                       " and " + std::to_string(call.bytes_out)};
  }
  if (run.log.rounded >= kLeastRounded) return {true, {}};
  return {false, "kernels ran, but only " + percent_text(run.log.rounded) +
                     " of the results depend on their arithmetic"};
}

Judge job_within(double times_bare_copies) {
  return [=](const Run& run) {
    return compare_with_copies("the job", job_time(run.timed_operations()), run, times_bare_copies);
  };
}

Judge kernels_within(double times_bare_copies) {
  return [=](const Run& run) {
    Intervals busy;
    for (const Operation& op : run.timed_operations()) {
      if (op.kind == Kind::kernel) busy.add(op);
    }
    return compare_with_copies("kernels", busy.length(), run, times_bare_copies);
  };
}

Judge copies_within(double times_needed_bytes) {
  return [=](const Run& run) {
    const std::uint64_t up = copied(run.timed_operations(), Kind::upload);
    const std::uint64_t down = copied(run.timed_operations(), Kind::download);
    const Call& call = run.log.timed;
    const auto within = [&](std::uint64_t bytes, std::uint64_t needed) {
      return static_cast<double>(bytes) <= times_needed_bytes * static_cast<double>(needed);
    };
    return Judgement{within(up, call.bytes_in) && within(down, call.bytes_out),
                     "copied " + bytes_text(up) + " up and " + bytes_text(down) + " down; the job needs " +
                         bytes_text(call.bytes_in) + " and " + bytes_text(call.bytes_out)};
  };
}

Judgement makes_no_copies(const Run& run) {
  const Operations all = run.timed_operations();
  const auto copy = std::ranges::find_if(all, timeline::is_transfer);
  if (copy == all.end()) return {true, {}};
  return {false, timeline::describe(*copy) + " copies " + bytes_text(copy->bytes)};
}

Judgement copies_are_pinned(const Run& run) {
  const Operations all = run.timed_operations();
  const auto pageable = [](const Operation& op) { return op.pageable ? op.bytes : 0; };
  const std::uint64_t bytes = sum(all, pageable);
  if (bytes <= run.log.timed.bytes_in / 100) return {true, {}};  // a few parameters are no fault
  return {false, timeline::describe(std::ranges::max(all, {}, pageable)) + " copies pageable memory; " +
                     bytes_text(bytes) + " in all"};
}

Judgement allocates_once(const Run& run) {
  const auto allocates = [&](const trace::Wait& wait) {
    const auto has = [&](const char* part) { return timeline::contains(wait.name, part); };
    return wait.start >= run.log.timed.start && wait.start < run.log.timed.end &&
           (has("Malloc") || has("Alloc") || has("Register"));
  };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(run.trace.waits, allocates));
  return {count <= kMostAllocations, timeline::count_text(count, "call") + " allocated or pinned memory"};
}

Judgement frees_device_memory(const Run& run) {
  const auto leak = std::ranges::find_if(run.log.calls, [](const Call& call) { return call.bytes_kept > 0; });
  if (leak == run.log.calls.end()) return {true, {}};
  return {false, "with " + leak->label + ", " + bytes_text(leak->bytes_kept) + " stayed allocated"};
}

Judge overlaps_the_host(const std::string& host_calls, const std::string& gpu_work) {
  return [=](const Run& run) {
    const double share = host_overlap(run);
    return Judgement{share >= kLeastOverlap, "the host was inside " + host_calls + " for " +
                                                 percent_text(share) + " of the " + gpu_work +
                                                 "' time (modelled)"};
  };
}

Judgement uses_every_gpu(const Run& run) {
  const std::uint64_t all = sum(run.timed_operations(), written_by_kernel);
  for (const trace::Device& device : run.trace.devices) {
    const std::uint64_t own = sum(run.timed_operations(), [&](const Operation& op) {
      return op.device == device.id ? written_by_kernel(op) : 0;
    });
    if (2 * own * run.trace.devices.size() >= all) continue;
    return {false, "device " + std::to_string(device.id) + " did " +
                       percent_text(static_cast<double>(own) / static_cast<double>(all)) + " of the work"};
  }
  return {true, {}};
}

std::string timeline_of(const Run& run, const FindingKinds& kinds) {
  trace::Process process = run.trace;
  process.ranges = {extent_of(run.timed_operations())};
  std::vector<timeline::Report> reports;
  for (const timeline::Chart& chart : timeline::make_charts(process).shown) {
    keep_findings(reports.emplace_back(timeline::analyze(chart)), kinds);
  }
  std::ostringstream text;
  timeline::write_text(text, reports, {});
  return text.str();
}

}  // namespace grade
