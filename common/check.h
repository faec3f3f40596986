// CUDA_CHECK(call) stops the program if a CUDA call fails, and says which call, where and why.
// It stays on in release builds: a comparison costs nothing beside the call that it guards.
#pragma once

#include <cuda_runtime.h>

#include "running/fail.h"

inline void check_cuda(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  fail_with("error: %s:%d: %s: %s (%s)\n", file, line, call, cudaGetErrorString(status),
            cudaGetErrorName(status));
}

#define CUDA_CHECK(call) check_cuda((call), #call, __FILE__, __LINE__)
