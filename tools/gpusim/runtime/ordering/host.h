// Checks what host code touches, in the program's threads and in host functions.

#pragma once

#include "ordering/streams.h"

namespace gpusim {

// `by` is "the host" or the library call that makes the access.
void check_host_access(Range range, Access access, Site site, const char* by, bool is_volatile = false);

// For a string that is printed. Its first letter stands for it, since a precision may end it anywhere.
void check_host_string(const char* text, Site site, const char* by);

// For free and delete. False if the memory is CUDA's, and not the C library's to free.
bool check_host_free(Address address, Site site);

// The C library is about to take back the whole block, and may hand it out again.
void host_frees(Range block, Site site);

// A volatile or atomic read of a flag that a kernel or a copy writes is a poll, and seeing it is a wait.
void poll_host_memory(Range range);

}  // namespace gpusim
