#include "judges.h"

#include <algorithm>
#include <deque>
#include <set>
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

constexpr double kSlowestKernels = 50;  // times the bare copies; one warp is within it, and one thread is not
constexpr std::uint64_t kWarp = 32;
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

Judgement compare_with_copies(const char* subject, Time time, const Run& run, double limit) {
  const double ratio = timeline::share(time, run.timed().bare_copies);
  return {ratio <= limit, std::string(subject) + " took " + time_text(time) + ", which is " +
                              timeline::number_text(ratio) + " times the bare copies' " +
                              time_text(run.timed().bare_copies) + " (modelled)"};
}

// The share of the time in which the GPU fetches blocks that the host spends on blocks too.
double host_overlap(const Run& run) {
  Intervals gpu;
  Intervals host;
  for (const Operation& op : run.timed_operations()) {
    if (op.kind == Kind::upload || op.mapped_read > 0) gpu.add(op);
  }
  Intervals either = gpu;
  for (const Block& block : run.timed().blocks) {
    host.add(block.start, block.end);
    either.add(block.start, block.end);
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
  for (const Call& call : run.calls) {
    const std::uint64_t read = sum(run.operations(call), read_by_kernel);
    const std::uint64_t written = sum(run.operations(call), written_by_kernel);
    if (read >= call.bytes_in() && written >= call.bytes_out() && written > 0) continue;
    return {false, call.with() + "kernels read " + std::to_string(read) + " bytes and wrote " +
                       std::to_string(written) + "; the job needs " + std::to_string(call.bytes_in()) +
                       " and " + std::to_string(call.bytes_out())};
  }
  return {true, {}};
}

// A loop takes at least three instructions a turn.
bool host_went_through_elements(const Call& call) { return call.host_instructions > call.bytes_in() / 8; }

std::string what_was_kept(const Call& call, const Kept& kept) {
  return call.with() + bytes_text(kept.bytes) + " from " + timeline::printable(kept.line) +
         " stayed allocated";
}

Judgement works_in_parallel(const Run& run) {
  const auto time_of = [](const Operation& op) { return op.kind == Kind::kernel ? op.end - op.start : 0; };
  const auto time = static_cast<Time>(sum(run.timed_operations(), time_of));
  const Judgement timing = compare_with_copies("kernels", time, run, kSlowestKernels);
  const auto read_by_few = [](const Operation& op) {
    return op.blocks * op.block_threads < kWarp ? read_by_kernel(op) : 0;
  };
  if (timing.passed && 2 * sum(run.timed_operations(), read_by_few) < run.timed().bytes_in())
    return {true, {}};
  const Operation& slowest = *std::ranges::max_element(run.timed_operations(), {}, time_of);
  return {false, "too few threads share the work in " + timeline::describe(slowest) + ", a grid of " +
                     timeline::count_text(slowest.blocks * slowest.block_threads, "thread") + ": " +
                     timing.measured};
}

Judgement works_in_device_memory(const Run& run) {
  const auto mapped = [](const Operation& op) {
    return op.mapped_read + op.mapped_written + op.faulted_bytes;
  };
  const std::uint64_t bytes = sum(run.timed_operations(), mapped);
  if (bytes <= run.timed().bytes_in() / 100) return {true, {}};
  return {false, timeline::describe(std::ranges::max(run.timed_operations(), {}, mapped)) +
                     " uses host memory; " + bytes_text(bytes) + " in all"};
}

Judge job_within(double times_bare_copies) {
  return [=](const Run& run) {
    const trace::Range job = extent_of(run.timed_operations());
    return compare_with_copies("the job", job.end - job.start, run, times_bare_copies);
  };
}

Judge job_and_preparation_within(double times_bare_copies) {
  return [=](const Run& run) {
    const trace::Range job = extent_of(run.timed_operations());
    Intervals busy;
    busy.add(job.start, job.end);
    for (const trace::HostWork& work : run.trace.host_work) {
      if (work.end > run.timed().start && work.start < job.start)
        busy.add(std::max(work.start, run.timed().start), work.end);
    }
    return compare_with_copies("the job", busy.length(), run, times_bare_copies);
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
    const Call& call = run.timed();
    const auto within = [&](std::uint64_t bytes, std::uint64_t needed) {
      return static_cast<double>(bytes) <= times_needed_bytes * static_cast<double>(needed);
    };
    return Judgement{within(up, call.bytes_in()) && within(down, call.bytes_out()),
                     "copied " + bytes_text(up) + " up and " + bytes_text(down) + " down; the job needs " +
                         bytes_text(call.bytes_in()) + " and " + bytes_text(call.bytes_out())};
  };
}

Judge exchanges_halos(double times_needed_bytes, std::uint64_t widest_halo) {
  return [=](const Run& run) {
    std::set<std::uint32_t> at_work;
    std::uint64_t at_first = 0;
    for (const Operation& op : run.timed_operations()) {
      if (read_by_kernel(op) > 0) at_work.insert(op.device);
      if (op.kind == Kind::upload && !at_work.contains(op.device)) at_first += op.bytes;
    }
    if (at_first > run.timed().bytes_in() + 2 * widest_halo * sizeof(float) * run.trace.devices.size()) {
      return Judgement{false, "the GPUs start with " + bytes_text(at_first - run.timed().bytes_in()) +
                                  " beyond their shares, so a halo has more than " +
                                  timeline::count_text(widest_halo, "value")};
    }
    std::uint64_t bytes = 0;
    for (const Kind kind : {Kind::upload, Kind::download, Kind::device_copy})
      bytes += copied(run.timed_operations(), kind);
    const std::uint64_t needed = run.timed().bytes_in() + run.timed().bytes_out();
    return Judgement{static_cast<double>(bytes) <= times_needed_bytes * static_cast<double>(needed),
                     "copied " + bytes_text(bytes) + " in all; the job needs " + bytes_text(needed)};
  };
}

Judge frames_within(Time budget) {
  return [=](const Run& run) {
    std::deque<Block> waiting;  // with the end of each read counted in samples
    std::uint64_t read = 0, written = 0;
    Time worst = 0;
    for (Block block : run.timed().blocks) {
      if (!block.is_write) {
        block.count = read += block.count;
        waiting.push_back(block);
        continue;
      }
      for (written += block.count; !waiting.empty() && waiting.front().count <= written; waiting.pop_front())
        worst = std::max(worst, block.start - waiting.front().end);
    }
    return Judgement{worst <= budget,
                     "the slowest frame took " + time_text(worst) + " from its read to its write (modelled)"};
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
  if (bytes <= run.timed().bytes_in() / 100) return {true, {}};  // a few parameters are no fault
  return {false, timeline::describe(std::ranges::max(all, {}, pageable)) + " copies pageable memory; " +
                     bytes_text(bytes) + " in all"};
}

Judgement allocates_once(const Run& run) {
  const auto allocates = [&](const trace::Wait& wait) {
    const auto has = [&](const char* part) { return timeline::contains(wait.name, part); };
    return wait.start >= run.timed().start && wait.start < run.timed().end &&
           (has("Malloc") || has("Alloc") || has("Register"));
  };
  const auto count = static_cast<std::size_t>(std::ranges::count_if(run.trace.waits, allocates));
  return {count <= kMostAllocations, timeline::count_text(count, "call") + " allocated or pinned memory"};
}

Judgement frees_its_memory(const Run& run) {
  const auto leak = std::ranges::find_if(run.calls, [](const Call& call) { return call.kept.bytes > 0; });
  return leak == run.calls.end() ? Judgement{true, {}} : Judgement{false, what_was_kept(*leak, leak->kept)};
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
