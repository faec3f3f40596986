// A kernel may fetch a value that is undefined, as long as nothing comes of it. To learn whether something
// does, copies of the process finish the kernel with other such values.

#pragma once

#include <cstdarg>
#include <optional>

#include "context.h"

namespace gpusim {

// From a lane that takes no part, from unwritten shared memory, or from a local variable.
enum class Undefined { shuffled, shared, unset };

// At the launch's first value of that kind. It returns in both processes.
void start_second_run(Undefined kind, Site site);

// In the copy, what it has in place of the n'th such value, and otherwise nothing.
std::optional<std::uint64_t> wild_value(Undefined kind, size_t n);

void note_kernel_text(const char* format, va_list values);  // what a kernel prints comes of it too

void end_second_run_if_astray();         // now and then, as a wild value may be a loop's bound
void finish_second_runs();               // at the end of the launch. A copy does not return from here
bool results_depend_on(Undefined kind);  // after that

}  // namespace gpusim
