// What the lanes of a warp do together: shuffles, votes, matches and reductions.

#pragma once

#include "device_bits.h"

#ifndef __clang__
#include <source_location>
#if __cplusplus <= 201703L
namespace std {
struct source_location {  // g++ tells a column only through this
  struct __impl {
    const char *_M_file_name, *_M_function_name;
    unsigned _M_line, _M_column;
  };
};
}  // namespace std
#endif
#endif

namespace gpusim {

// As a default argument, the position of the call.
#ifdef __clang__
[[gnu::always_inline]] constexpr Position here(unsigned line = __builtin_LINE(),
                                               unsigned column = __builtin_COLUMN()) {
  return line << 10 | column % 1024;
}
#else
// g++ keeps the location in writable memory, which only the runtime may read.
[[gnu::always_inline]] inline Position here(const void* at = __builtin_source_location()) {
  return reinterpret_cast<Position>(at);
}
#endif

// CUDA has overloads for int and wider types. A narrower value is promoted to one of them.
template <class T>
using InRegister =
    typename std::enable_if<std::is_arithmetic<decltype(+T())>::value && sizeof(T) <= sizeof(Bits),
                            decltype(+T())>::type;

template <class T>
[[gnu::always_inline]] inline T shuffle(Meeting how, unsigned mask, T value, int lane, int width) {
  return from_bits<T>(meet(how, mask, to_bits(value), lane, width));
}

}  // namespace gpusim

[[gnu::always_inline]] inline void __syncwarp(unsigned mask = ~0U) {
  gpusim::meet(gpusim::Meeting::sync, mask);
}
[[gnu::always_inline]] inline unsigned __activemask(gpusim::Position at = gpusim::here()) {
  return gpusim::active_lanes(at);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUSIM_SHUFFLE(name, meeting, Lane)                                                        \
  template <class T>                                                                               \
  [[gnu::always_inline]] inline gpusim::InRegister<T> name(unsigned mask, T value, Lane lane,      \
                                                           int width = 32) {                       \
    return gpusim::shuffle(gpusim::Meeting::meeting, mask, +value, static_cast<int>(lane), width); \
  }
GPUSIM_SHUFFLE(__shfl_sync, shuffle, int)
GPUSIM_SHUFFLE(__shfl_up_sync, shuffle_up, unsigned)
GPUSIM_SHUFFLE(__shfl_down_sync, shuffle_down, unsigned)
GPUSIM_SHUFFLE(__shfl_xor_sync, shuffle_xor, int)
#undef GPUSIM_SHUFFLE

// The runtime reduces 64-bit signed numbers, which hold every int and every unsigned.
#define GPUSIM_COMBINE(Result, name, meeting, Value)                                                         \
  [[gnu::always_inline]] inline Result name(unsigned mask, Value value) {                                    \
    return static_cast<Result>(gpusim::meet(gpusim::Meeting::meeting, mask, static_cast<long long>(value))); \
  }
GPUSIM_COMBINE(unsigned, __ballot_sync, ballot, int)
GPUSIM_COMBINE(int, __all_sync, all, int)
GPUSIM_COMBINE(int, __any_sync, any, int)
GPUSIM_COMBINE(int, __uni_sync, uniform, int)
GPUSIM_COMBINE(int, __reduce_add_sync, add, int)
GPUSIM_COMBINE(int, __reduce_min_sync, min, int)
GPUSIM_COMBINE(int, __reduce_max_sync, max, int)
GPUSIM_COMBINE(unsigned, __reduce_add_sync, add, unsigned)
GPUSIM_COMBINE(unsigned, __reduce_min_sync, min, unsigned)
GPUSIM_COMBINE(unsigned, __reduce_max_sync, max, unsigned)
GPUSIM_COMBINE(unsigned, __reduce_and_sync, bit_and, unsigned)
GPUSIM_COMBINE(unsigned, __reduce_or_sync, bit_or, unsigned)
GPUSIM_COMBINE(unsigned, __reduce_xor_sync, bit_xor, unsigned)
#undef GPUSIM_COMBINE
// NOLINTEND(bugprone-macro-parentheses)

template <class T, class = gpusim::InRegister<T>>
[[gnu::always_inline]] inline unsigned __match_any_sync(unsigned mask, T value) {
  return static_cast<unsigned>(gpusim::meet(gpusim::Meeting::match_any, mask, gpusim::to_bits(+value)));
}
template <class T, class = gpusim::InRegister<T>>
[[gnu::always_inline]] inline unsigned __match_all_sync(unsigned mask, T value, int* all_equal) {
  const auto lanes =
      static_cast<unsigned>(gpusim::meet(gpusim::Meeting::match_all, mask, gpusim::to_bits(+value)));
  *all_equal = lanes != 0;
  return lanes;
}
