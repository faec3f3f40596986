// Numbers that the program writes or reads as text. In a text file they take far longer than the bytes do.

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <string_view>

#include "hooks/host_code.h"

using namespace gpusim;

namespace {

void count_conversions(std::string_view format) {
  if (!takes_turns()) return;
  const RunningAs as(Running::runtime);
  host_counts.library += host_cost::kNumberAsText * static_cast<double>(std::ranges::count(format, '%'));
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker chooses these names
#define GPUSIM_FORMATTED(name, Place, real)                            \
  extern "C" int __wrap_##name(Place place, const char* format, ...) { \
    count_conversions(format);                                         \
    va_list values;                                                    \
    va_start(values, format);                                          \
    const int result = real(place, format, values);                    \
    va_end(values);                                                    \
    return result;                                                     \
  }

#define GPUSIM_NUMBER(Result, name, Value)                    \
  extern "C" Result __real_##name(void*, Value);              \
  extern "C" Result __wrap_##name(void* place, Value value) { \
    count_host_time(host_cost::kNumberAsText);                \
    return __real_##name(place, value);                       \
  }

// The C library's headers rename scanf by the standard that they follow.
GPUSIM_FORMATTED(fprintf, std::FILE*, std::vfprintf)
GPUSIM_FORMATTED(__isoc99_fscanf, std::FILE*, std::vfscanf)
GPUSIM_FORMATTED(__isoc23_fscanf, std::FILE*, std::vfscanf)
GPUSIM_FORMATTED(__isoc99_sscanf, const char*, std::vsscanf)
GPUSIM_FORMATTED(__isoc23_sscanf, const char*, std::vsscanf)
GPUSIM_NUMBER(double, strtod, char**)
GPUSIM_NUMBER(float, strtof, char**)

// A stream's << for double and int, and its >> for float, double and int.
GPUSIM_NUMBER(void*, _ZNSo9_M_insertIdEERSoT_, double)
GPUSIM_NUMBER(void*, _ZNSolsEi, int)
GPUSIM_NUMBER(void*, _ZNSi10_M_extractIfEERSiRT_, float*)
GPUSIM_NUMBER(void*, _ZNSi10_M_extractIdEERSiRT_, double*)
GPUSIM_NUMBER(void*, _ZNSirsERi, int*)
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
