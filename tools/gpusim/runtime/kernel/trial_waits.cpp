#include "kernel/trial_waits.h"

namespace gpusim {
namespace {

constinit std::uint64_t offers_seen = 0;
constinit unsigned threads_with_offers = 0;

}  // namespace

void begin_trial_waits() {
  for (unsigned thread = 0; offers_made > 0 && thread < threads_with_offers; ++thread)
    offers[thread].count = 0;
  threads_with_offers = this_grid->block_threads;
  offers_made = offers_seen = 0;
}

void get_in_step() {
  const RunningAs as(Running::runtime);
  this_block->at_barrier.push_back(this_gpu_thread);
  suspend_quickly();
}

void end_passed_barriers(Block& block) {
  std::vector<Thread*>& waiting = block.at_barrier;
  const auto [least, most] = std::ranges::minmax(waiting, {}, &Thread::barriers_passed);
  const auto is_ahead = [first = least->barriers_passed](const Thread* thread) {
    return thread->barriers_passed != first;
  };
  const auto due =
      is_ahead(most) ? std::partition(waiting.begin(), waiting.end(), is_ahead) : waiting.begin();
  block.counted = std::exchange(block.counting, 0);
  let_go(block, std::to_address(due), std::to_address(waiting.end()));
  waiting.erase(due, waiting.end());
}

Bits wait_for_offer(const Offers& source, unsigned count) {
  const RunningAs as(Running::runtime);
  if (!is_in_step) get_in_step();
  while (source.count < count) {
    this_block->lagging.push_back(this_gpu_thread);
    suspend_quickly();
  }
  return source.values[count % Offers::kKept];
}

// The last to have waited goes first, as the others are likely to be waiting for it.
bool wake_for_offers(Block& block) {
  if (std::exchange(offers_seen, offers_made) == offers_made) return false;
  block.ready.swap(block.lagging);
  return true;
}

}  // namespace gpusim
