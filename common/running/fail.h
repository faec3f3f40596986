// The one way out of a program that cannot go on.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

inline std::mutex first_failure;  // one for all kinds of message

// Ends every thread at once, so no worker is left waiting for the one that failed. Destructors do not
// run: after a CUDA error, their own CUDA calls would fail too and bury the first message.
template <typename... Values>
[[noreturn]] void fail_with(const char* format, Values... values) {
  first_failure.lock();
  std::fflush(stdout);
  std::fprintf(stderr, format, values...);
  std::puts("FAIL");
  std::fflush(stdout);
  std::quick_exit(1);
}

[[noreturn]] inline void fail(const std::string& message) { fail_with("error: %s\n", message.c_str()); }
