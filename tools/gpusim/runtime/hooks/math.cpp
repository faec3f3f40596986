// Charges each math function the instructions that a GPU spends on it. The linker's --wrap sends calls here,
// for the names that CMakeLists.txt lists. One that is missing there fails to link.

#include "hooks/sines.h"
#include "kernel/grid.h"

using namespace gpusim;

namespace {

// The CUDA Programming Guide gives the bounds beyond which an angle takes a slow path, and puts that path at
// an order of magnitude. The cosine's own cost is fitted to the H100; the others are estimates in proportion.
int angle(float x) { return __builtin_fabsf(x) < 105615.0F ? 1 : 8; }
int angle(double x) { return __builtin_fabs(x) < 2147483648.0 ? 1 : 8; }

constexpr int kCostOfSine = 32;
const Sines sines;

}  // namespace

// A double's longer polynomial needs about as many instructions, but they run on the double-precision units.
#define GPUSIM_CHARGED(Result, name, parameters, arguments, cost) \
  extern "C" Result __real_##name parameters;                     \
  extern "C" Result __wrap_##name parameters {                    \
    instructions += (cost);                                       \
    return __real_##name arguments;                               \
  }
#define GPUSIM_MATH1(name, cost)                       \
  GPUSIM_CHARGED(float, name##f, (float x), (x), cost) \
  GPUSIM_CHARGED(double, name, (double x), (x), double_cost*(cost))
#define GPUSIM_MATH2(name, cost)                                   \
  GPUSIM_CHARGED(float, name##f, (float x, float y), (x, y), cost) \
  GPUSIM_CHARGED(double, name, (double x, double y), (x, y), double_cost*(cost))
#define GPUSIM_MATH3(name, cost)                                                \
  GPUSIM_CHARGED(void, name##f, (float x, float* s, float* c), (x, s, c), cost) \
  GPUSIM_CHARGED(void, name, (double x, double* s, double* c), (x, s, c), double_cost*(cost))
#define GPUSIM_SINE(name, quarters)                                                   \
  GPUSIM_CHARGED(double, name, (double x), (x), double_cost * kCostOfSine * angle(x)) \
  extern "C" float __real_##name##f(float x);                                         \
  extern "C" float __wrap_##name##f(float x) {                                        \
    if (sines.take(x, quarters)) [[likely]]                                           \
      return instructions += kCostOfSine, x;                                          \
    return instructions += kCostOfSine * angle(x), __real_##name##f(x);               \
  }

GPUSIM_SINE(sin, 0)
GPUSIM_SINE(cos, 1)
GPUSIM_MATH3(sincos, 35 * angle(x))
GPUSIM_MATH1(tan, 35 * angle(x))
GPUSIM_MATH1(acos, 25)
GPUSIM_MATH1(asin, 25)
GPUSIM_MATH1(atan, 25)
GPUSIM_MATH2(atan2, 45)
GPUSIM_MATH1(cosh, 20)
GPUSIM_MATH1(sinh, 25)
GPUSIM_MATH1(tanh, 20)
GPUSIM_MATH1(exp, 10)
GPUSIM_MATH1(exp2, 6)
GPUSIM_MATH1(expm1, 20)
GPUSIM_MATH1(log, 22)
GPUSIM_MATH1(log2, 22)
GPUSIM_MATH1(log10, 22)
GPUSIM_MATH1(log1p, 25)
GPUSIM_MATH2(pow, 60)
GPUSIM_MATH1(sqrt, 8)
GPUSIM_MATH1(cbrt, 20)
GPUSIM_MATH2(hypot, 20)
GPUSIM_MATH2(fmod, 30)
GPUSIM_MATH1(erf, 25)
