// What each finding's fix does to a program's calls. A replay of the result gives the saving.

#pragma once

#include <set>

#include "analysis/frames.h"
#include "analysis/replay.h"

namespace timeline {

inline constexpr std::uint64_t kSmallCopy = 32 * 1024;
inline constexpr std::size_t kFramesAtATime = 8;

inline bool has_narrow_rows(const Operation& op) {
  return is_transfer(op) && op.rows >= 64 && op.row_bytes < 128;
}
inline std::uint64_t copies_in(const Operation& op) { return std::max<std::uint64_t>(op.pieces, 1); }
inline bool is_small_copy(const Operation& op) {
  return is_transfer(op) && op.bytes / copies_in(op) < kSmallCopy;
}

void copy_whole_blocks(Plan& plan, const Links& links);
void pack_small_copies(Plan& plan, const Links& links);
void pin_memory(Plan& plan, const Links& links);
void leave_default_stream(Plan& plan);
void allocate_beforehand(Plan& plan);
void drop_waits(Plan& plan, const std::set<const Wait*>& waits);

// A job is a stream's work from one round of uploads to the next.
inline bool starts_a_job(const Operation& op, int stage_before) {
  return stage_of(op) >= 0 && stage_of(op) < stage_before;
}
// With one chunk, the jobs themselves overlap, and the waits between them go.
void cut_into_chunks(Plan& plan, StreamId stream, int chunks);

void launch_as_graphs(Plan& plan, const Frames& frames);
void map_memory(Plan& plan, const Frames& frames, const Links& links);
void send_frames_together(Plan& plan, const Frames& frames);

}  // namespace timeline
