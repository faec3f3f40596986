// Benchmarks launch one kernel on the same data again and again. A launch is a function of its arguments and
// of what it reads, so where those are as before, its results need only be put back, or left where they are.

#pragma once

#include <functional>

#include "kernel/grid.h"
#include "ordering/races.h"

namespace gpusim {

struct LaunchEffects {
  KernelWork work;
  std::vector<Footprint> footprints;
};

// Calls `run` unless the launch is such a repeat. Either way the operation gets its footprints.
KernelWork run_or_repeat(Operation& operation, const Kernel& kernel, const Shape& shape,
                         const std::function<LaunchEffects()>& run);

}  // namespace gpusim
