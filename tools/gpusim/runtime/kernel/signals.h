// How threads signal and wait without a barrier: atomics, volatiles and fences. One thread runs at a time, so
// one that waits has to be noticed, and the others let in.

#pragma once

#include "memory/byte_set.h"
#include "time/costs.h"

namespace gpusim {

void check_volatile_access(Range range, Access access, Site site);

// The running thread has reached turn_end without waiting for anything.
void long_turn(Site site);

void count_atomic(Address address);  // on global memory
void end_signals(KernelWork& work);  // of a launch: fills in its counts of atomics

}  // namespace gpusim
