// A block on trial stands only if it matches one whose barriers and meetings were found right. So its threads
// need wait only as far as their values require: for a barrier when they next touch memory, and in a shuffle
// for the one lane that they read.

#pragma once

#include "kernel/threads.h"

namespace gpusim {

void begin_trial_waits();  // of a block

[[gnu::always_inline]] inline void pass_barrier() {
  ++this_gpu_thread->barriers_passed;
  is_in_step = false;
}
[[gnu::noinline]] void get_in_step();    // waits for the barriers that the running thread has passed
void end_passed_barriers(Block& block);  // all its live threads are waiting so

// What a lane has given to the shuffles of its whole warp.
struct Offers {
  static constexpr unsigned kKept = 64;
  unsigned count;
  std::array<Bits, kKept> values;
};
inline constinit std::array<Offers, 1024> offers{};  // by thread
inline constinit std::uint64_t offers_made = 0;

[[gnu::noinline]] Bits wait_for_offer(const Offers& source, unsigned count);

// False for each kKept'th, which is to be a real meeting, so that no lane gets too far ahead.
[[gnu::always_inline]] inline bool offer(Bits value) {
  Offers& own = offers[this_gpu_thread->number];
  own.values[++own.count % Offers::kKept] = value;
  ++offers_made;
  return own.count % Offers::kKept != 0;
}
[[gnu::always_inline]] inline Bits offer_of(unsigned lane) {
  const unsigned thread = this_gpu_thread->number, count = offers[thread].count;
  const Offers& source = offers[thread / 32 * 32 + lane];
  return source.count >= count ? source.values[count % Offers::kKept] : wait_for_offer(source, count);
}

bool wake_for_offers(Block& block);  // none is ready. False unless one has been made since it last did

}  // namespace gpusim
