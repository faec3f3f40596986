// A 16-bit number type, its pair and their functions. cuda_fp16.h and cuda_bf16.h each include this, with:
//
//   GPUSIM_ONE, GPUSIM_TWO            the two types
//   GPUSIM_ONE_RAW, GPUSIM_TWO_RAW    their bits, as structs
//   GPUSIM_FORMAT                     the gpusim::Narrow
//   GPUSIM_NAME(before, after)        a function's name, with the type's word in the middle

// NOLINTBEGIN(bugprone-macro-parentheses)

#define GPUSIM_IN_LINE [[gnu::always_inline]] inline

struct alignas(2) GPUSIM_ONE_RAW {
  unsigned short x;
};
struct alignas(4) GPUSIM_TWO_RAW {
  unsigned short x, y;
};

struct alignas(2) GPUSIM_ONE {
  GPUSIM_ONE() = default;
  constexpr GPUSIM_ONE(GPUSIM_ONE_RAW raw) : bits_(raw.x) {}
  GPUSIM_IN_LINE GPUSIM_ONE(float value) : GPUSIM_ONE(static_cast<double>(value)) {}
  template <class T, class = typename std::enable_if<std::is_arithmetic<T>::value>::type>
  GPUSIM_IN_LINE GPUSIM_ONE(T value)
      : bits_(gpusim::narrowed(static_cast<double>(value), GPUSIM_FORMAT, gpusim::Rounding::rn)) {}

  GPUSIM_IN_LINE operator float() const { return gpusim::widened(bits_, GPUSIM_FORMAT); }
  GPUSIM_IN_LINE operator GPUSIM_ONE_RAW() const { return {bits_}; }

 private:
  unsigned short bits_;
};

struct alignas(4) GPUSIM_TWO {
  GPUSIM_ONE x, y;

  GPUSIM_TWO() = default;
  constexpr GPUSIM_TWO(GPUSIM_ONE low, GPUSIM_ONE high) : x(low), y(high) {}
  constexpr GPUSIM_TWO(GPUSIM_TWO_RAW raw) : x(GPUSIM_ONE_RAW{raw.x}), y(GPUSIM_ONE_RAW{raw.y}) {}
  GPUSIM_IN_LINE operator GPUSIM_TWO_RAW() const { return __builtin_bit_cast(GPUSIM_TWO_RAW, *this); }
};

#define GPUSIM_IS(Result, name, parameters, ...) \
  GPUSIM_IN_LINE Result name parameters { return __VA_ARGS__; }

// Conversions.

GPUSIM_IS(float, GPUSIM_NAME(__, 2float), (GPUSIM_ONE a), a)
GPUSIM_IS(GPUSIM_ONE, GPUSIM_NAME(__float2, ), (float a), a)
GPUSIM_IS(GPUSIM_ONE, GPUSIM_NAME(__double2, ), (double a), a)
GPUSIM_IS(short, GPUSIM_NAME(__, _as_short), (GPUSIM_ONE a), __builtin_bit_cast(short, a))
GPUSIM_IS(unsigned short, GPUSIM_NAME(__, _as_ushort), (GPUSIM_ONE a), __builtin_bit_cast(unsigned short, a))
GPUSIM_IS(GPUSIM_ONE, GPUSIM_NAME(__short_as_, ), (short a), __builtin_bit_cast(GPUSIM_ONE, a))
GPUSIM_IS(GPUSIM_ONE, GPUSIM_NAME(__ushort_as_, ), (unsigned short a), __builtin_bit_cast(GPUSIM_ONE, a))

#define GPUSIM_FROM(mode, word, T)                                \
  GPUSIM_IS(GPUSIM_ONE, GPUSIM_NAME(__##word##2, _##mode), (T a), \
            GPUSIM_ONE_RAW{gpusim::narrowed(static_cast<double>(a), GPUSIM_FORMAT, gpusim::Rounding::mode)})
#define GPUSIM_FROM_AND_TO(mode, word, T)                         \
  GPUSIM_FROM(mode, word, T)                                      \
  GPUSIM_IS(T, GPUSIM_NAME(__, 2##word##_##mode), (GPUSIM_ONE a), \
            gpusim::to_integer<T, float>(a, gpusim::Rounding::mode))
GPUSIM_EACH_ROUNDING(GPUSIM_FROM, float, float)
GPUSIM_EACH_ROUNDING(GPUSIM_FROM, short, short)
GPUSIM_EACH_ROUNDING(GPUSIM_FROM, ushort, unsigned short)
GPUSIM_EACH_ROUNDING(GPUSIM_FROM_AND_TO, int, int)
GPUSIM_EACH_ROUNDING(GPUSIM_FROM_AND_TO, uint, unsigned)
GPUSIM_EACH_ROUNDING(GPUSIM_FROM_AND_TO, ll, long long)
GPUSIM_EACH_ROUNDING(GPUSIM_FROM_AND_TO, ull, unsigned long long)

GPUSIM_IS(GPUSIM_TWO, GPUSIM_NAME(make_, 2), (GPUSIM_ONE a, GPUSIM_ONE b), {a, b})
GPUSIM_IS(GPUSIM_TWO, GPUSIM_NAME(__halves2, 2), (GPUSIM_ONE a, GPUSIM_ONE b), {a, b})
GPUSIM_IS(GPUSIM_TWO, GPUSIM_NAME(__floats2, 2_rn), (float a, float b), {a, b})
GPUSIM_IS(GPUSIM_TWO, GPUSIM_NAME(__float2, 2_rn), (float a), {a, a})
GPUSIM_IS(GPUSIM_TWO, GPUSIM_NAME(__float22, 2_rn), (float2 a), {a.x, a.y})
GPUSIM_IS(float2, GPUSIM_NAME(__, 22float2), (GPUSIM_TWO a), {a.x, a.y})
GPUSIM_IS(float, __low2float, (GPUSIM_TWO a), a.x)
GPUSIM_IS(float, __high2float, (GPUSIM_TWO a), a.y)
GPUSIM_IS(GPUSIM_ONE, GPUSIM_NAME(__low2, ), (GPUSIM_TWO a), a.x)
GPUSIM_IS(GPUSIM_ONE, GPUSIM_NAME(__high2, ), (GPUSIM_TWO a), a.y)
GPUSIM_IS(GPUSIM_TWO, GPUSIM_NAME(__low2, 2), (GPUSIM_TWO a), {a.x, a.x})
GPUSIM_IS(GPUSIM_TWO, GPUSIM_NAME(__high2, 2), (GPUSIM_TWO a), {a.y, a.y})
GPUSIM_IS(GPUSIM_TWO, GPUSIM_NAME(__lows2, 2), (GPUSIM_TWO a, GPUSIM_TWO b), {a.x, b.x})
GPUSIM_IS(GPUSIM_TWO, GPUSIM_NAME(__highs2, 2), (GPUSIM_TWO a, GPUSIM_TWO b), {a.y, b.y})
GPUSIM_IS(GPUSIM_TWO, __lowhigh2highlow, (GPUSIM_TWO a), {a.y, a.x})

// Arithmetic. It is done on the doubles x, y and z, which have so many more digits that rounding twice is
// right.

#define GPUSIM_WIDE(a) static_cast<double>(static_cast<float>(a))
#define GPUSIM_OF_ONE(name, of_pair, result)     \
  GPUSIM_IN_LINE GPUSIM_ONE name(GPUSIM_ONE a) { \
    const float x = a;                           \
    return result;                               \
  }                                              \
  GPUSIM_IS(GPUSIM_TWO, of_pair, (GPUSIM_TWO a), {name(a.x), name(a.y)})
#define GPUSIM_OF_TWO(name, of_pair, result)                   \
  GPUSIM_IN_LINE GPUSIM_ONE name(GPUSIM_ONE a, GPUSIM_ONE b) { \
    const double x = GPUSIM_WIDE(a), y = GPUSIM_WIDE(b);       \
    return result;                                             \
  }                                                            \
  GPUSIM_IS(GPUSIM_TWO, of_pair, (GPUSIM_TWO a, GPUSIM_TWO b), {name(a.x, b.x), name(a.y, b.y)})
#define GPUSIM_OF_THREE(name, of_pair, result)                                      \
  GPUSIM_IN_LINE GPUSIM_ONE name(GPUSIM_ONE a, GPUSIM_ONE b, GPUSIM_ONE c) {        \
    const double x = gpusim::fused(GPUSIM_WIDE(a), GPUSIM_WIDE(b), GPUSIM_WIDE(c)); \
    return result;                                                                  \
  }                                                                                 \
  GPUSIM_IS(GPUSIM_TWO, of_pair, (GPUSIM_TWO a, GPUSIM_TWO b, GPUSIM_TWO c),        \
            {name(a.x, b.x, c.x), name(a.y, b.y, c.y)})
#define GPUSIM_OPERATOR(sign, T, name)                              \
  GPUSIM_IS(T, operator sign, (const T& a, const T& b), name(a, b)) \
  GPUSIM_IS(T&, operator sign## =, (T & a, const T& b), a = name(a, b))
#define GPUSIM_ARITHMETIC(sign, word)                                          \
  GPUSIM_OF_TWO(__h##word, __h##word##2, x sign y)                             \
  GPUSIM_OF_TWO(__h##word##_rn, __h##word##2_rn, x sign y)                     \
  GPUSIM_OF_TWO(__h##word##_sat, __h##word##2_sat, fmin(fmax(x sign y, 0), 1)) \
  GPUSIM_OPERATOR(sign, GPUSIM_ONE, __h##word)                                 \
  GPUSIM_OPERATOR(sign, GPUSIM_TWO, __h##word##2)
GPUSIM_ARITHMETIC(+, add)
GPUSIM_ARITHMETIC(-, sub)
GPUSIM_ARITHMETIC(*, mul)
GPUSIM_OF_TWO(__hdiv, __h2div, x / y)
GPUSIM_OPERATOR(/, GPUSIM_ONE, __hdiv)
GPUSIM_OPERATOR(/, GPUSIM_TWO, __h2div)
GPUSIM_OF_TWO(__hmax, __hmax2, x == y && !__builtin_signbit(x) ? x : x == y ? y : fmax(x, y))
GPUSIM_OF_TWO(__hmin, __hmin2, x == y && __builtin_signbit(x) ? x : x == y ? y : fmin(x, y))
GPUSIM_OF_THREE(__hfma, __hfma2, x)
GPUSIM_OF_THREE(__hfma_sat, __hfma2_sat, fmin(fmax(x, 0), 1))
GPUSIM_OF_THREE(__hfma_relu, __hfma2_relu, x <= 0 ? 0 : x)
GPUSIM_OF_ONE(__hneg, __hneg2, -x)
GPUSIM_OF_ONE(__habs, __habs2, fabsf(x))

#define GPUSIM_SIGNS_AND_STEPS(T, negate, one)     \
  GPUSIM_IS(T, operator+, (const T& a), a)         \
  GPUSIM_IS(T, operator-, (const T& a), negate(a)) \
  GPUSIM_IS(T&, operator++, (T & a), a += one)     \
  GPUSIM_IS(T&, operator--, (T & a), a -= one)     \
  GPUSIM_IN_LINE T operator++(T& a, int) {         \
    const T before = a;                            \
    return ++a, before;                            \
  }                                                \
  GPUSIM_IN_LINE T operator--(T& a, int) {         \
    const T before = a;                            \
    return --a, before;                            \
  }
GPUSIM_SIGNS_AND_STEPS(GPUSIM_ONE, __hneg, GPUSIM_ONE(1))
GPUSIM_SIGNS_AND_STEPS(GPUSIM_TWO, __hneg2, GPUSIM_TWO(1, 1))

#define GPUSIM_MATH(word, result) GPUSIM_OF_ONE(h##word, h2##word, result)
GPUSIM_MATH(sqrt, sqrtf(x))
GPUSIM_MATH(rsqrt, 1 / sqrtf(x))
GPUSIM_MATH(rcp, 1 / x)
GPUSIM_MATH(exp, expf(x))
GPUSIM_MATH(exp2, exp2f(x))
GPUSIM_MATH(exp10, exp10f(x))
GPUSIM_MATH(log, logf(x))
GPUSIM_MATH(log2, log2f(x))
GPUSIM_MATH(log10, log10f(x))
GPUSIM_MATH(sin, sinf(x))
GPUSIM_MATH(cos, cosf(x))
GPUSIM_MATH(tanh, tanhf(x))
GPUSIM_MATH(ceil, ceilf(x))
GPUSIM_MATH(floor, floorf(x))
GPUSIM_MATH(trunc, truncf(x))
GPUSIM_MATH(rint, rintf(x))

// Comparisons. Those with a u are also true where there is a NaN. A pair gives 1 or 0 in each place, or with
// a b, whether it holds in both.

#define GPUSIM_COMPARISON(word, test)                               \
  GPUSIM_IN_LINE bool __h##word(GPUSIM_ONE a, GPUSIM_ONE b) {       \
    const float x = a, y = b;                                       \
    return test;                                                    \
  }                                                                 \
  GPUSIM_IS(GPUSIM_TWO, __h##word##2, (GPUSIM_TWO a, GPUSIM_TWO b), \
            {__h##word(a.x, b.x), __h##word(a.y, b.y)})             \
  GPUSIM_IS(bool, __hb##word##2, (GPUSIM_TWO a, GPUSIM_TWO b), __h##word(a.x, b.x) && __h##word(a.y, b.y))
#define GPUSIM_COMPARISONS(sign, word, of_operator)                                                  \
  GPUSIM_COMPARISON(word, x sign y && !__builtin_isunordered(x, y))                                  \
  GPUSIM_COMPARISON(word##u, x sign y || __builtin_isunordered(x, y))                                \
  GPUSIM_IS(bool, operator sign, (const GPUSIM_ONE& a, const GPUSIM_ONE& b), __h##of_operator(a, b)) \
  GPUSIM_IS(bool, operator sign, (const GPUSIM_TWO& a, const GPUSIM_TWO& b), __hb##of_operator##2(a, b))
GPUSIM_COMPARISONS(==, eq, eq)
GPUSIM_COMPARISONS(!=, ne, neu)
GPUSIM_COMPARISONS(<, lt, lt)
GPUSIM_COMPARISONS(<=, le, le)
GPUSIM_COMPARISONS(>, gt, gt)
GPUSIM_COMPARISONS(>=, ge, ge)
GPUSIM_IS(bool, __hisnan, (GPUSIM_ONE a), __builtin_isnan(GPUSIM_WIDE(a)))
GPUSIM_IS(GPUSIM_TWO, __hisnan2, (GPUSIM_TWO a), {__hisnan(a.x), __hisnan(a.y)})
GPUSIM_IS(int, __hisinf, (GPUSIM_ONE a), __builtin_isinf(GPUSIM_WIDE(a)) ? (GPUSIM_WIDE(a) > 0 ? 1 : -1) : 0)

// Between threads.

#define GPUSIM_SHUFFLE(T, name, meeting, Lane)                            \
  GPUSIM_IS(T, name, (unsigned mask, T value, Lane lane, int width = 32), \
            gpusim::shuffle(gpusim::Meeting::meeting, mask, value, static_cast<int>(lane), width))
#define GPUSIM_BETWEEN_THREADS(T)                                                                           \
  GPUSIM_SHUFFLE(T, __shfl_sync, shuffle, int)                                                              \
  GPUSIM_SHUFFLE(T, __shfl_up_sync, shuffle_up, unsigned)                                                   \
  GPUSIM_SHUFFLE(T, __shfl_down_sync, shuffle_down, unsigned)                                               \
  GPUSIM_SHUFFLE(T, __shfl_xor_sync, shuffle_xor, int)                                                      \
  GPUSIM_IN_LINE T atomicAdd(T* address, T operand) {                                                       \
    const auto update = [](gpusim::Bits old, gpusim::Bits value, gpusim::Bits) {                            \
      return gpusim::to_bits(gpusim::from_bits<T>(old) + gpusim::from_bits<T>(value));                      \
    };                                                                                                      \
    return gpusim::from_bits<T>(gpusim::atomically(address, sizeof(T), false, gpusim::Atomic::counts,       \
                                                   gpusim::Scope::device, update, gpusim::to_bits(operand), \
                                                   0));                                                     \
  }
GPUSIM_BETWEEN_THREADS(GPUSIM_ONE)
GPUSIM_BETWEEN_THREADS(GPUSIM_TWO)

// NOLINTEND(bugprone-macro-parentheses)

#undef GPUSIM_IN_LINE
#undef GPUSIM_IS
#undef GPUSIM_FROM
#undef GPUSIM_FROM_AND_TO
#undef GPUSIM_WIDE
#undef GPUSIM_OF_ONE
#undef GPUSIM_OF_TWO
#undef GPUSIM_OF_THREE
#undef GPUSIM_OPERATOR
#undef GPUSIM_ARITHMETIC
#undef GPUSIM_SIGNS_AND_STEPS
#undef GPUSIM_MATH
#undef GPUSIM_COMPARISON
#undef GPUSIM_COMPARISONS
#undef GPUSIM_SHUFFLE
#undef GPUSIM_BETWEEN_THREADS
#undef GPUSIM_ONE
#undef GPUSIM_TWO
#undef GPUSIM_ONE_RAW
#undef GPUSIM_TWO_RAW
#undef GPUSIM_FORMAT
#undef GPUSIM_NAME
