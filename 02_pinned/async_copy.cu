// cudaMemcpyAsync returns before the copy is done, if the host memory is pinned. The host can work in
// the meantime, and events tell how long the copy itself took.
//
//   nvcc -std=c++20 -O2 async_copy.cu -o async_copy && ./async_copy

#include <vector>

#include "../common/arrays.h"
#include "../common/lesson.h"

struct Times {
  double call_ms = 0;  // by the host's clock, around the call
  float copy_ms = 0;   // by the GPU's, around the copy
};

Times time_copy(float* to, const float* from, size_t bytes, cudaMemcpyKind direction) {
  cudaEvent_t start = nullptr, stop = nullptr;
  CUDA_CHECK(cudaEventCreate(&start));
  CUDA_CHECK(cudaEventCreate(&stop));

  Times times;
  CUDA_CHECK(cudaEventRecord(start));
  const double before = now_ms();
  CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, direction));
  times.call_ms = now_ms() - before;
  CUDA_CHECK(cudaEventRecord(stop));
  CUDA_CHECK(cudaEventSynchronize(stop));  // only now may the host touch the memory again
  CUDA_CHECK(cudaEventElapsedTime(&times.copy_ms, start, stop));

  CUDA_CHECK(cudaEventDestroy(start));
  CUDA_CHECK(cudaEventDestroy(stop));
  return times;
}

// Prints a row of the first table. The source must hold `inputs`.
bool watch_copy(const char* name, cudaMemcpyKind direction, float* host, const DeviceArray<float>& device,
                const std::vector<float>& inputs) {
  const size_t n = inputs.size();
  const bool up = direction == cudaMemcpyHostToDevice;
  float* const to = up ? device.data() : host;
  const float* const from = up ? host : device.data();
  up ? device.poison() : poison_host(host, n);
  time_copy(to, from, device.bytes(), direction);  // a warm-up, and the run that is checked
  const bool right = all_equal(up ? device.copy_to_host().data() : host, inputs.data(), n);

  nvtxRangePushA(name);  // names this run for timeline, a tool of lesson 03
  const Times times = time_copy(to, from, device.bytes(), direction);
  nvtxRangePop();
  std::printf("%-18s  %14.4f  %14.4f  %s\n", name, times.call_ms, times.copy_ms, right ? "ok" : "WRONG");
  return right;
}

bool both_done(const DeviceArray<float>& device, const std::vector<float>& next,
               const std::vector<float>& inputs) {
  return all_equal(device.copy_to_host().data(), inputs.data(), inputs.size()) &&
         all_equal(next.data(), inputs.data(), next.size());
}

int main(int argc, char** argv) {
  const Spec spec{.about = "When cudaMemcpyAsync really returns.", .host_bytes = 17, .device_bytes = 4};
  const size_t n = start_lesson(argc, argv, spec).n;
  const DeviceArray<float> device(n);  // cudaMalloc now, and cudaFree at the end
  const PinnedArray<float> pinned(n);  // the same for pinned memory
  std::vector<float> inputs(n);
  fill_inputs(inputs.data(), n);
  fill_inputs(pinned.data(), n);
  std::vector<float> pageable = inputs;

  std::printf("\n%-18s  %14s  %14s  check\n", ms_unit, "call returns", "copy ends");
  bool right = watch_copy("up, pinned", cudaMemcpyHostToDevice, pinned.data(), device, inputs);
  right &= watch_copy("up, pageable", cudaMemcpyHostToDevice, pageable.data(), device, inputs);
  right &= watch_copy("down, pinned", cudaMemcpyDeviceToHost, pinned.data(), device, inputs);
  right &= watch_copy("down, pageable", cudaMemcpyDeviceToHost, pageable.data(), device, inputs);

  // The host's work is to make some more inputs, in an array that the copy does not touch.
  std::vector<float> next(divide_up(n, 24));
  const Trial trial{.bytes = device.bytes(), .poisoned = {device, next}};
  Table table;
  while (table.measuring("copy, then host work", trial)) {
    CUDA_CHECK(cudaMemcpy(device.data(), pinned.data(), device.bytes(), cudaMemcpyHostToDevice));
    fill_inputs(next.data(), next.size());
  }
  table.add_row(both_done(device, next, inputs));

  while (table.measuring("host work during the copy", trial)) {
    CUDA_CHECK(cudaMemcpyAsync(device.data(), pinned.data(), device.bytes(), cudaMemcpyHostToDevice));
    fill_inputs(next.data(), next.size());
    CUDA_CHECK(cudaDeviceSynchronize());
  }
  table.add_row(both_done(device, next, inputs));
  return finish_lesson(right && table.passed());
}
