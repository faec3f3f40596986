// Finds races between the threads of one kernel, by holding each access against the shadow.

#pragma once

#include "gpusim/device_calls.h"
#include "kernel/shadow.h"

namespace gpusim {

// One access in the kernel's code.
struct Instruction {
  Site site = nullptr;
  Access access = Access::read;
  bool is_volatile = false;
  Atomic atomic = Atomic::counts;
  Scope scope = Scope::device;
  Stamp number = 0;

  // What the launch has shown of it so far.
  bool polls = false;    // a volatile read that waits for a change
  bool peeks = false;    // a plain read ahead of an atomic that makes sure
  bool signals = false;  // a volatile write after a fence
  bool awaited = false;  // a volatile write that a thread polls for
  bool gave_way = false;
  bool reads_many = false;  // addresses, and so no single flag
  bool rereads = false;     // a volatile read that a thread has come back to
  bool reports = false;     // a volatile write that is not just a block's first thread setting things up
};

Instruction& instruction_like(const Instruction& description);
inline constinit bool has_block_atomics = false;  // the launch has, so two atomics may race

void check_conflicts(Shadow& shadow, Range range, Instruction& instruction);

// Threads may all store one value. The hooks come before a store, so it is judged a little later.
inline constinit bool stores_in_doubt = false;
void judge_stores();
[[gnu::always_inline]] inline void settle_stores() {  // due before memory can change again
  if (stores_in_doubt) [[unlikely]]
    judge_stores();
}

void end_conflicts();  // names those that only the whole launch could tell from good practice

// A read or an atomic has taken the place of `latest`, which is not settled and so may become the rival.
template <Access kAccess>
void keep_rival(Patch& patch, unsigned word, Stamp latest, const Now& now);

template <Access kAccess>
[[gnu::always_inline]] inline void remember(Patch& patch, unsigned word, Stamp stamp,
                                            const Now& now = thread_now) {
  Stamp& kept = (*patch.planes[Patch::latest(kAccess)])[word];
  const Stamp latest = kept;
  kept = stamp;
  if (latest == 0) return patch.mark(Patch::latest(kAccess), word);
  if constexpr (kAccess != Access::write) {
    if (!now.settled(latest)) keep_rival<kAccess>(patch, word, latest, now);
  }
}

// The stamp to remember for an access to one word, if it is plain that the access races with nothing and that
// what it reads has a value. Otherwise 0.
template <Access kAccess>
[[gnu::always_inline]] inline Stamp stamp_if_plainly_ordered(const Patch& patch, unsigned word,
                                                             Stamp instruction, const bool& needs_no_value) {
  constexpr unsigned kOwn = 1U << Patch::latest(kAccess);
  constexpr unsigned kOthers = (Patch::kHasDeferred | 1U << Patch::latest(Access::atomic) |
                                (kAccess == Access::read ? 0 : 1U << Patch::rival(Access::write))) &
                               ~kOwn;
  const Now& now = thread_now;
  const auto settled = [&](unsigned plane) { return now.settled(patch.at(plane, word)); };
  if ((patch.present & (kOwn | kOthers)) != kOwn) [[unlikely]] {
    if ((patch.present & (kOwn | Patch::kHasDeferred)) != kOwn) return 0;
    if (kAccess != Access::read && patch.at(Patch::rival(Access::write), word) != 0) return 0;
    if (kAccess != Access::atomic &&
        !(settled(Patch::latest(Access::atomic)) && settled(Patch::rival(Access::atomic))))
      return 0;
  }
  if (kAccess != Access::read &&
      !(settled(Patch::latest(Access::read)) && settled(Patch::rival(Access::read))))
    return 0;
  const Stamp written = patch.at(Patch::latest(Access::write), word);
  if (written == 0)
    return kAccess == Access::write || patch.has_values || needs_no_value ? now.stamp | instruction : 0;
  return now.settled(written) ? now.stamp | instruction | (kAccess == Access::read ? kAfterWrite : 0) : 0;
}

}  // namespace gpusim
