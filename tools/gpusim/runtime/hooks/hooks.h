// Where every checked access of the program arrives.

#pragma once

#include "kernel/accesses.h"
#include "kernel/grid.h"
#include "kernel/trials.h"
#include "memory/watch.h"
#include "ordering/early_accesses.h"
#include "ordering/host.h"
#include "threads/host_functions.h"
#include "time/host_work.h"

#define GPUSIM_CALLER __builtin_return_address(0)

namespace gpusim {

[[gnu::always_inline]] inline bool is_watched(Range range, Access access) {
  if (watch::everything) return true;
  for (Address page = range.begin & -watch::kPage; page < range.end; page += watch::kPage) {
    if (watch::is_on(page, access)) return true;
  }
  return false;
}

// A run of bytes of any length: a struct, or a library call's buffer. `by` names that call.
inline void on_bytes(const volatile void* pointer, size_t bytes, Access access, Site site,
                     const char* by = "the host") {
  const Running now = running;
  if (now == Running::runtime || bytes == 0) return;
  const RunningAs as(Running::runtime);
  const Range range{address_of(pointer), address_of(pointer) + bytes};
  if (now == Running::kernel) {
    if (trial.checking == Checking::in_full || !follow_access(range, access, site, true))
      check_kernel_access(range, access, site, Form::whole_object);
    return;
  }
  count_host_bytes(range);
  if (now == Running::host_function || is_watched(range, access)) {
    check_host_access(range, access, site, by);
  } else if (watch::is_shared(range.begin, site)) {
    note_shared_access(range, access, site, by);
  }
}

// Whether to go on and free it. The byte before pinned memory is always watched.
inline bool on_free(const void* pointer, Site site) {
  if (running == Running::host_function) host_function_frees();
  if (running != Running::host || pointer == nullptr) return true;
  const RunningAs as(Running::runtime);
  const Address address = address_of(pointer);
  return !is_watched({address - 1, address + 1}, Access::write) || check_host_free(address, site);
}

}  // namespace gpusim
