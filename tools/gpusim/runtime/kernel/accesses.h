// Checks each access of the running kernel, and gathers them into footprints and traffic.

#pragma once

#include <set>
#include <utility>

#include "kernel/coalescing.h"
#include "kernel/conflicts.h"
#include "kernel/deferred_reads.h"
#include "kernel/grid.h"
#include "ordering/races.h"
#include "ordering/streams.h"

namespace gpusim {

// One access in the kernel's code, and one allocation that it reaches. Most accesses go where the same
// instruction went last time, and then cost no look-up.
struct Reach {
  Site site = nullptr;
  Range allowed{};
  size_t quick_bytes = 0;  // from allowed.begin; none unless the shadow's words are as wide as the access
  Address table = 0;       // the shadow's
  const Patch* patch = nullptr;  // of its latest read
  Address latest_jump = 0;       // where it came to that patch
  Shadow* shadow = nullptr;      // null for the program's constants
  Address latest_address = 0;    // and the stamp, of its latest plainly good access
  Stamp latest_stamp = 0;
  Stamp number = 0;  // the instruction's
  Range reached{~Address{0}, 0};
  Range prepared{};  // where it may write on trial
  std::uint64_t bytes = 0;
  Instruction* instruction = nullptr;
  Sample* sample = nullptr;  // null where there is no traffic to model
  bool read_a_value = false, found_no_value = false;

  // Global memory that the launch has only read, or only updated by atomics. No two such accesses race.
  bool is_table() const {
    return sample != nullptr && (shadow->has_only(Access::read) || shadow->has_only(Access::atomic));
  }

  [[gnu::always_inline]] void note(Range range) { note(range, range.size()); }
  [[gnu::always_inline]] void note(Range range, std::uint64_t asked_for) {
    if (range.begin < reached.begin) [[unlikely]]
      reached.begin = range.begin;
    if (range.end > reached.end) reached.end = range.end;
    bytes += asked_for;
  }
};

struct KernelAccesses {
  static constexpr size_t kSlots = 4096;
  // Accesses that `instructions` lacks so far. With one counter, each hook would wait for the last.
  std::uint64_t uncounted = 0;
  Reach* latest[kSlots]{};  // by site

  [[gnu::always_inline]] Reach*& slot(Site site, Access access) {
    return latest[(reinterpret_cast<Address>(site) + static_cast<Address>(access)) % kSlots];
  }
};
inline constinit KernelAccesses kernel_accesses;

[[gnu::always_inline]] inline std::uint64_t threads_instructions() {
  return instructions += std::exchange(kernel_accesses.uncounted, 0);
}

Shadow& shadow_of(Allocation& allocation);  // it lasts for the launch
std::vector<Footprint> end_accesses(KernelWork& work);
void forget_accesses();

// A scalar has to be aligned. A whole object is one that the compiler copies as a run of bytes, padding and
// all.
enum class Form { scalar, scalar_or_padding, whole_object };

// An access takes these two steps, as the runtime. The first reports a bad one, and then returns null or ends
// the kernel. It also returns null for the thread's own stack and for constants.
Reach* find_reach(Range range, const Instruction& description, Form form);
void check_reached(Reach& reach, Range range, Form form);

// Null unless the launch has taken the instruction to that allocation before. It reports nothing.
Reach* known_reach(Range range, Access access, Site site);

// Both steps, for a plain access.
[[gnu::noinline]] void check_kernel_access(Range range, Access access, Site site, Form form);

// The instruction has just made this very access, and no thread has been waited for since. The shadow would
// learn nothing.
template <size_t kBytes, Access kAccess>
[[gnu::always_inline]] inline bool is_repeated(Address address, Site site) {
  Reach* reach = kernel_accesses.slot(site, kAccess);
  if (reach == nullptr || reach->latest_address != address || reach->latest_stamp != thread_now.stamp ||
      reach->site != site)
    return false;
  reach->bytes += kBytes;
  return true;
}

// Nearly every other access ends here. Its one call is its last step, so that the hook needs no frame.
template <size_t kBytes, Access kAccess>
[[gnu::always_inline]] inline bool is_plainly_good(Address address, Site site) {
  Reach* reach = kernel_accesses.slot(site, kAccess);
  if (reach == nullptr || reach->site != site || address % kBytes != 0) [[unlikely]]
    return false;
  if (address - reach->allowed.begin >= reach->quick_bytes || thread_is_sampled) [[unlikely]] {
    return reach->shadow == nullptr && address >= reach->allowed.begin &&
           address <= reach->allowed.end - kBytes;
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  Patch* patch = *reinterpret_cast<Patch**>(reach->table + address / kBytes / Patch::kWords * sizeof(Patch*));
  if (patch == nullptr) [[unlikely]]
    return false;
  const unsigned word = address / kBytes % Patch::kWords;
  if (kAccess == Access::read && patch != reach->patch) {
    const bool is_far = address + 4096 - reach->latest_jump > 8192;
    reach->patch = patch;
    reach->latest_jump = address;
    if (is_far && can_defer_read(*patch)) {
      reach->note({address, address + kBytes});
      return defer_read(*patch, word, reach->number), true;
    }
  }
  const Stamp stamp = stamp_if_plainly_ordered<kAccess>(*patch, word, reach->number, reach->found_no_value);
  if (stamp == 0) [[unlikely]]
    return false;
  reach->note({address, address + kBytes});
  if (kAccess == Access::read) reach->read_a_value = true;
  reach->latest_address = address;
  reach->latest_stamp = thread_now.stamp;
  remember<kAccess>(*patch, word, stamp);
  return true;
}

void forget_quick_ways(const Shadow& shadow);  // to it, once its table has changed

// Of what the launch has written so far, to the running block's shared memory or to all other.
std::uint64_t hash_of_written(bool shared, Hasher hasher = hash_of);

// The pairs (device, peer) for which cudaDeviceEnablePeerAccess was called.
struct Peers : std::set<std::pair<int, int>> {};

}  // namespace gpusim
