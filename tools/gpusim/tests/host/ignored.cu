// Calls and launches that fail, in a program that does not look.

#include <thread>
#include <vector>

#include "../mistakes.h"

constexpr const char* kFailed = "failed-call";

MISTAKE(block_too_large, kFailed, "2,000 threads a block; the most is 1,024") {
  BLAME(spin<<<3, mended ? 1000 : 2000>>>(0));
  OK(cudaDeviceSynchronize());
}
MISTAKE(empty_grid, kFailed, "0 blocks along x") {
  BLAME(spin<<<(100 + (mended ? 255 : 0)) / 256, 256>>>(0));
}
MISTAKE(grid_too_tall, kFailed, "the most is 65,535") { BLAME(spin<<<dim3(1, mended ? 7 : 70'000), 1>>>(0)); }
MISTAKE(shared_memory_too_large, kFailed, "65,536 bytes of dynamic shared memory") {
  if (mended) OK(cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
  BLAME(spin<<<1, 1, 64 << 10>>>(0));
}
MISTAKE(shared_memory_asked_for_before_a_reset, kFailed, "65,536 bytes of dynamic shared memory") {
  OK(cudaFuncSetAttribute(spin, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
  if (!mended) OK(cudaDeviceReset());
  BLAME(spin<<<1, 1, 64 << 10>>>(0));
}
MISTAKE(launch_in_a_destroyed_stream, kFailed, "destroyed by cudaStreamDestroy") {
  const cudaStream_t stream = new_stream();
  if (!mended) BLAME(cudaStreamDestroy(stream));
  BLAME(spin<<<1, 1, 0, stream>>>(0));
}
MISTAKE(event_after_a_reset, kFailed, "destroyed by cudaDeviceReset") {
  const cudaEvent_t event = new_event();
  if (!mended) BLAME(cudaDeviceReset());
  BLAME(cudaEventRecord(event));
}
MISTAKE(negative_size, kFailed, "cudaErrorMemoryAllocation") {
  int* data = nullptr;
  BLAME(cudaMalloc(&data, (mended ? 4 : -4) * sizeof(int)));
}
MISTAKE(freed_twice, kFailed, "only once") {
  int* data = on_device(1);
  if (!mended) OK(cudaFree(data));
  BLAME(cudaFree(data));
}
MISTAKE(pinned_memory_given_to_cuda_free, kFailed, "use cudaFreeHost") {
  BLAME(cudaFree(mended ? on_device(1) : pinned(1)));
}
MISTAKE(no_such_device, kFailed, "there is no device 2") { BLAME((void)cudaSetDevice(mended ? 1 : 2)); }
MISTAKE(pitch_in_elements, kFailed, "the least is the width") {
  BLAME(cudaMemcpy2D(on_device(kCount), mended ? 128 : 32, pinned(kCount), 128, 128, 32, kUp));
}
MISTAKE(read_only_memory_written, kFailed, "read-only") {
  std::vector<int> owned(kCount);
  OK(cudaHostRegister(owned.data(), kBytes, mended ? 0 : cudaHostRegisterReadOnly));
  BLAME(cudaMemcpy(owned.data(), zeros_on_device(kCount), kBytes, kDown));
  OK(cudaHostUnregister(owned.data()));
}
MISTAKE(error_fetched_by_another_thread, kFailed) {
  std::thread([=] {
    BLAME(cudaSetDevice(9));
    if (mended) cudaGetLastError();
  }).join();
  OK(cudaGetLastError());
}
MISTAKE(error_lost_behind_another, kFailed, "2,000 threads") {
  BLAME(spin<<<1, 2000>>>(0));
  if (mended) sink = cudaGetLastError();
  GIVES(cudaErrorInvalidDevice, cudaSetDevice(9));
  sink = cudaGetLastError();
}
MISTAKE(call_in_a_host_function, kFailed, "may make no CUDA call") {
  const cudaHostFn_t calls = [](void*) { BLAME(cudaFree(nullptr)); };
  OK(cudaLaunchHostFunc(nullptr, mended ? [](void*) {} : calls, nullptr));
  OK(cudaDeviceSynchronize());
}

__global__ void traps() { __trap(); }
MISTAKE(trap_that_nobody_hears, kFailed, "cudaErrorLaunchFailure") {
  BLAME(traps<<<1, 1>>>());
  BLAME(cudaDeviceSynchronize());
  if (mended) GIVES(cudaErrorLaunchFailure, cudaGetLastError());
}

CASE(failure_is_named_before_the_crash_that_follows) {
  const Outcome outcome = in_child([] {
    int* host = nullptr;
    cudaMallocHost(&host, size_t{1} << 50);
    host[sink] = 1;
  });
  EXPECT(outcome.status != 0 && outcome.has("gpusim: failed-call: cudaMallocHost"));
}

CORRECT(provoked_errors_that_are_handled) {
  void* data = nullptr;
  size_t bytes = size_t{1} << 50;
  while (cudaMalloc(&data, bytes) != cudaSuccess) bytes >>= 15;
  spin<<<1, 4096>>>(0);
  EXPECT(cudaPeekAtLastError() != cudaSuccess);
  cudaSetDevice(7);
  GIVES(cudaErrorInvalidDevice, cudaGetLastError());
}

CORRECT(answers_that_are_no_failures) {
  const cudaStream_t stream = new_stream();
  spin<<<1, 1, 0, stream>>>(1'000'000);
  cudaStreamQuery(stream);
  cudaEventQuery(recorded(stream));
  cudaDeviceEnablePeerAccess(1, 0);
  cudaDeviceEnablePeerAccess(1, 0);
}

// These are named even where the program looks.

__device__ int variable[4];
MISTAKE(address_of_a_symbol, kFailed, "without &") {
  const int values[4] = {};
  BLAME(sink = mended ? cudaMemcpyToSymbol(variable, values, 16) : cudaMemcpyToSymbol(&variable, values, 16));
}
MISTAKE(symbol_by_its_name, kFailed, "no __device__ or __constant__ variable") {
  size_t bytes = 0;
  BLAME(sink = mended ? cudaGetSymbolSize(&bytes, variable) : cudaGetSymbolSize(&bytes, "variable"));
}
MISTAKE(variable_as_a_device_pointer, "host-access", "cudaGetSymbolAddress") {
  void* address = variable;
  if (mended) OK(cudaGetSymbolAddress(&address, variable));
  BLAME(sink = cudaMemset(address, 0, sizeof variable));
}

int main(int argc, char** argv) { return run_case(argc, argv); }
