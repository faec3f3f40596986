// CUDA's vector types, with its sizes and alignments.

#pragma once

#ifndef __cplusplus
#define GPUSIM_VECTOR(name, alignment, ...)                 \
  typedef struct __attribute__((aligned(alignment))) name { \
    __VA_ARGS__;                                            \
  } name
#define GPUSIM_VECTORS(name, T)                  \
  GPUSIM_VECTOR(name##1, 1, T x);                \
  GPUSIM_VECTOR(name##2, 2 * sizeof(T), T x, y); \
  GPUSIM_VECTOR(name##3, 1, T x, y, z);          \
  GPUSIM_VECTOR(name##4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, T x, y, z, w);
#else
#define GPUSIM_VECTORS(name, T)                                                 \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  constexpr name##1 make_##name##1(T x) { return {x}; }                         \
  constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                 \
  constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }         \
  constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
#endif

GPUSIM_VECTORS(char, signed char)
GPUSIM_VECTORS(uchar, unsigned char)
GPUSIM_VECTORS(short, short)
GPUSIM_VECTORS(ushort, unsigned short)
GPUSIM_VECTORS(int, int)
GPUSIM_VECTORS(uint, unsigned)
GPUSIM_VECTORS(long, long)
GPUSIM_VECTORS(ulong, unsigned long)
GPUSIM_VECTORS(longlong, long long)
GPUSIM_VECTORS(ulonglong, unsigned long long)
GPUSIM_VECTORS(float, float)
GPUSIM_VECTORS(double, double)
#undef GPUSIM_VECTORS

#ifndef __cplusplus
GPUSIM_VECTOR(dim3, 1, unsigned x, y, z);
#else
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) noexcept
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
#endif
