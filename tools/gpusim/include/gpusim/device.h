// What code on the device sees: its place in the grid, barriers, fences, warps and atomics.

#pragma once

#include "device_atomics.h"
#include "device_bits.h"
#include "device_warps.h"
#include "kernels.h"

inline constexpr int warpSize = 32;

[[gnu::always_inline]] inline void __syncthreads(gpusim::Position at = gpusim::here()) {
  gpusim::barrier(at);
}
[[gnu::always_inline]] inline int __syncthreads_count(int predicate, gpusim::Position at = gpusim::here()) {
  return gpusim::count_at_barrier(at, predicate != 0);
}
[[gnu::always_inline]] inline int __syncthreads_or(int predicate, gpusim::Position at = gpusim::here()) {
  return gpusim::count_at_barrier(at, predicate != 0) != 0;
}
[[gnu::always_inline]] inline int __syncthreads_and(int predicate, gpusim::Position at = gpusim::here()) {
  return gpusim::count_at_barrier(at, predicate == 0) == 0;
}

inline void __threadfence_block() { gpusim::fence(gpusim::Scope::block); }
inline void __threadfence() { gpusim::fence(gpusim::Scope::device); }
inline void __threadfence_system() { gpusim::fence(gpusim::Scope::system); }

inline void __trap() { gpusim::trap(); }
inline void __nanosleep(unsigned nanoseconds) { gpusim::stall(nanoseconds); }
inline long long clock64() { return gpusim::thread_cycles(); }

// These differ only in what they ask of the caches.
#define GPUSIM_LOAD(name)                                  \
  template <class T>                                       \
  [[gnu::always_inline]] inline T name(const T* address) { \
    return *address;                                       \
  }
#define GPUSIM_STORE(name)                                                                  \
  template <class T>                                                                        \
  [[gnu::always_inline]] inline void name(T* address, typename std::decay<T>::type value) { \
    *address = value;                                                                       \
  }
GPUSIM_LOAD(__ldg)
GPUSIM_LOAD(__ldca)
GPUSIM_LOAD(__ldcg)
GPUSIM_LOAD(__ldcs)
GPUSIM_LOAD(__ldlu)
GPUSIM_STORE(__stwb)
GPUSIM_STORE(__stcg)
GPUSIM_STORE(__stcs)
GPUSIM_STORE(__stwt)
#undef GPUSIM_STORE
#undef GPUSIM_LOAD
