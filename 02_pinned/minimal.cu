// Pinned memory: copies at the speed of the link, which leave the host free. Events time them.
//   nvcc minimal.cu -o minimal && ./minimal
#include <cmath>
#include <cstdio>
#include <cstdlib>

#define CUDA_CHECK(call) check((call), #call, __LINE__)
void check(cudaError_t status, const char* call, int line) {
  if (status == cudaSuccess) return;
  std::printf("error: line %d: %s: %s\nFAIL\n", line, call, cudaGetErrorString(status));
  std::exit(1);
}

__global__ void cosine(const float* in, float* out, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = cosf(in[i]);
}

int main() {
  int gpus = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&gpus); status != cudaSuccess) {
    std::printf("No usable GPU (cudaGetDeviceCount: %s).\n", cudaGetErrorString(status));
    return 77;
  }

  const size_t n = 1000003, bytes = n * sizeof(float);
  float *host_in = nullptr, *host_out = nullptr, *device_data = nullptr;
  CUDA_CHECK(cudaMallocHost(&host_in, bytes));
  CUDA_CHECK(cudaMallocHost(&host_out, bytes));
  CUDA_CHECK(cudaMalloc(&device_data, bytes));
  for (size_t i = 0; i < n; ++i) {
    host_in[i] = static_cast<float>(i) / 1000;
    host_out[i] = NAN;  // poison: an element that nothing writes fails the check
  }
  cudaEvent_t start = nullptr, stop = nullptr;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&stop));

  // The first copy and the first launch are slow, so warm up. Use the NaNs, to leave no right answer behind.
  const unsigned threads = 256, blocks = (n + threads - 1) / threads;
  CUDA_CHECK(cudaMemcpy(device_data, host_out, bytes, cudaMemcpyHostToDevice));
  cosine<<<blocks, threads>>>(device_data, device_data, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(host_out, device_data, bytes, cudaMemcpyDeviceToHost));

  CUDA_CHECK(cudaEventRecord(start));
  CUDA_CHECK(cudaMemcpyAsync(device_data, host_in, bytes, cudaMemcpyHostToDevice));
  cosine<<<blocks, threads>>>(device_data, device_data, n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpyAsync(host_out, device_data, bytes, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaEventRecord(stop));
  // All that is only queued. Here the host may do anything but write host_in or use host_out.
  CUDA_CHECK(cudaEventSynchronize(stop));
  float ms = 0;
  CUDA_CHECK(cudaEventElapsedTime(&ms, start, stop));
  std::printf("Copy, kernel, copy: %.3f ms (on the simulator, a modelled time).\n", ms);

  size_t wrong = 0;
  for (size_t i = 0; i < n; ++i) {
    if (!(std::abs(host_out[i] - std::cos(double{host_in[i]})) <= 2.4e-7)) ++wrong;  // NaN is wrong too
  }
  CUDA_CHECK(cudaEventDestroy(start));
  CUDA_CHECK(cudaEventDestroy(stop));
  CUDA_CHECK(cudaFree(device_data));
  CUDA_CHECK(cudaFreeHost(host_in));
  CUDA_CHECK(cudaFreeHost(host_out));
  std::puts(wrong == 0 ? "PASS" : "FAIL");
  return wrong == 0 && std::fflush(stdout) == 0 ? 0 : 1;
}
