// What the name of a CUDA call says about it. The runtime's names and the driver's are both understood.

#pragma once

#include <algorithm>
#include <array>

#include "analysis/text.h"
#include "trace/records.h"

namespace timeline {

inline bool is_async(const trace::Operation& op) { return op.graph != 0 || contains(op.name, "Async"); }

inline bool allocates(const trace::Wait& wait) {
  return contains(wait.name, "Free") || contains(wait.name, "alloc") || contains(wait.name, "Alloc") ||
         contains(wait.name, "egister");
}

// Any call can be slow, as when it loads a kernel or its thread loses the core. These hold the host by
// design.
inline bool always_blocks(const trace::Wait& wait) {
  constexpr std::array kParts{"Synchronize", "Query", "Memcpy", "Memset"};
  return !contains(wait.name, "Async") &&
         (allocates(wait) ||
          std::ranges::any_of(kParts, [&](const char* part) { return contains(wait.name, part); }));
}

inline bool is_stream_ordered(const trace::Wait& wait) {
  return allocates(wait) && contains(wait.name, "Async");
}

// Whether its length depends on the GPU's work.
inline bool waits_for_work(const trace::Wait& wait) {
  return always_blocks(wait) &&
         (!allocates(wait) || contains(wait.name, "Free") || contains(wait.name, "nregister"));
}

inline bool waits_for_device(const trace::Wait& wait) {
  return contains(wait.name, "DeviceSynchronize") || contains(wait.name, "CtxSynchronize") ||
         (contains(wait.name, "Free") && !is_stream_ordered(wait));
}

// How to move a one-time cost out of the way, or null if the call is no such cost.
inline const char* set_up_remedy(const trace::Wait& wait) {
  const auto is = [&](const char* part) { return contains(wait.name, part); };
  if (is_stream_ordered(wait)) return "Raise the pool's release threshold, so that it keeps its memory.";
  if (is("egister")) return "Pin before the pipeline and unpin after it.";
  if (allocates(wait)) return "Allocate before the pipeline and free after it.";
  if (is("GraphInstantiate")) return "Instantiate a graph once, and launch it many times.";
  if (is("LaunchKernel") || is("loading a kernel"))
    return "A kernel's first launch loads it, so warm up before what you time.";
  return nullptr;
}

}  // namespace timeline
