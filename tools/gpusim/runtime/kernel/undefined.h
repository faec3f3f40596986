// Undefined values that a thread fetches: from a lane that takes no part in a shuffle, and from a local
// variable that was never set.

#pragma once

#include "kernel/threads.h"

namespace gpusim {

Bits answer_for_missing_lane(const Thread& asking, unsigned lane);

void end_undefined_values();  // of a launch: names those that mattered

}  // namespace gpusim
