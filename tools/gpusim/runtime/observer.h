// For the grader's harness, which is linked into a student's program and must not rely on what that prints.

#pragma once

#include <optional>
#include <string>

#include "trace/records.h"

namespace gpusim {

struct Observer {
  void (*hears)(const std::string& message) = nullptr;  // each "gpusim: " line, instead of stderr
  void (*records)(trace::Record,
                  const void* site) = nullptr;  // the trace without its lines, instead of its file
  void (*at_kernel)() = nullptr;                // just before each kernel runs, and just after
  std::optional<int> kernel_rounding;           // as for fesetround(); the host keeps its own

  // Of ordinary host memory.
  void (*at_allocation)(void* block, std::size_t bytes, const void* site) = nullptr;
  void (*at_free)(void* block) = nullptr;
};
inline constinit Observer observer;

}  // namespace gpusim
