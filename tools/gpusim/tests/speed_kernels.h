// The benchmark's kernels, in what CUDA and OpenCL have in common. Element i of `in` holds i. Each adds to
// `out`, since gpusim does not run a launch that only repeats the one before.

#ifndef __OPENCL_VERSION__
#pragma once
#endif

#ifdef __OPENCL_VERSION__
#define KERNEL(name) kernel void name(global const int* in, global int* out)
#define SHARED local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define THREAD ((int)get_local_id(0))
#define BLOCK ((int)get_group_id(0))
#define atomicAdd atomic_add
#else
#define KERNEL(name) __global__ void name(const int* in, int* out)
#define SHARED __shared__
#define BARRIER __syncthreads()
#define THREAD static_cast<int>(threadIdx.x)
#define BLOCK static_cast<int>(blockIdx.x)
#endif

enum { kBlock = 256, kWidth = 1024, kElements = kWidth * kWidth, kTile = 16, kSide = 256 };
#define PLACE (BLOCK * kBlock + THREAD)

KERNEL(scale) { out[PLACE] = 3 * in[PLACE] + out[PLACE]; }

KERNEL(gather) { out[PLACE] += in[in[PLACE] * 69069U % kElements]; }

KERNEL(histogram) { atomicAdd(out + in[PLACE] * 69069U / 4096 % 64, 1); }

KERNEL(stencil) {
  const int i = PLACE;
  if (i < kWidth || i >= kElements - kWidth) return;
  out[i] += in[i - kWidth] + in[i - 1] - 3 * in[i] + in[i + 1] + in[i + kWidth];
}

KERNEL(reduce) {
  SHARED int sums[kBlock];
  sums[THREAD] = in[PLACE] % 1000;
  for (int active = kBlock / 2; active >= 1; active /= 2) {
    BARRIER;
    if (THREAD < active) sums[THREAD] += sums[THREAD + active];
  }
  if (THREAD == 0) out[BLOCK] += sums[0];
}

// The square of a matrix, with a thread for each element and a block for each tile.
KERNEL(matmul) {
  SHARED unsigned left[kTile][kTile], right[kTile][kTile];
  const int y = THREAD / kTile, x = THREAD % kTile;
  const int row = BLOCK / (kSide / kTile) * kTile + y, column = BLOCK % (kSide / kTile) * kTile + x;
  unsigned product = 0;
  for (int start = 0; start < kSide; start += kTile) {
    left[y][x] = in[row * kSide + start + x];
    right[y][x] = in[(start + y) * kSide + column];
    BARRIER;
    for (int i = 0; i < kTile; ++i) product += left[y][i] * right[i][x];
    BARRIER;
  }
  out[row * kSide + column] += (int)(product % 1000);
}
