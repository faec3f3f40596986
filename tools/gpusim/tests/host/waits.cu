// Only what CUDA promises counts as a wait, and all that it promises does.

#include <sys/resource.h>

#include <fstream>
#include <thread>
#include <vector>

#include "../mistakes.h"

constexpr const char* kLuck = "only by luck";

int* being_downloaded() {
  int *host = pinned(kCount), *device = zeros_on_device(kCount);
  BLAME(cudaMemcpyAsync(host, device, kBytes, kDown, new_stream()));
  return host;
}

template <class Lucky>
void read_after(bool mended, Lucky call) {
  const int* host = being_downloaded();
  if (mended) OK(cudaDeviceSynchronize());
  call();
  BLAME(sink = host[5]);
}

MISTAKE(free_for_a_wait, "race", kLuck) {
  read_after(mended, [other = on_device(1)] { BLAME(cudaFree(other)); });
}
MISTAKE(free_host_for_a_wait, "race", kLuck) {
  read_after(mended, [other = pinned(1)] { BLAME(cudaFreeHost(other)); });
}
MISTAKE(unregister_for_a_wait, "race", kLuck) {
  std::vector<int> owned(kCount);
  OK(cudaHostRegister(owned.data(), kBytes, 0));
  read_after(mended, [&] { BLAME(cudaHostUnregister(owned.data())); });
}
MISTAKE(reset_for_a_wait, "race", kLuck) {
  std::vector<int> owned(kCount);
  OK(cudaHostRegister(owned.data(), kBytes, 0));
  BLAME(cudaMemcpyAsync(owned.data(), zeros_on_device(kCount), kBytes, kDown));
  if (mended) OK(cudaDeviceSynchronize());
  BLAME(cudaDeviceReset());
  BLAME(sink = owned[0]);
}
MISTAKE(pageable_download_for_a_wait, "race", kLuck) {
  std::vector<int> result(kCount);
  BLAME(cudaMemcpyAsync(result.data(), zeros_on_device(kCount), kBytes, kDown));
  if (mended) OK(cudaStreamSynchronize(nullptr));
  BLAME(sink = result[0]);
}
MISTAKE(pageable_upload_for_a_wait, "race", kLuck) {
  const std::vector<int> large(1 << 20);
  read_after(mended,
             [&, to = on_device(1 << 20)] { BLAME(cudaMemcpyAsync(to, large.data(), 4 << 20, kUp)); });
}
MISTAKE(free_between_two_streams, "race", kLuck) {
  int *data = on_device(32), *other = on_device(1);
  BLAME(fill<<<1, 32, 0, new_stream()>>>(data, 1));
  mended ? OK(cudaDeviceSynchronize()) : OK(cudaFree(other));
  BLAME(cudaMemcpyAsync(pinned(32), data, 128, kDown, new_stream()));
}

CASE(no_luck_is_claimed_without_it) {
  const Outcome outcome = in_child([] { read_after(false, [] { on_device(1); }); });
  EXPECT(outcome.has("gpusim: race: ") && !outcome.has(kLuck));
}

CORRECT(freeing_what_is_in_use) {
  int *device = on_device(kCount), *host = pinned(kCount);
  std::vector<int> owned(kCount);
  OK(cudaHostRegister(owned.data(), kBytes, 0));
  const cudaStream_t stream = new_stream();
  OK(cudaMemcpyAsync(device, owned.data(), kBytes, kUp, stream));
  OK(cudaMemcpyAsync(host, device, kBytes, kDown, stream));
  OK(cudaFree(device));
  OK(cudaFreeHost(host));
  OK(cudaHostUnregister(owned.data()));
}

CORRECT(copy_between_devices_precedes_both) {
  int* first = zeros_on_device(32);
  OK(cudaSetDevice(1));
  int* second = on_device(32);
  OK(cudaSetDevice(0));
  OK(cudaMemcpy(second, first, 128, cudaMemcpyDeviceToDevice));
  OK(cudaSetDevice(1));
  fill<<<1, 32>>>(second, 1);
}

CORRECT(peer_copy_is_ordered_with_every_stream) {
  int* first = on_device(32);
  fill<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(first, 1);
  OK(cudaSetDevice(1));
  int* second = on_device(32);
  OK(cudaMemcpyPeer(second, 1, first, 0, 128));
  fill<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(second, 2);
}

CORRECT(callback_starts_a_reader) {
  static std::thread reader;
  int* host = pinned(kCount);
  const cudaStream_t stream = new_stream();
  OK(cudaMemcpyAsync(host, zeros_on_device(kCount), kBytes, kDown, stream));
  const cudaStreamCallback_t start = [](cudaStream_t, cudaError_t, void* result) {
    reader = std::thread([=] { sink = *static_cast<int*>(result); });
  };
  OK(cudaStreamAddCallback(stream, start, host, 0));
  OK(cudaStreamSynchronize(stream));
  reader.join();
}

MISTAKE(copy_over_its_own_source, "race", "must not overlap") {
  int* data = zeros_on_device(2 * kCount);
  BLAME(cudaMemcpy(data + (mended ? kCount : 1), data, kBytes, cudaMemcpyDeviceToDevice));
}

// Times and text that nothing has waited for.

void time_a_kernel(cudaError_t (*wait)(cudaEvent_t)) {
  const cudaEvent_t start = recorded(nullptr), end = new_event();
  spin<<<1, 1>>>(10);
  BLAME(cudaEventRecord(end));
  OK(wait(end));
  float milliseconds = 0;
  BLAME(sink = cudaEventElapsedTime(&milliseconds, start, end));
}

MISTAKE(time_with_no_wait, "unfinished") {
  time_a_kernel(mended ? cudaEventSynchronize : [](cudaEvent_t) { return cudaSuccess; });
}
MISTAKE(time_after_a_free, "unfinished", kLuck) {
  time_a_kernel(mended ? [](cudaEvent_t) { return fetch(zeros_on_device(1)), cudaSuccess; }
                       : +[](cudaEvent_t) { return cudaFree(on_device(1)); });
}

constexpr int kPrintLine = __LINE__ + 1;
__global__ void greet() { printf("hello from %u\n", threadIdx.x); }

MISTAKE(text_never_flushed, "unfinished", "cudaDeviceSynchronize") {
  blame(kPrintLine);
  BLAME(greet<<<1, 2>>>());
  if (mended) OK(cudaDeviceSynchronize());
}
MISTAKE(text_of_another_stream, "unfinished") {
  const cudaStream_t stream = new_stream();
  BLAME(greet<<<1, 2, 0, stream>>>());
  OK(cudaStreamSynchronize(mended ? stream : new_stream()));
}
CORRECT(text_flushed_by_a_copy) {
  const int* device = zeros_on_device(1);
  greet<<<1, 2>>>();
  fetch(device);
}
CORRECT(text_flushed_by_a_reset) {
  greet<<<1, 2>>>();
  OK(cudaDeviceReset());
}

MISTAKE(blocking_launch_is_no_promised_wait, "race", "only by luck") {
  setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
  int* result = nullptr;
  OK(cudaMallocHost(&result, kBytes));
  BLAME(fill<<<1, kCount>>>(result, 1));
  if (mended) OK(cudaStreamQuery(nullptr));
  BLAME(sink = *result);
}
MISTAKE(one_line_is_named_once, "race") {
  int* result = nullptr;
  OK(cudaMallocHost(&result, kBytes));
  BLAME(fill<<<1, kCount>>>(result, 1));
  if (mended) OK(cudaDeviceSynchronize());
  BLAME(sink = *result; new_stream(); sink = *result);
}

CORRECT(many_small_allocations_fit) {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  EXPECT(pages > 0);
  const rlim_t most = pages * getpagesize() + (rlim_t{2} << 30);
  const rlimit limit{most, most};
  EXPECT(setrlimit(RLIMIT_AS, &limit) == 0);
  for (int i = 0; i < 20'000; ++i) on_device(64);
}

int main(int argc, char** argv) { return run_case(argc, argv); }
