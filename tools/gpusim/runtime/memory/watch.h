// Which pages need a closer look when host code touches them. This is the hooks' fast path, so it is read
// without the lock: a program that is free of races has ordered that read after any change that matters to
// it.

#pragma once

#include <atomic>

#include "memory/byte_set.h"

namespace gpusim::watch {

inline constexpr Address kPage = 4096;
inline constexpr Address kPagesInTable = 1 << 18;
inline constexpr Address kTables = 1 << 18;  // 48-bit addresses

inline Range page_around(Address address) { return {address & -kPage, (address & -kPage) + kPage}; }

struct Reasons {
  int against_reading;
  int against_writing;
  int pinned;
};
extern Reasons* tables[kTables];

[[gnu::always_inline]] inline int count_of(int Reasons::* reason, Address address) {
  const Address page = address / kPage;
  Reasons* table = __atomic_load_n(&tables[page / kPagesInTable % kTables], __ATOMIC_ACQUIRE);
  if (table == nullptr) [[unlikely]]
    return 0;
  return __atomic_load_n(&(table[page % kPagesInTable].*reason), __ATOMIC_RELAXED);
}

[[gnu::always_inline]] inline bool is_on(Address address, Access access) {
  return count_of(access == Access::read ? &Reasons::against_reading : &Reasons::against_writing, address) !=
         0;
}

inline constinit bool sharing = false;  // several threads are at work
inline thread_local constinit std::uint16_t accesses_by_site[4096] = {};

// Whether to log an access for the work that other threads issue. All to pinned memory are logged. Others are
// too many, so a place in the code has its first few logged, and then its 32nd, its 64th and so on.
[[gnu::always_inline]] inline bool is_shared(Address address, Site site) {
  if (!sharing) return false;
  if (count_of(&Reasons::pinned, address) != 0) return true;
  const unsigned earlier = accesses_by_site[reinterpret_cast<Address>(site) % 4096]++;
  return earlier < 16 || (earlier & (earlier + 1)) == 0;
}

// How many of the reasons concern memory that may have come from malloc or new.
inline constinit std::atomic<int> on_heap = 0;

inline constinit bool everything = false;  // while a host function waits

// What this thread's host code did last, by which memory/uses.h tells a copy from a use.
struct Thread {
  bool follow_all = false;
  Address written = 0;
  Site writer = nullptr;
};
inline thread_local constinit Thread this_thread;

[[gnu::always_inline]] inline void note(Address address, Access access, Site site) {
  if (access == Access::write) this_thread.written = address, this_thread.writer = site;
}

// Whether any access may matter, wherever it goes. One test serves for the three.
[[gnu::always_inline]] inline bool wants_all() {
  return (int{this_thread.follow_all} | int{everything} | int{sharing}) != 0;
}

// Whether an access by host code needs the closer look.
[[gnu::always_inline]] inline bool wants(Address address, Access access, Site site) {
  note(address, access, site);
  return this_thread.follow_all || everything || is_on(address, access);
}

// Adds (+1) or takes back (-1) a reason to watch writes to the range's pages, and reads too if asked.
void change(Range range, bool reads_too, int by);
void change(Range range, int Reasons::* reason, int by);

}  // namespace gpusim::watch
