// Which accesses of a kernel's threads CUDA promises to come before which: by barriers, by syncs within a
// warp, and by fences that an atomic or a volatile store makes known.

#pragma once

#include <array>
#include <map>
#include <unordered_map>
#include <vector>

#include "kernel/knowledge.h"

namespace gpusim {

// One access, as the shadow keeps it, and never 0. From the top: the block, the block's time, the thread,
// whether it read what this launch had written, and the number of its instruction.
using Stamp = std::uint64_t;
inline constexpr Stamp kAfterWrite = 1 << 12;
inline constexpr Stamp kInstructionBits = kAfterWrite - 1;
inline constexpr int kThreadShift = 13, kWarpShift = 18, kTimeShift = 23;

// The running thread's view, which judges nearly every access.
struct Now {
  Stamp stamp = 0;
  Stamp who = 0;             // the bits of the block and the thread
  Stamp block = 0;           // the least stamp of this block
  Stamp before_barrier = 0;  // how many stamps from there on lie before its latest barrier

  // There is no such access, or it is this thread's own, or a barrier lies between.
  [[gnu::always_inline]] bool settled(Stamp earlier) const {
    return earlier == 0 || earlier - block < before_barrier || distance(earlier) == 0;
  }
  // Another block is farther than another warp, and that than another lane.
  [[gnu::always_inline]] Stamp distance(Stamp other) const { return (other ^ stamp) & who; }
  [[gnu::always_inline]] bool same_warp(Stamp other) const { return distance(other) >> kWarpShift == 0; }
  [[gnu::always_inline]] bool same_block(Stamp other) const { return distance(other) >> kTimeShift == 0; }
  [[gnu::always_inline]] Stamp time_of(Stamp other) const { return (other & ~who) >> kTimeShift; }
};
inline constinit Now thread_now;

// For an access by a block that has ended and left no stamps (patterns.h). No real block has its number.
inline constexpr Stamp kStandIn = ~Stamp{0} << (kTimeShift + 2);
constexpr Stamp stand_in_for(Access access) { return kStandIn | static_cast<Stamp>(access) << kTimeShift; }
constexpr bool is_stand_in(Stamp stamp) { return stamp >= kStandIn; }
constexpr Access access_of_stand_in(Stamp stamp) { return static_cast<Access>(stamp >> kTimeShift & 3); }

inline unsigned thread_of(Stamp stamp) { return stamp >> kThreadShift & 1023; }
std::uint64_t block_of(Stamp stamp);

// A block's time goes up by one at each barrier, meeting of lanes and fence.
class BlockOrder {
 public:
  static void begin_launch(std::uint64_t blocks);
  void begin(std::uint64_t block);
  void enter() const {
    thread_now.block = first_;
    thread_now.before_barrier = barrier_time_ << kTimeShift;
  }
  Stamp stamp(unsigned thread) const { return now_ | Stamp{thread} << kThreadShift; }

  void barrier();
  void sync_lanes(unsigned warp, unsigned lanes, bool whole_warp);
  void meet_lanes(unsigned warp, unsigned lanes);  // in a shuffle or a vote, which orders only earlier reads

  // These are about the running thread.
  void fence(bool across_blocks);
  bool any_fences() const { return publications_ > 0 || !fences_.empty() || !fences_before_barrier_.empty(); }
  bool has_fenced(Knowledge knowledge) const;
  void acquire(Knowledge& knowledge, Address flag);  // an atomic or volatile read
  void release(Knowledge& knowledge, Address flag);  // such a write
  bool follows(Stamp earlier, Access access, Knowledge knowledge) const;

 private:
  using LaneTimes = std::array<Stamp, 32>;
  struct Warp {
    Stamp synced = 0;                 // when all its lanes last were
    std::vector<LaneTimes> partly{};  // the same for each lane with each other, once only some have synced
    LaneTimes met{};
  };
  struct Fence {
    Stamp time, barrier_time, warp_time;
  };
  using Fences = std::map<std::pair<unsigned, bool>, Fence>;  // by thread, and whether it is across blocks

  void tick();
  Warp& warp_at(unsigned warp);
  Stamp synced_with(unsigned thread, unsigned other) const;
  void publish(const Fences::value_type& entry, Knowledge& knowledge);

  static inline constinit std::uint64_t publications_ = 0;  // in the launch
  Stamp first_ = 0, time_ = 0, barrier_time_ = 0;
  Stamp now_ = 0;  // the stamp of its first thread
  std::vector<Warp> warps_;
  Knowledge of_any_, of_all_;              // its threads; a barrier makes the second the first
  Fences fences_, fences_before_barrier_;  // not yet published
  std::vector<std::pair<Stamp, Stamp>>
      in_block_;  // who, and up to what time, is published to this block alone
};

}  // namespace gpusim
