// The C library's rand, with the same numbers but without its lock, which takes most of the time in which a
// program fills an array. Only one host thread runs at a time.

#include <cstdint>
#include <cstdlib>
#include <utility>

#include "time/host_work.h"

using namespace gpusim;

namespace {

constinit random_data generator{};
constinit std::int32_t state[32]{};

[[gnu::noinline]] void seed_generator(unsigned seed) {
  initstate_r(seed, reinterpret_cast<char*>(state), sizeof state, &generator);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {

int __wrap_rand() {
  count_host_time(host_cost::kRandom);
  if (generator.state == nullptr) [[unlikely]]
    seed_generator(1);
  // Each number is the sum of the 3rd and the 31st before it, as in random_r.
  const auto step = [](std::int32_t*& at) -> std::int32_t& {
    return *std::exchange(at, at + 1 == generator.end_ptr ? generator.state : at + 1);
  };
  std::int32_t& number = step(generator.fptr);
  number = static_cast<std::int32_t>(std::int64_t{number} + step(generator.rptr));
  return static_cast<int>(static_cast<std::uint32_t>(number) >> 1);
}
long __wrap_random() { return __wrap_rand(); }

void __wrap_srand(unsigned seed) { seed_generator(seed); }
void __wrap_srandom(unsigned seed) { seed_generator(seed); }
}
// NOLINTEND(bugprone-reserved-identifier)
