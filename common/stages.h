// How long each stage of a job takes with the GPU to itself: what a pipeline's time is predicted from.
#pragma once

#include "cosine_job.h"
#include "streams.h"

struct StageTimes {
  double upload = 0;
  double kernel = 0;
  double download = 0;
};

// The kernel on the device's arrays, with no copy.
inline void kernel_alone(const CosineJob& job) {
  cosine_kernel<<<blocks_for(job.n), block_size>>>(job.device_in, job.device_out, job.n, job.work);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
}

inline StageTimes time_stages(const CosineJob& job) {
  const auto upload = [&] {
    CUDA_CHECK(cudaMemcpy(job.device_in, job.host_in, job.bytes(), cudaMemcpyHostToDevice));
  };
  const auto kernel = [&] { kernel_alone(job); };
  const auto download = [&] {
    CUDA_CHECK(cudaMemcpy(job.host_out, job.device_out, job.bytes(), cudaMemcpyDeviceToHost));
  };
  return {median_ms(upload), median_ms(kernel), median_ms(download)};
}

// Both copies at once and no kernel: what the link allows a pipeline of copies at best.
inline void two_way_copy(const CosineJob& job, cudaStream_t up, cudaStream_t down) {
  CUDA_CHECK(cudaMemcpyAsync(job.device_in, job.host_in, job.bytes(), cudaMemcpyHostToDevice, up));
  CUDA_CHECK(cudaMemcpyAsync(job.host_out, job.device_out, job.bytes(), cudaMemcpyDeviceToHost, down));
  CUDA_CHECK(cudaDeviceSynchronize());
}
