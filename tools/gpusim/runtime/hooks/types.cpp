// What -fsanitize=alignment,bounds,object-size,shift-exponent,return makes the program call. The compiler
// knows what the access hooks cannot: that four floats are one float4, and how long a local array is. Host
// code is judged only for its returns.

#include <csignal>

#include "hooks/hooks.h"
#include "hooks/type_description.h"
#include "kernel/bounds.h"
#include "kernel/threads.h"
#include "lines.h"
#include "report.h"

using namespace gpusim;

namespace {

// These are laid out as the compilers lay them out.
struct Mismatch {
  SourcePlace place;
  const TypeDescription* type;
  unsigned char log_alignment, use;
};
constexpr unsigned char kUseIsStore = 1;

struct Indexing {
  SourcePlace place;
  const TypeDescription *array, *index;
};

struct Shift {
  SourcePlace place;
  const TypeDescription *value, *count;
};

std::int64_t number_in(std::int64_t handle, const TypeDescription& type) {
  constexpr std::uint16_t kInt = 2 * 5 + 1;
  return type.detail == kInt ? static_cast<std::int32_t>(handle) : handle;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chooses these names
extern "C" void __ubsan_handle_type_mismatch_v1(const Mismatch* mismatch, Address address) {
  if (running != Running::kernel) return;
  const RunningAs as(Running::runtime);
  const size_t alignment = size_t{1} << mismatch->log_alignment;
  const Access access = mismatch->use == kUseIsStore ? Access::write : Access::read;
  check_alignment(address, alignment, access, GPUSIM_CALLER);
  // Then it has left its object. The access hooks know the size of any but a local one.
  if (address % alignment == 0 && this_gpu_thread->fiber.stack().holds(address))
    report_beyond_local(access, GPUSIM_CALLER);
}

extern "C" void __ubsan_handle_out_of_bounds(const Indexing* indexing, std::int64_t index) {
  if (running != Running::kernel) return;
  const RunningAs as(Running::runtime);
  report_index(number_in(index, *indexing->index), indexing->array->name, GPUSIM_CALLER);
}

extern "C" void __ubsan_handle_shift_out_of_bounds(const Shift* shift, std::int64_t value,
                                                   std::int64_t count) {
  if (running != Running::kernel || value == 0) return;
  const RunningAs as(Running::runtime);
  if (!is_new("unsupported", GPUSIM_CALLER)) return;
  diagnose("unsupported",
           describe_running(GPUSIM_CALLER) + " shifts a value of type " + shift->value->name + " by " +
               std::to_string(number_in(count, *shift->count)) +
               " bits. C++ leaves the result open, and the CPU's is not a card's",
           "keep the count below the type's width; for a mask of up to 32 lanes, write (1ULL << n) - 1");
}

// Optimized code would run on into whatever follows the function.
extern "C" void __ubsan_handle_missing_return() {
  const bool in_kernel = running == Running::kernel;
  running = Running::runtime;
  const std::string what =
      (in_kernel ? describe_running(GPUSIM_CALLER) : "the host at " + lines_to(GPUSIM_CALLER)) +
      " reaches the end of a function that has to return a value";
  const std::string fix = "add the return statement, or make the function void";
  if (!in_kernel) stop(1, "crash: " + what + ". Fix: " + fix + '.');
  diagnose("crash", what, fix);
  abort_kernel(cudaErrorIllegalInstruction);
}

extern "C" void __ubsan_handle_divrem_overflow() { raise(SIGFPE); }  // as x86-64 does by itself

extern "C" void __ubsan_handle_vla_bound_not_positive() {}  // compiler/flags.cpp says why it may be called
// NOLINTEND(bugprone-reserved-identifier)
