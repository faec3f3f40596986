// Where does the time go? The job of minimal.cu, timed as a whole and by its kernel alone.
//
//   nvcc -std=c++20 -O2 cosine.cu -o cosine && ./cosine

#include <cmath>
#include <vector>

#include "../common/check.h"
#include "../common/lesson.h"

__global__ void cosine(const float* in, float* out, size_t n) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = cosf(in[i]);
}

// Compares every element with the CPU's cosine in double, and prints the first few that are wrong.
bool all_cosines(const std::vector<float>& in, const std::vector<float>& out) {
  Check check;
  for (size_t i = 0; i < in.size(); ++i) check.close(i, out[i], std::cos(double{in[i]}), cosf_tolerance);
  return check.passed();
}

int main(int argc, char** argv) {
  const Options options = start_lesson(
      argc, argv,
      {.about = "The cosine of N floats: allocate, copy, launch, copy back.", .simulated_n = 4 * Mi});
  const size_t n = options.n;
  const size_t bytes = n * sizeof(float);
  std::vector<float> host_in(n);
  std::vector<float> host_out(n);
  fill_inputs(host_in.data(), n);

  float* device_in = nullptr;
  float* device_out = nullptr;
  CUDA_CHECK(cudaMalloc(&device_in, bytes));
  CUDA_CHECK(cudaMalloc(&device_out, bytes));
  const unsigned threads = 256;
  const unsigned blocks = divide_up(n, threads);

  // The loop runs several times. Before the last run these arrays are filled with NaN, so that no answer is
  // left over from an earlier one.
  const Trial trial{.bytes = 2 * bytes, .poisoned = {host_out, {device_in, n}, {device_out, n}}};
  Table table;
  while (table.measuring("copy, kernel, copy", trial)) {
    CUDA_CHECK(cudaMemcpy(device_in, host_in.data(), bytes, cudaMemcpyHostToDevice));
    cosine<<<blocks, threads>>>(device_in, device_out, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(host_out.data(), device_out, bytes, cudaMemcpyDeviceToHost));
  }
  const double whole_ms = table.add_row(all_cosines(host_in, host_out));

  Stopwatch kernel("the kernel alone");
  while (kernel.running()) {
    cosine<<<blocks, threads>>>(device_in, device_out, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());  // a launch returns at once; without this, only the launch is timed
  }
  std::printf("\nThe kernel alone takes %.4f %s: %.1f %% of the whole.\n", kernel.ms(), ms_unit,
              100 * kernel.ms() / whole_ms);

  CUDA_CHECK(cudaFree(device_in));
  CUDA_CHECK(cudaFree(device_out));
  return finish_lesson(table.passed());
}
