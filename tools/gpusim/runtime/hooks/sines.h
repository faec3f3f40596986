// sinf and cosf from a table, to within 0.51 of the last place. A run of the course is mostly these, and the
// C library's take twice as long.

#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace gpusim {

class Sines {
 public:
  Sines() noexcept : largest_(std::bit_cast<std::uint32_t>(1000.0F)) {
    for (unsigned i = 0; i < kSteps; ++i) {
      const auto sine = static_cast<double>(sinl(i * kStep)), cosine = static_cast<double>(cosl(i * kStep));
      cubics_[i] = {sine, cosine * kStep, -sine * kStep * kStep / 2, -cosine * kStep * kStep * kStep / 6};
    }
  }

  // Makes x the sine of x and so many quarter turns. It leaves a large angle and a result near 0 to the
  // library, and all angles until the table has been made.
  [[gnu::always_inline]] bool take(float& x, unsigned quarters) const {
    constexpr double kRounder = 0x1.8p52;  // adding it leaves a whole number, in the lowest bits
    const double steps = x * (1 / kStep), rounded = steps + kRounder;
    const unsigned step =
        (static_cast<unsigned>(__builtin_bit_cast(std::uint64_t, rounded)) + quarters * kSteps / 4) % kSteps;
    if ((__builtin_bit_cast(std::uint32_t, x) & 0x7FFFFFFF) >= largest_ || step % (kSteps / 2) == 0)
        [[unlikely]]
      return false;
    const double rest = steps - (rounded - kRounder);
    const Cubic& cubic = cubics_[step];
    x = static_cast<float>(cubic.at0 + rest * cubic.at1 + rest * rest * (cubic.at2 + rest * cubic.at3));
    return true;
  }

 private:
  static constexpr unsigned kSteps = 512;
  static constexpr double kStep = 2 * std::numbers::pi / kSteps;
  struct Cubic {
    double at0, at1, at2, at3;
  };
  alignas(64) Cubic cubics_[kSteps];
  std::uint32_t largest_;  // as bits
};

}  // namespace gpusim
