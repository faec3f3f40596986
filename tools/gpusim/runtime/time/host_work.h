// The host's own work, counted and not measured: its instructions, the bytes that miss its caches, and the
// library calls that have a price.

#pragma once

#include "memory/byte_set.h"
#include "time/costs.h"

namespace gpusim {

// What this thread has done since it last caught up with the clock. `instructions` has the rest.
struct HostCounts {
  int until_sample = 0;     // accesses
  int counted_until = 0;    // its value when accesses were last added to the instructions
  bool vectorized = false;  // inside a VectorLoop
  double missed = 0;        // the time for which sampled accesses waited for memory
  double library = 0;       // the time of library calls
  double memory_bytes = 0;  // that came from or went to memory, past all the caches
  double writing_files = 0;
};
inline thread_local constinit HostCounts host_counts;

Address main_stack_top();
void sample_host_access(Address address);

// These are for library calls.
void count_host_bytes(Range range);
void count_file_bytes(size_t bytes, double gbs,
                      double alone);  // for that share of the time no other can write
[[gnu::always_inline]] inline void count_host_time(double time) {
  if (running == Running::host || running == Running::host_function) host_counts.library += time;
}

// The lock must be held for the rest.
void leave_in_shared_cache(Range range);  // as the GPU's writes and the driver's staging do
double counted_time();
Cost take_counted_work();
std::uint64_t host_instructions();  // of all threads, so far

}  // namespace gpusim
