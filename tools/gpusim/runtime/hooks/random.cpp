// The C library's rand, with the same numbers but without its lock, which takes most of the time in which a
// program fills an array. Only one host thread runs at a time.

#include <cstdint>
#include <cstdlib>

#include "time/host_work.h"

using namespace gpusim;

namespace {

constinit random_data generator{};
constinit std::int32_t state[32]{};

void seed_generator(unsigned seed) {
  initstate_r(seed, reinterpret_cast<char*>(state), sizeof state, &generator);
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names
extern "C" {

int __wrap_rand() {
  count_host_time(host_cost::kRandom);
  if (generator.state == nullptr) seed_generator(1);
  std::int32_t number = 0;
  random_r(&generator, &number);
  return number;
}
long __wrap_random() { return __wrap_rand(); }

void __wrap_srand(unsigned seed) { seed_generator(seed); }
void __wrap_srandom(unsigned seed) { seed_generator(seed); }
}
// NOLINTEND(bugprone-reserved-identifier)
