// The C library's functions that mean something to the simulator in any build. The linker's --wrap sends the
// program's calls here.

#include <printf.h>
#include <unistd.h>

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <ctime>

#include "api/kernel_output.h"
#include "failures.h"
#include "kernel/grid.h"
#include "kernel/second_run.h"
#include "kernel/trials.h"
#include "memory/uses.h"
#include "ordering/host.h"
#include "threads/turns.h"

using namespace gpusim;

namespace {

// The cards work on while the host sleeps. With the hooks, hooks/clocks.cpp sees to that.
void pass(double microseconds) {
  if (checked) return;
  const Lock lock;
  spend(microseconds);
}

// Without the hooks the program's clocks stay real.
void note_real_clock() {
  static constinit std::atomic<bool> said = false;
  if (checked || running == Running::runtime || said.exchange(true, std::memory_order_relaxed)) return;
  std::fputs("Note: with --unchecked this program's clocks show the simulator's speed, and no GPU's.\n",
             stderr);
}

void note_printing(Site site) {
  if (running != Running::kernel) return;
  leave_patterns();
  printed_by_kernel_at = site;
}

// A precision that is an argument may be 0, and then nothing is read.
void check_printed_strings(const char* format, va_list values, Site site) {
  if (!takes_turns() || std::strstr(format, ".*") != nullptr) return;
  constexpr size_t kMostValues = 32;
  int types[kMostValues] = {};
  const size_t count = parse_printf_format(format, kMostValues, types);
  va_list rest;
  va_copy(rest, values);
  for (size_t i = 0; i < count && i < kMostValues; ++i) {
    if (types[i] == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE)) {  // NOLINT(bugprone-branch-clone): the types differ
      va_arg(rest, long double);
    } else if ((types[i] & ~PA_FLAG_MASK) == PA_DOUBLE) {
      va_arg(rest, double);
    } else if (const char* word = va_arg(rest, const char*); types[i] == PA_STRING) {
      check_host_string(word, site, "printing");
    }
  }
  va_end(rest);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {

int __real_nanosleep(const timespec* time, timespec* left);
int __wrap_nanosleep(const timespec* time, timespec* left) {
  pass(static_cast<double>(time->tv_sec) * 1e6 + static_cast<double>(time->tv_nsec) / 1e3);
  return __real_nanosleep(time, left);
}

int __real_usleep(useconds_t time);
int __wrap_usleep(useconds_t time) { return pass(time), __real_usleep(time); }

unsigned __real_sleep(unsigned time);
unsigned __wrap_sleep(unsigned time) { return pass(time * 1e6), __real_sleep(time); }

// Compilers turn the simplest printf into one of the other two.
int __wrap_printf(const char* format, ...) {
  note_printing(__builtin_return_address(0));
  va_list values;
  va_start(values, format);
  if (running == Running::kernel) note_kernel_text(format, values);
  check_printed_strings(format, values, __builtin_return_address(0));
  const int printed = std::vprintf(format, values);
  va_end(values);
  return printed;
}

int __real_puts(const char* text);
int __wrap_puts(const char* text) {
  note_printing(__builtin_return_address(0));
  check_host_string(text, __builtin_return_address(0), "printing");
  return __real_puts(text);
}

int __real_putchar(int letter);
int __wrap_putchar(int letter) { return note_printing(__builtin_return_address(0)), __real_putchar(letter); }

clock_t __real_clock();
clock_t __wrap_clock() {
  return running == Running::kernel ? thread_cycles() : (note_real_clock(), __real_clock());
}

int __real_clock_gettime(clockid_t clock, timespec* time);
int __wrap_clock_gettime(clockid_t clock, timespec* time) {
  return note_real_clock(), __real_clock_gettime(clock, time);
}

int __real_gettimeofday(timeval* time, void* zone);
int __wrap_gettimeofday(timeval* time, void* zone) {
  return note_real_clock(), __real_gettimeofday(time, zone);
}

// std::chrono's two.
long __real__ZNSt6chrono3_V212steady_clock3nowEv();
long __wrap__ZNSt6chrono3_V212steady_clock3nowEv() {
  return note_real_clock(), __real__ZNSt6chrono3_V212steady_clock3nowEv();
}
long __real__ZNSt6chrono3_V212system_clock3nowEv();
long __wrap__ZNSt6chrono3_V212system_clock3nowEv() {
  return note_real_clock(), __real__ZNSt6chrono3_V212system_clock3nowEv();
}

[[noreturn]] void __real___assert_fail(const char* test, const char* file, unsigned line,
                                       const char* function);
[[noreturn]] void __wrap___assert_fail(const char* test, const char* file, unsigned line,
                                       const char* function) {
  if (running != Running::kernel) {
    name_suspects();
    name_ignored_failures();
    __real___assert_fail(test, file, line, function);
  }
  running = Running::runtime;
  fail_if_on_trial();
  std::fprintf(stderr, "%s:%u: %s: Assertion `%s` failed.\n", file, line, describe_thread().c_str(), test);
  abort_kernel(cudaErrorAssert);
}
}
// NOLINTEND(bugprone-reserved-identifier)
