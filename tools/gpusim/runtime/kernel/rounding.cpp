#include "gpusim/rounding.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>

namespace gpusim {
namespace {

constexpr unsigned kSignOfNarrow = 0x8000, kNanOfNarrow = 0x7FFF;
constexpr int kFractionOfDouble = 52, kBiasOfDouble = 1023;

struct NarrowLayout {
  int fraction, bias;
  unsigned infinity;

  explicit NarrowLayout(Narrow format)
      : fraction(static_cast<int>(format)),
        bias((1 << (14 - fraction)) - 1),
        infinity(kNanOfNarrow >> fraction << fraction) {}
};

// The volatiles keep the arithmetic between the two changes of mode.
template <class Result, class Compute>
Result in_mode(Rounding rounding, Compute compute) {
  static constexpr std::array kModes = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const int before = std::fegetround();
  std::fesetround(kModes[static_cast<size_t>(rounding)]);
  const volatile auto result = static_cast<Result>(compute());
  std::fesetround(before);
  return result;
}

template <class T>
T take_step(Step step, Rounding rounding, const volatile T& a, const volatile T& b, const volatile T& c) {
  return in_mode<T>(rounding, [&] {
    const T x = a, y = b, z = c;
    if (step == Step::add) return x + y;
    if (step == Step::multiply) return x * y;
    if (step == Step::divide) return x / y;
    return step == Step::root ? std::sqrt(x) : std::fma(x, y, z);
  });
}

}  // namespace

unsigned short narrowed(double value, Narrow format, Rounding rounding) {
  if (std::isnan(value)) return kNanOfNarrow;
  const NarrowLayout layout(format);
  const unsigned sign = std::signbit(value) ? kSignOfNarrow : 0;
  if (std::isinf(value) || value == 0) return sign | (value == 0 ? 0 : layout.infinity);
  const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
  const int exponent = static_cast<int>(bits >> kFractionOfDouble) - kBiasOfDouble + layout.bias;
  constexpr std::uint64_t kOne = std::uint64_t{1} << kFractionOfDouble;
  const std::uint64_t digits = bits % kOne + kOne;
  const int dropped = std::min(kFractionOfDouble - layout.fraction + std::max(1 - exponent, 0), 60);
  const std::uint64_t half = std::uint64_t{1} << (dropped - 1), rest = digits % (2 * half);
  std::uint64_t result =
      (digits >> dropped) + (static_cast<std::uint64_t>(std::max(exponent, 1) - 1) << layout.fraction);
  const bool nearest = rounding == Rounding::rn,
             outwards = rounding == (sign != 0 ? Rounding::rd : Rounding::ru);
  if (nearest ? rest + result % 2 > half : outwards && rest != 0) ++result;
  return sign | std::min<std::uint64_t>(result, layout.infinity - (nearest || outwards ? 0 : 1));
}

float widened(unsigned short bits, Narrow format) {
  if (format == Narrow::bfloat16) return std::bit_cast<float>(unsigned{bits} << 16);
  const unsigned magnitude = bits & kNanOfNarrow, infinity = NarrowLayout(format).infinity;
  if (magnitude > infinity) return std::bit_cast<float>(0x7FFFFFFF);
  // Laid into a float, its bits lack only the difference of the two biases.
  const float size = magnitude == infinity ? INFINITY : std::bit_cast<float>(magnitude << 13) * 0x1p112F;
  return std::bit_cast<float>(std::bit_cast<unsigned>(size) | (bits ^ magnitude) << 16);
}

// The product is exact. An inexact sum is moved to the odd one of its two neighbours, so that it is no tie.
double fused(double a, double b, double c) {
  const double product = a * b, sum = product + c, of_c = sum - product;
  const double lost = (product - (sum - of_c)) + (c - of_c);
  if (!std::isfinite(sum) || lost == 0 || std::bit_cast<std::uint64_t>(sum) % 2 == 1) return sum;
  return std::nextafter(sum, lost > 0 ? INFINITY : -INFINITY);
}

float rounded(Step step, Rounding rounding, float a, float b, float c) {
  return take_step<float>(step, rounding, a, b, c);
}
double rounded(Step step, Rounding rounding, double a, double b, double c) {
  return take_step<double>(step, rounding, a, b, c);
}

float rounded_to_float(long double value, Rounding rounding) {
  const volatile long double exact = value;
  return in_mode<float>(rounding, [&] { return exact; });
}

double rounded_to_double(long double value, Rounding rounding) {
  const volatile long double exact = value;
  return in_mode<double>(rounding, [&] { return exact; });
}

double whole(double value, Rounding rounding) {
  if (rounding == Rounding::rn) return std::rint(value);
  if (rounding == Rounding::rz) return std::trunc(value);
  return rounding == Rounding::rd ? std::floor(value) : std::ceil(value);
}

}  // namespace gpusim
