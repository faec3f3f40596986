// Most blocks of a large launch do what an earlier block did, at other addresses. So a block is run on trial:
// its accesses only go into a digest, and what it overwrites is kept. If the digest is that of a Pattern that
// fits, the block stands. If not, or if it does anything that would show, it is undone and checked in full.

#pragma once

#include <array>
#include <cstdint>

#include "kernel/hash.h"
#include "kernel/order.h"

namespace gpusim {

enum class Checking : std::uint8_t { in_full, in_full_and_recorded, on_trial };

// The running thread is on trial, and has passed no barrier that it has yet to wait for (trial_waits.h).
inline thread_local constinit bool is_in_step = false;

// A look-up in a table, or a count in a histogram, keeps to no pattern. While the table has no other kind of
// access, it need not: such accesses are only listed, and checked when the block has ended.
struct LookUp {
  static constexpr Address kVisits = 64;
  Address visit : 6, thread : 10, address : 48;
};

struct Trial {
  // An instruction that the block has run before.
  struct Slot {
    Site site;
    Address origin;  // the digest has its addresses from here
    Address first;   // it may write, or look up, at this many places from there
    size_t places;
  };
  struct Overwritten {
    Address address;
    size_t bytes;
    std::array<char, 16> value;
  };

  static constexpr std::uint64_t kStride = 0x9E3779B97F4A7C15;

  Slot slots[4096]{};
  Checking checking = Checking::in_full;
  // The digest is a sum over the block's accesses, barriers and meetings, so it does not depend on the order
  // of threads. `step` stands for the running thread and for how many of those it has had.
  std::uint64_t digest = 0, step = 0;
  Overwritten *next = nullptr, *room_end = nullptr;
  LookUp *next_look_up = nullptr, *look_ups_end = nullptr;
  Address latest_look_up = 0;

  static constexpr std::uint64_t first_step(unsigned thread) {
    return (std::uint64_t{thread} << 40) * kStride;
  }
  [[gnu::always_inline]] Slot& slot(Site site) { return slots[reinterpret_cast<Address>(site) / 4 % 4096]; }
  // No product waits for the one before. The factor must look random, as an address from an origin does.
  [[gnu::always_inline]] void add(std::uint64_t factor) { digest += folded_product(factor, step += kStride); }
  [[gnu::always_inline]] void add_event(std::uint64_t event) { add(event ^ 0xD6E8FEB86659FD93); }

  template <size_t kBytes>
  [[gnu::always_inline]] void keep(Address address) {
    Overwritten& old = *next++;
    old.address = address;
    old.bytes = kBytes;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_memcpy(&old.value, reinterpret_cast<void*>(address), kBytes);
  }

  // Nearly every access on trial ends here.
  template <size_t kBytes, Access kAccess>
  [[gnu::always_inline]] bool takes(Address address, Site site) {
    const Slot& known = slot(site);
    if (known.site != site) [[unlikely]]
      return false;
    if constexpr (kAccess != Access::read) {
      if (address - known.first >= known.places || next == room_end) [[unlikely]]
        return false;
      keep<kBytes>(address);
    }
    add(address - known.origin);
    return true;
  }

  // What the slot of a look-up holds for its site, so that `takes` passes it by.
  static Site as_look_up(Site site) { return static_cast<const char*>(site) + 1; }
  [[gnu::always_inline]] void add_look_up(Address address, Address origin) {
    *next_look_up++ = {origin % LookUp::kVisits, thread_of(thread_now.stamp), address};
    add(origin);
  }
  // An index that wraps round a table goes on in even steps, which are too long for the processor to guess.
  [[gnu::always_inline]] void send_for_later_look_up(Address address, Address table, size_t bytes) {
    constexpr size_t kAhead = 12;
    const size_t later = (address - table + kAhead * (address + bytes - latest_look_up)) % bytes;
    __builtin_prefetch(reinterpret_cast<void*>(table + later));  // NOLINT(performance-no-int-to-ptr)
    latest_look_up = address;
  }
  template <size_t kBytes, Access kAccess>
  [[gnu::always_inline]] bool takes_look_up(Address address, Site site) {
    const Slot& known = slot(site);
    if (known.site != as_look_up(site) || address - known.first >= known.places || address % kBytes != 0 ||
        next_look_up == look_ups_end)
      return false;
    if constexpr (kAccess == Access::read) {
      send_for_later_look_up(address, known.first, known.places + kBytes - 1);
    } else {
      if (next == room_end) return false;
      keep<kBytes>(address);
    }
    add_look_up(address, known.origin);
    return true;
  }
};
inline constinit Trial trial;

// Any other access, unless the block is simply checked in full. True if that is all the checking it needs.
// `varies` says that the instruction's accesses may be of any size.
[[gnu::noinline]] bool follow_access(Range range, Access access, Site site, bool varies);

void choose_checking();  // for the block that begins
void judge_block();      // that has ended. It does not return if the block fails its trial

void fail_if_on_trial();  // and then does not return
void leave_patterns();    // the same, for what no pattern can stand for

// Now and then. A thread on trial may have read what it should not, and be in a loop that has no end.
void fail_if_astray();

// For run_grid, when it is back from the threads. True if the running block must begin again.
bool undo_failed_trial();
void end_trials();  // of a launch

}  // namespace gpusim
