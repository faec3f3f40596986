// What code on the device reads from the runtime, and calls in it.

#pragma once

#include <stddef.h>

#include "vectors.h"

// These never change under a running thread. Being const, they are read without a call to the access hooks.
extern const uint3 threadIdx, blockIdx, blockDim, gridDim;

namespace gpusim {

struct Place {
  alignas(128) unsigned char arguments[32768];  // of the running kernel
};
extern const Place place asm("gpusim_place");

using Bits = unsigned long long;  // a value of any type, in the low bytes

// The compiler may make two calls of one, so a call that threads must share is known by its line and column.
using Position = size_t;

void barrier(Position position);
int count_at_barrier(Position position, bool counted);  // returns how many threads were counted

// What the lanes of a warp can meet for.
enum class Meeting : unsigned char {
  sync,
  shuffle,
  shuffle_up,
  shuffle_down,
  shuffle_xor,
  ballot,
  all,
  any,
  uniform,
  match_any,
  match_all,
  add,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor
};
Bits meet(Meeting meeting, unsigned mask, Bits value = 0, int lane = 0, int width = 32);
unsigned active_lanes(Position position);

enum class Scope : unsigned char { block, device, system };
void fence(Scope scope);

// A thread may look at a value before it tries to change it, but what it sees before it counts is stale.
enum class Atomic : unsigned char { counts, tries, exchanges };
using AtomicUpdate = Bits (*)(Bits old, Bits operand, Bits expected);
Bits atomically(void* address, size_t bytes, bool is_integer, Atomic kind, Scope scope, AtomicUpdate update,
                Bits operand, Bits expected);

bool declare_constant(const volatile void* variable);  // kernels may only read this symbol

[[gnu::const]] double sine_of_half_turns(double x, int more_quarters);
[[gnu::const]] double inverse_erf(double y);
[[gnu::const]] double inverse_erfc(double y);

// What a local variable holds before it is set. The compiler drops the call unless that may be used.
[[gnu::const]] Bits unset_bits(Position position) noexcept;
// What an unset struct is filled with. One is often copied whole with a field to spare, which is harmless, so
// such a byte among a kernel's results is taken for 0.
constexpr int spare_byte(Bits unset) { return unset == 0 ? 0 : static_cast<int>(unset >> 56 ^ 3); }
void check_cast(const volatile void* address, size_t alignment, bool is_followed);

void trap();
void stall(double nanoseconds);
long long thread_cycles();

}  // namespace gpusim
