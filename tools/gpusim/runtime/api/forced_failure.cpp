#include "api/forced_failure.h"

#include <bit>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace gpusim {
namespace {

constexpr std::uint64_t kListCalls = ~std::uint64_t{0};

std::uint64_t call_to_fail() {
  const char* setting = std::getenv("GPUSIM_FAIL_CALL");
  std::uint64_t number = 0;
  if (setting == nullptr || *setting == '\0') return 0;
  if (std::strcmp(setting, "list") == 0) return kListCalls;
  const char* end = setting + std::strlen(setting);
  if (std::from_chars(setting, end, number).ptr != end || number == 0) {
    stop(2,
         std::string("GPUSIM_FAIL_CALL is '") + setting + "'; it must be a call's number, from 1, or 'list'");
  }
  return number;
}

// Lists each line's first call, and samples those in loops: the 16th, the 256th and so on.
void list_call(std::uint64_t number, const std::string& call) {
  struct Times : std::map<std::string, std::uint64_t> {};
  const std::uint64_t times = ++the<Times>()[call];
  if (!std::has_single_bit(times) || std::countr_zero(times) % 4 != 0) return;
  std::fprintf(stderr, "GPUSIM_FAIL_CALL: call %s is %s\n", std::to_string(number).c_str(), call.c_str());
}

}  // namespace

void fail_if_chosen(const Call& call) {
  static const std::uint64_t chosen = call_to_fail();
  static std::uint64_t calls = 0;
  ++calls;
  if (chosen == kListCalls) list_call(calls, call.describe());
  if (calls != chosen) return;
  std::fprintf(stderr, "GPUSIM_FAIL_CALL: call %s, %s, was made to fail\n", std::to_string(calls).c_str(),
               call.describe().c_str());
  excuse_faults();
  const bool allocates =
      std::strstr(call.name, "alloc") != nullptr || std::strstr(call.name, "Alloc") != nullptr;
  refuse("GPUSIM_FAIL_CALL made it fail", "expect that any call can fail",
         allocates ? cudaErrorMemoryAllocation : cudaErrorUnknown);
}

}  // namespace gpusim
