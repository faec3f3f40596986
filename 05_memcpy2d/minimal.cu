// An image whose rows are padded on the device and not on the host. cudaMemcpy2D copies between the two.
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

__global__ void cosine(float* image, size_t pitch, size_t width, size_t height) {
  const size_t x = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  const size_t y = size_t{blockIdx.y} * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  // Step down the rows in bytes, and only then along the row in floats.
  float* const row = reinterpret_cast<float*>(reinterpret_cast<char*>(image) + y * pitch);
  row[x] = cosf(row[x]);
}

int main() {
  int gpus = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&gpus); status != cudaSuccess) {
    std::printf("No usable GPU (cudaGetDeviceCount: %s).\n", cudaGetErrorString(status));
    return 77;
  }

  const size_t width = 1001, height = 999, n = width * height;
  std::vector<float> host_in(n);
  std::vector<float> host_out(n, NAN);  // poison: an element that nothing writes fails the check
  for (size_t i = 0; i < n; ++i) host_in[i] = static_cast<float>(i) / 1000;

  // A pitch is the distance from one row to the next, in bytes. CUDA chooses the device's.
  const size_t row_bytes = width * sizeof(float);
  const size_t host_pitch = row_bytes;
  size_t device_pitch = 0;
  float* device_image = nullptr;
  CUDA_CHECK(cudaMallocPitch(&device_image, &device_pitch, row_bytes, height));
  std::printf("The pitch is %zu bytes on the host and %zu on the device.\n", host_pitch, device_pitch);

  CUDA_CHECK(cudaMemcpy2D(device_image, device_pitch,  // destination, and its pitch
                          host_in.data(), host_pitch,  // source, and its pitch
                          row_bytes, height,           // width in bytes, height in rows
                          cudaMemcpyHostToDevice));

  const dim3 threads(32, 8);
  const dim3 blocks((width + threads.x - 1) / threads.x, (height + threads.y - 1) / threads.y);
  cosine<<<blocks, threads>>>(device_image, device_pitch, width, height);
  CUDA_CHECK(cudaGetLastError());

  CUDA_CHECK(cudaMemcpy2D(host_out.data(), host_pitch, device_image, device_pitch, row_bytes, height,
                          cudaMemcpyDeviceToHost));

  size_t wrong = 0;
  for (size_t i = 0; i < n; ++i) {
    if (!(std::abs(host_out[i] - std::cos(double{host_in[i]})) <= 2.4e-7)) ++wrong;  // NaN is wrong too
  }

  CUDA_CHECK(cudaFree(device_image));
  std::puts(wrong == 0 ? "PASS" : "FAIL");
  return wrong == 0 && std::fflush(stdout) == 0 ? 0 : 1;
}
