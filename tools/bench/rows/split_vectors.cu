// One copy and a kernel against cudaMemcpy2D, upward.
#define main split_vectors_main
#include "../../../05_memcpy2d/split_vectors.cu"  // NOLINT(bugprone-suspicious-include)
#undef main

#include "turns.h"

Outcome race_split_vectors(size_t n) {
  const DeviceVectors device(divide_up(n, 3));
  const PinnedArray<float3> host(device.n);
  const Trial trial = up_trial(host.data(), device);
  auto* const vectors = reinterpret_cast<float*>(host.data());
  auto* const xyz = reinterpret_cast<float*>(device.xyz.data());
  const auto upload = [&] {
    CUDA_CHECK(cudaMemcpy(xyz, vectors, device.xyz.bytes(), cudaMemcpyHostToDevice));
  };
  return race({enter(Role::baseline, "pinned cudaMemcpy2D", trial, [&] { up_by_rows(host.data(), device); }),
               enter(Role::ours, "one copy and a kernel", trial, [&] { up_by_kernel(host.data(), device); }),
               enter(Role::beside, "the copy alone", upload_trial(xyz, vectors, 3 * device.n), upload),
               enter(Role::beside, "the kernel alone, zero copy", trial,
                     [&] { up_by_kernel_alone(host.data(), device); })},
              5);
}
