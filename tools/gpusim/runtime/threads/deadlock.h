// Names a run that can never go on, and tells of one that seems not to. The lock must be held.

#pragma once

#include "threads/turns.h"

namespace gpusim {

[[noreturn]] void name_deadlock();  // no thread can run, and the cards have nothing to do

void remember_callers(HostThread& thread);  // of the wait that it is about to begin

inline constexpr double kMostWorkInPoll = 1;  // a loop that does more between its polls is not just waiting

// After a sleep, or a query that found work unfinished.
void note_idling(const char* how);

// A thread that polls in a loop which changes nothing waits too. These need no lock.
struct Spinning {
  std::uint32_t polls = 0;
  bool read_clock = false;  // in this round of polls
  bool acted = false;       // in a way that others can see
  Site site = nullptr;
  Address written = 0;
  std::uint64_t state = 0;
  double changed_at = 0, worked = 0;
};
inline thread_local constinit Spinning spinning;
inline constexpr std::uint32_t kPollsInRound = 1 << 14;

void end_round_of_polls(Site site);

[[gnu::always_inline]] inline void note_poll(Site site) {
  const std::uint32_t polls = ++spinning.polls;
  if (polls >= kPollsInRound && (site == spinning.site || polls >= 2 * kPollsInRound))
    end_round_of_polls(site);
}
// The runtime's own atomics arrive here too, where the linker has picked the program's copy of a function.
[[gnu::always_inline]] inline void note_change() { spinning.acted = spinning.acted || takes_turns(); }

}  // namespace gpusim
