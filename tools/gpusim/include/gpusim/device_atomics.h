// CUDA's atomic functions, each for the types that nvcc has it for.

#pragma once

#include "device_bits.h"

namespace gpusim {

// T, if it is one of the types.
template <class T, class... Types>
using OneOf = typename std::enable_if<(std::is_same<T, Types>::value || ...), T>::type;

// Signed sums wrap round on a GPU.
template <class T>
using Wrapping = typename std::conditional<std::is_same<T, int>::value, unsigned, T>::type;

}  // namespace gpusim

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUSIM_ATOMIC_IN(scope, name, kind, result, ...)                                               \
  template <class T>                                                                                   \
  [[gnu::always_inline]] inline T name(T* address, gpusim::OneOf<T, __VA_ARGS__> operand) {            \
    const auto update = [](gpusim::Bits old_bits, gpusim::Bits value_bits, gpusim::Bits) {             \
      [[maybe_unused]] const T old = gpusim::from_bits<T>(old_bits);                                   \
      const T value = gpusim::from_bits<T>(value_bits);                                                \
      return gpusim::to_bits<T>(result);                                                               \
    };                                                                                                 \
    return gpusim::from_bits<T>(gpusim::atomically(address, sizeof(T), std::is_integral<T>::value,     \
                                                   gpusim::Atomic::kind, gpusim::Scope::scope, update, \
                                                   gpusim::to_bits(operand), 0));                      \
  }
#define GPUSIM_ATOMIC(name, ...)                     \
  GPUSIM_ATOMIC_IN(block, name##_block, __VA_ARGS__) \
  GPUSIM_ATOMIC_IN(device, name, __VA_ARGS__)        \
  GPUSIM_ATOMIC_IN(system, name##_system, __VA_ARGS__)

#define GPUSIM_COMPARE_AND_SWAP(scope, name)                                                             \
  template <class T, class Same = gpusim::OneOf<T, int, unsigned, unsigned long long, unsigned short>>   \
  [[gnu::always_inline]] inline T name(T* address, typename std::decay<Same>::type compare,              \
                                       typename std::decay<Same>::type value) {                          \
    const auto update = [](gpusim::Bits old, gpusim::Bits desired, gpusim::Bits expected) {              \
      return old == expected ? desired : old;                                                            \
    };                                                                                                   \
    return gpusim::from_bits<T>(gpusim::atomically(address, sizeof(T), true, gpusim::Atomic::tries,      \
                                                   gpusim::Scope::scope, update, gpusim::to_bits(value), \
                                                   gpusim::to_bits(compare)));                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

GPUSIM_ATOMIC(atomicAdd, counts, gpusim::Wrapping<T>(old) + value, int, unsigned, unsigned long long, float,
              double)
GPUSIM_ATOMIC(atomicSub, counts, gpusim::Wrapping<T>(old) - value, int, unsigned)
GPUSIM_ATOMIC(atomicInc, counts, old >= value ? 0 : old + 1, unsigned)
GPUSIM_ATOMIC(atomicDec, counts, old == 0 || old > value ? value : old - 1, unsigned)
GPUSIM_ATOMIC(atomicMin, tries, value < old ? value : old, int, unsigned, long long, unsigned long long)
GPUSIM_ATOMIC(atomicMax, tries, value > old ? value : old, int, unsigned, long long, unsigned long long)
GPUSIM_ATOMIC(atomicAnd, tries, (old & value), int, unsigned, long long, unsigned long long)
GPUSIM_ATOMIC(atomicOr, tries, old | value, int, unsigned, long long, unsigned long long)
GPUSIM_ATOMIC(atomicXor, tries, old ^ value, int, unsigned, long long, unsigned long long)
GPUSIM_ATOMIC(atomicExch, exchanges, value, int, unsigned, unsigned long long, float)
GPUSIM_COMPARE_AND_SWAP(block, atomicCAS_block)
GPUSIM_COMPARE_AND_SWAP(device, atomicCAS)
GPUSIM_COMPARE_AND_SWAP(system, atomicCAS_system)

#undef GPUSIM_COMPARE_AND_SWAP
#undef GPUSIM_ATOMIC
#undef GPUSIM_ATOMIC_IN
