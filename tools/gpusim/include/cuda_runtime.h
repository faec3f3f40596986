// The simulator's CUDA runtime. gpusim-cc includes it ahead of every CUDA source, as nvcc does with NVIDIA's.
// Plain C and C++ may include it too, and get the host's part.

#pragma once

// These headers use what g++ and clang++ allow before C++17, and warn of outside a system header.
#if !defined(__cplusplus) || __cplusplus < 201703L
#pragma GCC system_header
#endif

#ifndef __GPUSIM__
#define __GPUSIM__ 1
#include "gpusim/unsimulated.h"
__attribute__((weak)) char gpusim_has_plain_file;  // its loops are not timed, and the runtime says so
#endif

// Programs ask for NVIDIA's include guards.
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define __VECTOR_TYPES_H__
#define __CUDART_API_VERSION CUDART_VERSION
#define CUDARTAPI

#include <limits.h>
#include <stdlib.h>

#ifdef __cplusplus
#include <utility>

#include "gpusim/api.h"
#else
#include "gpusim/api_for_c.h"
#endif
#include "gpusim/keywords.h"

#ifdef __CUDACC__
// nvcc 13 brings these too, and programs lean on that. It does not bring <stdio.h> or <assert.h>.
#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

#include <new>

#include "gpusim/device.h"
#include "gpusim/device_math.h"
#include "gpusim/min_max.h"
#endif

#if defined(CUDA_API_PER_THREAD_DEFAULT_STREAM) && !defined(__cplusplus)
#error "the per-thread default stream is not simulated in C; pass cudaStreamPerThread"
#elif defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
inline const bool gpusim_per_thread_default_stream = gpusim::use_per_thread_default_stream();
#endif
