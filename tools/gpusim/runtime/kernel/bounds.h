// Where the running kernel may read and write. These report an access that is bad, and most then end the
// kernel.

#pragma once

#include "memory/memory.h"

namespace gpusim {

// False for one that lands in a margin. That does no harm, so the kernel goes on, as it often would on a GPU.
bool may_access(const Allocation& allocation, Range range, Access access, Site site);

// For an access to no allocation. `left` is the one that the same instruction reached last, if any.
Range constant_around(Range range, Access access, Site site, const Allocation* left);

void check_alignment(Address address, size_t alignment, Access access, Site site);

[[noreturn]] void report_local_atomic(Site site);
[[noreturn]] void report_beyond_local(Access access, Site site);
[[noreturn]] void report_index(std::int64_t index, const char* array_type, Site site);

}  // namespace gpusim
