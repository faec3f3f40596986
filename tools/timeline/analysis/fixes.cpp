#include "analysis/fixes.h"

#include <algorithm>
#include <utility>

#include "analysis/calls.h"

namespace timeline {
namespace {

constexpr double kRowTime = 1.5;   // each row of a pinned 2D copy
constexpr Time kPackingTime = 25;  // each piece that the host packs,
constexpr Link kHostCopy{7, 7};    // and its bytes
constexpr Time kKernelSpeed = 12;  // rearranging device memory is so many times faster than the link
constexpr Time kNodeTime = 1'000;  // a kernel in a graph takes at least this long,
constexpr Time kNodeGain = 1'500;  // and up to this much less than outside
constexpr std::uint64_t kNewStreams = std::uint64_t{1} << 63;

// An "Async" copy of pageable memory still holds the host.
void make_async(Step& step) {
  if (step.pageable || step.wait == nullptr) return;
  step.wait = nullptr;
  step.blocks = false;
  step.cost = kCallTime;
}

// Takes the operation away, and leaves the wait if there is one.
void keep_only_wait(Step& step) {
  if (!step.blocks) return step.remove();
  step.op = nullptr;
  step.cost = std::min(step.cost, kCallTime);
}

void set_stream(Step& step, std::uint64_t number) {
  step.stream.second = kNewStreams + number;
  step.stream_kind = trace::StreamKind::non_blocking;
}

// The time of a plain copy of `bytes`, which for pageable memory the host must stage.
Time copy_time(const Step& step, std::uint64_t bytes, const Links& links) {
  return kStartTime + (step.pageable ? kHostCopy : links.of(*step.op)).time_for(bytes);
}

// Each frame's steps, from its first operation to the waits that follow its last.
std::vector<std::span<Step>> steps_of(Plan& plan, const Frames& frames) {
  std::vector<std::span<Step>> all;
  auto end = plan.begin();
  const auto first_from = [&](auto from, const Operation* op) {
    return std::find_if(from, plan.end(),
                        [&](const Step& step) { return step.op != nullptr && step.op >= op; });
  };
  for (const Operations frame : frames) {
    const auto begin = first_from(end, frame.data());
    end = first_from(begin, frame.data() + frame.size());
    if (begin != end) all.emplace_back(begin, end);
  }
  return all;
}

// Appends one job as `chunks` smaller ones, depth-first. It waits at its end if it did before.
void append_chunks(Plan& out, std::span<const Step> job, StreamId stream, int chunks,
                   std::uint64_t& streams) {
  const auto is_cut = [&](const Step& step) { return step.op != nullptr && step.stream == stream; };
  for (int chunk = 0; chunk < chunks; ++chunk) {
    ++streams;
    for (Step step : job) {
      if (is_cut(step)) {
        const Time fixed = std::min(step.duration, kStartTime);
        step.duration = fixed + (step.duration - fixed) / chunks;
        step.bytes /= chunks;
        step.cost = step.pageable ? step.cost / chunks : kCallTime;
        if (chunk > 0) step.before = 0;
        make_async(step);
        set_stream(step, streams);
      } else if (chunk > 0) {
        continue;
      } else if (step.op == nullptr && step.blocks) {
        step.remove();
      }
      out.push_back(step);
    }
  }
  if (const Step& last = job.back(); last.blocks)
    out.push_back({.thread = last.thread, .cost = kCallTime, .blocks = true, .returned = last.returned});
}

}  // namespace

// A recording of version 1 has no pitch, so the gaps are taken to be as wide as the rows.
void copy_whole_blocks(Plan& plan, const Links& links) {
  for (Step& step : plan) {
    if (step.op == nullptr || !has_narrow_rows(*step.op)) continue;
    const std::uint64_t block =
        step.op->host_pitch > 0 ? step.op->host_pitch * step.op->rows : 2 * step.bytes;
    const Time duration =
        copy_time(step, block, links) + kStartTime + links.of(*step.op).time_for(block) / kKernelSpeed;
    if (duration >= step.duration) continue;
    step.duration = duration;
    step.bytes = block;
    step.cost = std::min(step.cost, step.blocks ? kCallTime : duration);
    if (step.blocks) step.returned = std::max(step.returned, step.op->end);
  }
}

// Only copies between two waits can be packed: uploads into the first, and downloads into the last.
// A kernel can gather pinned pieces at the speed of the link, but the host must pack pageable ones.
void pack_small_copies(Plan& plan, const Links& links) {
  std::map<std::pair<std::uint64_t, Kind>, Step*> packs;  // by thread
  for (Step& step : plan) {
    const bool small = step.op != nullptr && is_small_copy(*step.op);
    for (const Kind kind : {Kind::upload, Kind::download}) {
      if (step.blocks && !(small && step.op->kind == kind)) packs.erase({step.thread, kind});
    }
    if (!small) continue;
    Step*& pack = packs[{step.thread, step.op->kind}];
    if (pack == nullptr && step.op->pieces <= 1) {
      pack = &step;
      continue;
    }
    const std::uint64_t pieces = std::min<std::uint64_t>(copies_in(*step.op), 1U << 30);
    if (step.pageable)
      step.before += static_cast<Time>(pieces) * kPackingTime + kHostCopy.time_for(step.bytes);
    if (pack == nullptr) {
      pack = &step;
      step.cost = kCallTime;
    } else {
      Step* other = step.op->kind == Kind::upload ? &step : std::exchange(pack, &step);
      pack->bytes += other->bytes;
      other->remove();
    }
    pack->duration = copy_time(*pack, pack->bytes, links);
  }
}

void pin_memory(Plan& plan, const Links& links) {
  for (Step& step : plan) {
    if (step.op == nullptr || !std::exchange(step.pageable, false)) continue;
    const std::uint64_t rows =
        step.bytes == step.op->bytes ? std::min<std::uint64_t>(step.op->rows, 1U << 30) : 0;
    step.duration =
        std::min(step.duration, std::max(copy_time(step, step.bytes, links),
                                         static_cast<Time>(static_cast<double>(rows) * kRowTime)));
    step.cost = std::min(step.cost, kCallTime);
    step.returned = std::max(step.returned, step.op->end);
    if (is_async(*step.op)) make_async(step);
  }
}

// Each operation then follows only the stage before it.
void leave_default_stream(Plan& plan) {
  for (Step& step : plan) {
    if (step.op == nullptr || step.stream_kind != trace::StreamKind::legacy_default) continue;
    set_stream(step, static_cast<std::uint64_t>(engine_of(*step.op)));
    make_async(step);
  }
}

// A free may have been the round's only wait, so it still waits.
void allocate_beforehand(Plan& plan) {
  for (Step& step : plan) {
    if (step.wait != nullptr && allocates(*step.wait) && !is_stream_ordered(*step.wait)) step.cost = 0;
  }
}

// What is freed outside the loop is allocated outside it too.
void drop_waits(Plan& plan, const std::set<const Wait*>& waits) {
  const bool frees =
      std::ranges::any_of(waits, [](const Wait* wait) { return contains(wait->name, "Free"); });
  for (Step& step : plan) {
    if (step.wait == nullptr || !(waits.contains(step.wait) || (frees && allocates(*step.wait)))) continue;
    if (step.op == nullptr) {
      step.remove();
      continue;
    }
    set_stream(step, static_cast<std::uint64_t>(engine_of(*step.op)));
    make_async(step);
  }
}

void cut_into_chunks(Plan& plan, StreamId stream, int chunks) {
  Plan out;
  std::uint64_t streams = kNewStreams / 2;
  auto copied = plan.begin();  // all before this is in `out`, and a job runs from here to `end`
  auto end = plan.begin();
  const auto close_job = [&](Plan::iterator next) {
    const std::size_t first = out.size();
    if (copied != end) append_chunks(out, {copied, end}, stream, chunks, streams);
    out.insert(out.end(), end, next);
    if (chunks == 1 && next != plan.end()) {
      for (Step& step : std::span(out).subspan(first)) {
        if (step.op == nullptr && step.blocks) step.remove();
      }
    }
    copied = end = next;
  };
  int stage = -1;
  for (auto step = plan.begin(); step != plan.end(); ++step) {
    if (step->op == nullptr || step->stream != stream) continue;
    if (copied == end || starts_a_job(*step->op, stage)) close_job(step);
    if (stage_of(*step->op) >= 0) stage = stage_of(*step->op);
    end = std::next(step);
  }
  close_job(plan.end());
  plan = std::move(out);
}

void launch_as_graphs(Plan& plan, const Frames& frames) {
  for (const std::span<Step> frame : steps_of(plan, frames)) {
    for (Step& step : frame) {
      if (step.op == nullptr || step.blocks) continue;
      step.cost = 0;
      if (step.op->kind == Kind::kernel)
        step.duration = std::max(step.duration - kNodeGain, std::min(step.duration, kNodeTime));
    }
    frame.front().cost += kCallTime;  // the one launch, which does not hold up its own first node
  }
}

// The frame's first kernel then lasts at least as long as the bytes need on the link.
void map_memory(Plan& plan, const Frames& frames, const Links& links) {
  for (const std::span<Step> frame : steps_of(plan, frames)) {
    Step* kernel = nullptr;
    std::uint64_t up = 0, down = 0;
    for (Step& step : frame) {
      if (step.op == nullptr) continue;
      if (kernel == nullptr && step.op->kind == Kind::kernel) kernel = &step;
      if (!is_transfer(*step.op)) continue;
      (step.op->kind == Kind::upload ? up : down) += step.bytes;
      step.op->kind == Kind::upload ? step.remove() : keep_only_wait(step);
    }
    if (kernel == nullptr) continue;
    const Link& link = links.of(*kernel->op);
    const Time on_link =
        std::max(link.time_for(std::max(up, down)), Link{link.both_ways}.time_for(up + down));
    kernel->duration = std::max(kernel->duration, kStartTime + on_link);
  }
}

// The last frame of each group does the work of all.
void send_frames_together(Plan& plan, const Frames& frames) {
  const std::vector<std::span<Step>> all = steps_of(plan, frames);
  for (std::size_t i = 0; i < all.size() / kFramesAtATime * kFramesAtATime; ++i) {
    for (Step& step : all[i]) {
      if ((i + 1) % kFramesAtATime != 0) {
        if (step.op != nullptr || step.blocks) step.remove();
        continue;
      }
      const Time varying =
          std::clamp(step.duration - kStartTime, Time{0}, trace::kMaxTime / Time{kFramesAtATime});
      step.duration += varying * Time{kFramesAtATime - 1};
      step.bytes *= kFramesAtATime;
    }
  }
}

}  // namespace timeline
