// The smallest whole GPU program: allocate, copy up, launch, copy back, check.
//   nvcc minimal.cu -o minimal && ./minimal
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CUDA_CHECK(call) check((call), #call, __LINE__)
void check(cudaError_t status, const char* call, int line) {
  if (status == cudaSuccess) return;
  std::printf("error: line %d: %s: %s\nFAIL\n", line, call, cudaGetErrorString(status));
  std::exit(1);
}

// Every thread of the grid runs this function, and each finds its own element from its place in the grid.
__global__ void cosine(const float* in, float* out, size_t n) {
  // blockIdx.x and blockDim.x have 32 bits. Widen before multiplying, or the product wraps at 2^32.
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = cosf(in[i]);  // the last block has threads to spare
}

int main() {
  int gpus = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&gpus); status != cudaSuccess) {
    std::printf("No usable GPU (cudaGetDeviceCount: %s).\n", cudaGetErrorString(status));
    return 77;  // to a test runner, 77 means "skipped"
  }

  const size_t n = 1000003;
  std::vector<float> host_in(n);
  std::vector<float> host_out(n, NAN);  // poison: an element that nothing writes fails the check
  for (size_t i = 0; i < n; ++i) host_in[i] = static_cast<float>(i) / 1000;

  // These two point into the GPU's memory. The host may pass them on, but must not read through them.
  const size_t bytes = n * sizeof(float);  // CUDA counts bytes, never elements
  float* device_in = nullptr;
  float* device_out = nullptr;
  CUDA_CHECK(cudaMalloc(&device_in, bytes));
  CUDA_CHECK(cudaMalloc(&device_out, bytes));

  CUDA_CHECK(cudaMemcpy(device_in, host_in.data(), bytes, cudaMemcpyHostToDevice));

  const unsigned threads = 256;
  const unsigned blocks = (n + threads - 1) / threads;  // rounded up
  cosine<<<blocks, threads>>>(device_in, device_out, n);
  CUDA_CHECK(cudaGetLastError());  // a launch returns no status, so ask whether it was accepted

  // This copy waits for the kernel, and returns when host_out is complete.
  CUDA_CHECK(cudaMemcpy(host_out.data(), device_out, bytes, cudaMemcpyDeviceToHost));

  size_t wrong = 0;
  for (size_t i = 0; i < n; ++i) {
    if (!(std::abs(host_out[i] - std::cos(double{host_in[i]})) <= 2.4e-7)) ++wrong;  // NaN is wrong too
  }

  CUDA_CHECK(cudaFree(device_in));
  CUDA_CHECK(cudaFree(device_out));
  std::puts(wrong == 0 ? "PASS" : "FAIL");
  return wrong == 0 && std::fflush(stdout) == 0 ? 0 : 1;
}
