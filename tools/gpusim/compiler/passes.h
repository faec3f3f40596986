// The passes that turn preprocessed CUDA C++ into C++. Each makes edits that leave every line on its line, so
// that messages point into the original, and throws a Refusal for what nvcc would not take.

#pragma once

#include "dialect.h"
#include "outline.h"

namespace gpusim {

// These make it C++, with all its calls in plain sight.

// k<<<grid, block>>>(a) becomes (gpusim::configure(grid, block), k(a)), so that the compiler does the
// overloading, deduction and conversions. Returns where each launch starts and ends.
std::map<size_t, size_t> rewrite_launches(Source& source, const Outline& outline, const Dialect& dialect);
// Drops CUDA's keywords. A __shared__ variable becomes static, and an extern one a pointer.
void rewrite_keywords(Source& source, const Outline& outline, const Dialect& dialect);

// These tie it to the runtime.

// In device code, (int)x becomes (int)gpusim::convert<int>(x), which is defined for every x as on a card.
void saturate_casts(Source& source, const Outline& outline);
bool is_integer_word(std::string_view word);
// (float4*)p becomes gpusim::checked_cast((float4*)p), for a compiler whose hooks miss a vector's alignment.
void check_pointer_casts(Source& source, const Outline& outline);
// In device code, &array[i] becomes &gpusim::unbounded(array)[i].
void spare_addresses(Source& source, const Outline& outline);
// In device code, `int sum;` or `T sum[4];` is followed by gpusim::leave_unset(sum).
void mark_unset_locals(Source& source, const Outline& outline);
// A kernel's body becomes a lambda, which it hands to gpusim::launch.
void wrap_kernels(Source& source, const Outline& outline);
// The runtime is told of each variable in shared or device memory.
void declare_variables(Source& source, const Outline& outline);
// Host functions are let off the checks of types, which judge only kernels and are slow to compile.
void spare_host_functions(Source& source, const Outline& outline, const Dialect& dialect);
// The hooks miss a store to a local array whose address nothing takes, and its load would then look like a
// use. So in host code, to[i] = from[j] becomes gpusim::expose(to[i]) = from[j].
void expose_local_copies(Source& source, const Outline& outline);
// A runtime call whose result is thrown away becomes gpusim::discarded(call).
void mark_discarded_calls(Source& source, const Outline& outline);

}  // namespace gpusim
