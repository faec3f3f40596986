// The host has an array of {x, y, z}; the device wants one array of {x, y} and one of z. cudaMemcpy2D can
// do that, with a row for each element. One plain copy and a kernel do it many times faster.
//
//   nvcc -std=c++20 split_vectors.cu -o split_vectors && ./split_vectors

#include <string>
#include <vector>

#include "../common/copy_trials.h"
#include "../common/lesson.h"

namespace {

struct DeviceVectors {
  explicit DeviceVectors(size_t count) : n(count), xy(n), z(n), xyz(n) {}

  size_t n;
  DeviceArray<float2> xy;
  DeviceArray<float> z;
  DeviceArray<float3> xyz;  // the price of the fast way: room for the vectors as the host has them
};

__global__ void split(const float3* xyz, float2* xy, float* z, size_t n) {
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    const float3 vector = xyz[i];
    xy[i] = make_float2(vector.x, vector.y);
    z[i] = vector.z;
  }
}

__global__ void join(const float2* xy, const float* z, float3* xyz, size_t n) {
  const size_t stride = size_t{gridDim.x} * blockDim.x;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    const float2 pair = xy[i];
    xyz[i] = make_float3(pair.x, pair.y, z[i]);
  }
}

// Each vector is a row with a pitch of 12 bytes. One copy takes the first 8 of each, the other the last 4.
void up_by_rows(const float3* host, const DeviceVectors& device) {
  CUDA_CHECK(cudaMemcpy2D(device.xy.data(), 8, &host->x, 12, 8, device.n, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaMemcpy2D(device.z.data(), 4, &host->z, 12, 4, device.n, cudaMemcpyHostToDevice));
  CUDA_CHECK(cudaDeviceSynchronize());
}

void down_by_rows(float3* host, const DeviceVectors& device) {
  CUDA_CHECK(cudaMemcpy2D(&host->x, 12, device.xy.data(), 8, 8, device.n, cudaMemcpyDeviceToHost));
  CUDA_CHECK(cudaMemcpy2D(&host->z, 12, device.z.data(), 4, 4, device.n, cudaMemcpyDeviceToHost));
}

// Cross the link in one piece, and rearrange where memory is fast.
void up_by_kernel(const float3* host, const DeviceVectors& device) {
  CUDA_CHECK(cudaMemcpy(device.xyz.data(), host, device.xyz.bytes(), cudaMemcpyHostToDevice));
  split<<<blocks_for(device.n), block_size>>>(device.xyz.data(), device.xy.data(), device.z.data(), device.n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
}

// A look ahead to lesson 06: a kernel can read pinned memory where it lies, and then nothing is copied.
void up_by_kernel_alone(const float3* pinned, const DeviceVectors& device) {
  split<<<blocks_for(device.n), block_size>>>(pinned, device.xy.data(), device.z.data(), device.n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaDeviceSynchronize());
}

void down_by_kernel(float3* host, const DeviceVectors& device) {
  join<<<blocks_for(device.n), block_size>>>(device.xy.data(), device.z.data(), device.xyz.data(), device.n);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaMemcpy(host, device.xyz.data(), device.xyz.bytes(), cudaMemcpyDeviceToHost));
}

Trial up_trial(float3* host, const DeviceVectors& device) {
  const auto poison = [host, &device] {
    fill_inputs(reinterpret_cast<float*>(host), 3 * device.n);
    device.xy.poison();
    device.z.poison();
    device.xyz.poison();
  };
  const auto check = [host, &device] {
    std::vector<float2> xy(device.n);
    std::vector<float> z(device.n);
    CUDA_CHECK(cudaMemcpy(xy.data(), device.xy.data(), device.xy.bytes(), cudaMemcpyDeviceToHost));
    CUDA_CHECK(cudaMemcpy(z.data(), device.z.data(), device.z.bytes(), cudaMemcpyDeviceToHost));
    return all_match(device.n, [&](size_t i) { return Comparison{xy[i].x, host[i].x}; }) &&
           all_match(device.n, [&](size_t i) { return Comparison{xy[i].y, host[i].y}; }) &&
           all_match(device.n, [&](size_t i) { return Comparison{z[i], host[i].z}; });
  };
  return {device.xyz.bytes(), poison, check};
}

// Starts from the xy and z that the last upload left, which its own check has vouched for.
Trial down_trial(float3* host, const DeviceVectors& device) {
  const auto poison = [host, &device] {
    poison_host(host, device.n);
    device.xyz.poison();
  };
  return {device.xyz.bytes(), poison,
          [host, &device] { return holds_inputs(reinterpret_cast<const float*>(host), 3 * device.n); }};
}

bool lesson(const Options& options) {
  const DeviceVectors device(options.n);
  const PinnedArray<float3> pinned(options.n);
  std::vector<float3> pageable(options.n);

  Table table;
  for (float3* const host : {pinned.data(), pageable.data()}) {
    const std::string memory = host == pinned.data() ? "pinned" : "pageable";
    table.new_baseline();
    table.measure("up, " + memory + ", cudaMemcpy2D", up_trial(host, device),
                  [&] { up_by_rows(host, device); });
    table.measure("up, " + memory + ", copy and kernel", up_trial(host, device),
                  [&] { up_by_kernel(host, device); });
    if (host == pinned.data()) {
      table.measure("up, pinned, kernel alone", up_trial(host, device),
                    [&] { up_by_kernel_alone(host, device); });
    }
    table.new_baseline();
    table.measure("down, " + memory + ", cudaMemcpy2D", down_trial(host, device),
                  [&] { down_by_rows(host, device); });
    table.measure("down, " + memory + ", kernel and copy", down_trial(host, device),
                  [&] { down_by_kernel(host, device); });
  }
  return table.passed();
}

}  // namespace

int main(int argc, char** argv) {
  const Spec spec{.about = "N {x, y, z} into xy and z arrays: cudaMemcpy2D against a copy and a kernel.",
                  .gpu_n = 7'168'000,
                  .simulated_n = 512'000,
                  .host_bytes = 36,
                  .device_bytes = 24};
  return run_lesson(argc, argv, spec, lesson);
}
