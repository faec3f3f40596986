// The state of the running grid, which the files of this folder share.

#pragma once

#include <bit>
#include <list>
#include <memory>
#include <utility>

#include "debugger.h"
#include "kernel/accesses.h"
#include "kernel/coalescing.h"
#include "kernel/fiber.h"
#include "kernel/grid.h"
#include "kernel/loops.h"
#include "kernel/order.h"
#include "kernel/shared_memory.h"
#include "kernel/trials.h"

namespace gpusim {

// The lanes in a mask, to loop over.
struct Lanes {
  unsigned mask;

  Lanes begin() const { return *this; }
  static Lanes end() { return {0}; }
  unsigned operator*() const { return static_cast<unsigned>(std::countr_zero(mask)); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const Lanes&) const = default;
};

// What a lane brings to a meeting of its warp.
struct Request {
  Meeting meeting;
  unsigned mask;
  Bits value;
  int lane, width;
};

// The read that a thread is watched for coming back to.
struct Polling {
  Site site = nullptr;
  Address address = 0;
  Bits value = 0;
  unsigned others = 0, patience = 1;  // after that many other reads, the latest is watched for instead
  unsigned repeats = 0;
};

// Most threads never need these, and so never pay for clearing them.
struct Extras {
  double stalled = 0;
  Knowledge knowledge;
  Polling polling;
  LoopWatch loop;
  std::uint64_t signals_seen = 0, switches_seen = 0;  // the block's, at its latest long turn
};

// Runs one thread after another, until one has to wait; then another Thread takes over.
struct alignas(64) Thread {
  std::uint64_t instructions = 0, step = 0;
  unsigned number = 0;           // in its block
  unsigned barriers_passed = 0;  // on trial
  bool has_waited = false, has_extras = false;
  Fiber fiber;  // what a switch needs of it ends the first line of the cache
  Site waits_at = nullptr;
  Request request{};
  Bits answer = 0;
  Extras stored_extras;

  Extras& extras() { return has_extras = true, stored_extras; }
};

inline constexpr unsigned kNoWarp = ~0U;

struct Block {
  uint3 index{};
  unsigned started = 0;
  unsigned sampled_warp = 0;
  std::array<Lane, 32> sampled_lanes{};
  std::uint64_t instructions_before = 0;  // the grid's, as it began
  double stalled_before = 0;
  BlockOrder order;
  SavedSharedMemory saved;  // while another block runs

  // Each thread that has begun and not ended is running, in a meeting, or in one of these.
  std::vector<Thread*> ready;  // the last runs next
  std::vector<Thread*> at_barrier;
  std::vector<Thread*> lagging;    // on trial, until a lane has come to a shuffle
  std::vector<Thread*> paused;     // until the block's others have had a turn
  std::vector<Thread*> set_aside;  // until other blocks have

  Position barrier = 0;
  int counting = 0, counted = 0;  // at this barrier, and at the one before

  std::array<Thread*, 1024> waited{};  // those of its live threads that ever have, by number
  struct Warp {
    unsigned meeting = 0, asking = 0;  // the lanes in a meeting, and in __activemask
    unsigned meetings = 0;             // of all its lanes, since the block's latest barrier
  };
  std::array<Warp, 32> warps{};
  unsigned in_warps = 0;  // the threads in either

  std::array<LoopWatch, 32> warp_loops{};
  LoopWatch loop;
  unsigned barriers = 0, syncs = 0, turns = 0;  // a sync is a barrier or a meeting
  std::uint64_t signals = 0;                    // atomics and volatile accesses
  std::uint64_t switches = 0;                   // since one of its threads polled
};

struct Grid {
  Operation& operation;
  const Kernel& kernel;
  const Shape& shape;
  const Card& card;
  std::uint64_t blocks;
  std::vector<uint3> threads;  // the indices in one block
  unsigned block_threads = static_cast<unsigned>(threads.size());
  KernelWork work{};
  std::uint64_t instructions = 0, most_instructions = 0;

  bool has_fenced = false;

  std::uint64_t started = 0, ended = 0;  // blocks
  uint3 next_index{};
  int sampled_blocks = 0;
  std::list<Block> live{};  // the first is running. There is only one unless threads wait for each other

  std::uint64_t advances = 0;  // threads that have ended, and polls that saw a change
  std::uint64_t polls = 0;     // that saw none
  struct Round {
    size_t turns_left = 0, new_blocks = 0;
    std::uint64_t count = 0, advances = 0, polls = 0;
  } round{};
  struct Standstill {
    std::uint64_t since = 0, switches = 0;
  } standstill{};
};

inline constinit Grid* this_grid = nullptr;
inline constinit Block* this_block = nullptr;
inline constinit Thread* this_gpu_thread = nullptr;
extern uint3 thread_index asm("threadIdx");
inline constexpr std::uint64_t kLongTurn = 1 << 22;

// Lets other threads run. The caller has put this one where it will be found.
void suspend();

[[noreturn]] void leave_threads();  // where they are, and goes back to run_grid

// These are in line, since a kernel with barriers spends most of its time on them.
[[gnu::always_inline]] inline void become(unsigned number, std::uint64_t instructions_so_far,
                                          std::uint64_t step) {
  thread_index = this_grid->threads[number];
  thread_now.stamp = this_block->order.stamp(number);
  thread_is_sampled = number / 32 == this_block->sampled_warp;
  trial.step = step;
  is_in_step = trial.checking == Checking::on_trial;
  instructions = instructions_so_far;
  turn_end = instructions_so_far + kLongTurn;
}

[[gnu::always_inline]] inline void put_away(Thread& self) {
  self.instructions = threads_instructions();
  self.step = trial.step;
  ++this_block->switches;
}

[[gnu::always_inline]] inline void switch_to(Thread& next) {
  std::exchange(this_gpu_thread, &next)->fiber.switch_to(next.fiber);
}

// A block's stacks do not fit in the nearest cache, so those that come next are sent for.
[[gnu::always_inline]] inline Thread& take_last(std::vector<Thread*>& threads) {
  Thread& last = *threads.back();
  threads.pop_back();
  if (threads.size() >= 4) [[likely]] {
    threads.end()[-2]->fiber.prefetch();
    __builtin_prefetch(threads.end()[-4]);
  }
  return last;
}

[[gnu::always_inline]] inline void suspend_quickly() {
  Thread& self = *this_gpu_thread;
  std::vector<Thread*>& ready = this_block->ready;
  if (ready.empty() || !self.has_waited || stores_in_doubt) return suspend();
  put_away(self);
  switch_to(take_last(ready));
  become(self.number, self.instructions, self.step);
}

// The threads that a barrier or a meeting has let go run next. Now and then they wait, so that a loop round
// it cannot keep all others out.
void let_go(Block& block, Thread* const* first, Thread* const* end);

MomentPtr this_threads_moment();
[[noreturn]] void refuse_host_call(const char* name);
inline void require_kernel(const char* name) {
  if (running != Running::kernel) refuse_host_call(name);
}
std::string describe_thread(std::uint64_t block, unsigned thread);
std::string describe_running(Site site);  // "kernel k at file.cu:3 (launched at ...), thread 3 of block 0,"

// Ends the run: the running thread does something on which there can be no verdict.
[[noreturn]] void give_up(Site site, const std::string& what, const std::string& fix);

}  // namespace gpusim
