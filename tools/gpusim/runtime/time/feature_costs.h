// Prices of graphs, pools and managed memory, in microseconds.

#pragma once

#include <algorithm>

#include "time/costs.h"

namespace gpusim {

// These three are fitted to an H200.
namespace graph_cost {
inline constexpr double kRecordNode = 1.2;  // to capture or add one
inline constexpr double kInstantiate = 4, kInstantiateNode = 2.2, kUpdateNode = 0.03;
inline constexpr double kLaunch = 1.2, kBranch = 0.8;  // the host pays for each branch, and not for each node
inline constexpr double kKernelStartSaved = 1.5;       // from one kernel to the next, against a stream
inline constexpr double kCopyStart = 1;                // more than in a stream
}  // namespace graph_cost

namespace pool_cost {
inline constexpr size_t kChunkBytes = 32 << 20;
inline constexpr double kResize = 12, kGetChunk = 27, kReturnChunk = 33;
}  // namespace pool_cost

// Not measured here. Nikolay Sakharnykh, "Maximizing Unified Memory Performance in CUDA" (2017), has a kernel
// fault its input in at 5.4 GB/s over a link that prefetches at 10.9 and copies at 11.4. Every card gets that
// time for handling a page, on top of its own link's. The host's faults are given the same price.
namespace managed_cost {
inline constexpr size_t kPageBytes = 64 << 10;
inline constexpr double kFaultPage = kPageBytes * (1 / 5.4 - 1 / 11.4) / 1000;
inline constexpr double kPrefetchFactor = 11.4 / 10.9;
}  // namespace managed_cost

// The same work in another time.
inline Cost stretched(Cost cost, double time) {
  for (const auto share : {&Cost::arithmetic, &Cost::dram, &Cost::up, &Cost::down, &Cost::both})
    cost.*share = std::min(1.0, cost.*share * cost.time / time);
  cost.time = time;
  return cost;
}

}  // namespace gpusim
