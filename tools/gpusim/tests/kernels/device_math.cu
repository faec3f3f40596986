// The functions that CUDA adds to <math.h>, on either back end. Each argument has `t` in it, so that no
// compiler can work out the answer.

#include <math_constants.h>

#include "on_threads.h"

#define NEAR(got, wanted, share) SAME(fabs((got) / (wanted) - 1) < (share), true)

ON_THREADS(real_to_integer, 1) {
  const auto zero = static_cast<float>(t);
  SAME(__float2int_rn(zero + 2.5F), 2);
  SAME(__float2int_rn(zero + 3.5F), 4);
  SAME(__float2int_rz(zero - 2.7F), -2);
  SAME(__float2int_rd(zero - 2.2F), -3);
  SAME(__float2int_ru(zero + 2.2F), 3);
  SAME(__float2int_rz(zero + 3e9F), 2147483647);
  SAME(__float2int_rn(zero + CUDART_NAN_F), 0);
  SAME(__float2uint_rn(zero - 1), 0);
  SAME(__float2uint_rz(zero + CUDART_INF_F), 4294967295U);
  SAME(__float2ll_rd(zero - 1e10F), -10000000000);
  SAME(__double2int_ru(t - 1e10), -2147483648.0);
  SAME(__double2ull_rn(t + 0.5), 0);
}

// CUDA allows 2 units in the last place. Zeros, and the edge of the simulator's table, are the hard places.
ON_THREADS(sines_and_cosines, 32) {
  int wrong = 0;
  for (int i = 0; i < 4000; ++i) {
    const double near_a_zero = (i - 2000) * (CUDART_PI / 2) + (t - 16) * 1e-3;
    const auto x = static_cast<float>(i % 2 == 0 ? near_a_zero : (t - 16.5) * 1.0013 * exp2(i / 160.0 - 18));
    wrong += fabs(sinf(x) - sin(double{x})) <= fabs(sin(double{x})) * 0x1p-22 ? 0 : 1;
    wrong += fabs(cosf(x) - cos(double{x})) <= fabs(cos(double{x})) * 0x1p-22 ? 0 : 1;
  }
  SAME(wrong, 0);
  SAME(isnan(cosf(static_cast<float>(t) + CUDART_INF_F)), true);
}

ON_THREADS(directed_rounding, 1) {
  const float one = static_cast<float>(t) + 1, tiny = 1e-20F, step = 0x1p-23F;
  SAME(__fadd_rn(one, tiny), 1);
  SAME(__fadd_ru(one, tiny), 1 + step);
  SAME(__fsub_rd(one, tiny), 1 - step / 2);
  SAME(__fsub_rz(-one, tiny), -1);
  SAME(__fmul_ru(one + step, one + step), 1 + 3 * step);
  SAME(__fdiv_ru(one, 3) - __frcp_rd(3 * one), step / 4);
  SAME(__fsqrt_ru(2 * one) - __fsqrt_rz(2 * one), step);
  SAME(__fmaf_rn(one + step, one - step, -1), -step * step);
  SAME(__dadd_ru(one, 1e-30), 1 + 0x1p-52);
  SAME(__dmul_rn(one, 0.1), 0.1);
  SAME(__int2float_rd(t + 16777217), 16777216);
  SAME(__int2float_ru(t + 16777217), 16777218);
  SAME(__ll2double_ru(t + (1LL << 53) + 1), 0x1p53 + 2);
  SAME(__double2float_rz(t + 1 - 1e-12), 1 - step / 2);
}

ON_THREADS(special_functions, 1) {
  SAME(sinpi(t + 3.0), 0);
  SAME(cospif(static_cast<float>(t) + 2.5F), 0);
  SAME(sinpi(t - 0.5), -1);
  NEAR(cospi(t - 4 / 3.0), -0.5, 1e-14);
  for (const double x : {1e-9, 0.3, 0.6, -1.5}) NEAR(erfinv(erf(t + x)), x, 1e-13);
  for (const double x : {-1.0, 0.2, 3.0, 20.0}) NEAR(erfcinv(erfc(t + x)), x, 1e-13);
  SAME(erfinvf(static_cast<float>(t) - 1), -CUDART_INF_F);
  SAME(isnan(erfinv(t + 1.5)), true);
  NEAR(normcdf(t + 1.959963984540054), 0.975, 1e-14);
  NEAR(normcdfinvf(static_cast<float>(t) + 0.025F), -1.959964, 1e-6);
  NEAR(rcbrt(t + 8.0), 0.5, 1e-15);
  NEAR(rnorm3d(t + 2.0, 3, 6), 1 / 7.0, 1e-15);
  NEAR(norm4df(static_cast<float>(t) + 1, 1, 1, 1), 2, 1e-6);
  SAME(__frsqrt_rn(static_cast<float>(t) + 4), 0.5);
  SAME(__saturatef(static_cast<float>(t) + CUDART_NAN_F), 0);
}

ON_THREADS(integers_and_caches, 1) {
  SAME(umin(t - 1, 5), 5);
  SAME(llmax(t - 1, -5), -1);
  SAME(__dp4a(t + 0x01FF0203, 0x04050607, 100), 100 + 4 - 5 + 12 + 21);
  SAME(__dp4a(t + 0x01FF0203U, 0x04050607U, 100U), 100 + 4 + 255 * 5 + 12 + 21);
  __stwt(checks, 1000);
  SAME(__ldcg(checks), 1000);
}

int main(int argc, char** argv) { return run_case(argc, argv); }
