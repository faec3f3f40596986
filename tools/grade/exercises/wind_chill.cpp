#include "exercise.h"

namespace grade {
namespace {

void set_wind_chill(Trial& trial, Size size) {
  const size_t n = size.width;
  const auto celsius = trial.input("celsius", n, Memory::pageable, -40, 10);
  const auto wind = trial.input("wind", n, Memory::pageable, 5, 100);
  const auto chill = trial.output("chill", n, Memory::pageable, [&](size_t i) {
    return 13.12 + 0.6215 * celsius[i] + (0.3965 * celsius[i] - 11.37) * std::pow(wind[i], 0.16);
  });
  trial.call(celsius, wind, chill, n);
}

// clang-format off
Exercise wind_chill() { return {
  "wind_chill", Task::write, {{k01, "Allocate, copy, launch, copy back"}}, {300'007}, set_wind_chill, {
  {3, "copies only what is needed", "t4", copies_within(1.1), {{k01, "Two computers and a link"}}},
  {3, "frees its device memory", "t4", frees_its_memory, {{k01, "Allocate, copy, launch, copy back"}}}},
  /*more_cards=*/{}, /*marks_freeing=*/true};
}
// clang-format on

const Listed listed_wind_chill(wind_chill);

}  // namespace
}  // namespace grade
