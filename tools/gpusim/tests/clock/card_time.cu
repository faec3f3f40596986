// What routes, queues, priorities, atomics and loading cost, and the choice of cards.

#include <vector>

#include "timing.h"

Outcome with_cards(const char* cards, const std::function<void()>& run) {
  return in_child([&] {
    setenv("GPUSIM_DEVICES", cards, 1);
    run();
  });
}

constexpr size_t kLarge = 16 << 20;
constexpr long long kMillisecond = 1'980'000;  // in an H100's cycles

char* zeros_on(int device) {
  OK(cudaSetDevice(device));
  char* memory = zeros_on_device<char>(kLarge);
  OK(cudaSetDevice(0));
  return memory;
}

double copy_gbs(void* to, const void* from) {
  return kLarge / 1e6 / time_of([&] { OK(cudaMemcpyAsync(to, from, kLarge, cudaMemcpyDefault)); });
}

CASE(a_copy_takes_the_links_of_the_memory_it_touches) {
  expect_clean(with_cards("h100,t4", [] {
    char *host = pinned<char>(kLarge), *fast = zeros_on(0), *slow = zeros_on(1);
    EXPECT(copy_gbs(fast, host) > 40 && near(copy_gbs(slow, host), 12.3, 0.02) &&
           near(copy_gbs(host, slow), 13.1, 0.02));
    EXPECT(copy_gbs(slow, fast) < 12.3 && copy_gbs(fast, slow) < 13.1);
  }));
}

CASE(copies_into_one_card_share_its_link) {
  expect_clean(with_cards("t4,t4,t4", [] {
    char *target = on_device<char>(2 * kLarge), *first = zeros_on(1), *second = zeros_on(2);
    const cudaStream_t a = new_stream(), b = new_stream();
    const double both = time_of([&] {
      OK(cudaMemcpyPeerAsync(target, 0, first, 1, kLarge, a));
      OK(cudaMemcpyPeerAsync(target + kLarge, 0, second, 2, kLarge, b));
    });
    EXPECT(2 * kLarge / 1e6 / both < 12.3);
  }));
}

CASE(peer_access_shortens_the_route) {
  const auto gain = [] {
    char *here = zeros_on(0), *there = zeros_on(1);
    const double relayed = copy_gbs(here, there);
    OK(cudaDeviceEnablePeerAccess(1, 0));
    return copy_gbs(here, there) / relayed;
  };
  expect_clean(with_cards("t4,t4", [&] { EXPECT(near(gain(), 1.35, 0.1)); }));
  expect_clean(with_cards("h100,h100", [&] { EXPECT(gain() > 5); }));
}

// Down the rows, a warp asks for 32 lines at each step. Along them it asks for two, and all are in the cache.
__global__ void multiply(const float* in, float* out, bool down_the_rows) {
  const unsigned across = blockIdx.x * 32 + threadIdx.x, down = blockIdx.y * 8 + threadIdx.y;
  const unsigned row = down_the_rows ? across : down, column = down_the_rows ? down : across;
  float sum = 0;
  for (unsigned k = 0; k < 256; ++k) sum += in[row * 256 + k] * in[k * 256 + column];
  out[row * 256 + column] = sum;
}

CASE(what_a_kernel_reads_again_comes_from_a_cache) {
  expect_clean(with_cards("h100", [] {
    setenv("CUDA_MODULE_LOADING", "EAGER", 1);
    float *in = zeros_on_device<float>(256 * 256), *out = on_device<float>(256 * 256);
    const auto time = [&](bool down) {
      return time_of([=] { multiply<<<dim3(8, 32), dim3(32, 8)>>>(in, out, down); });
    };
    EXPECT(time(false) < 0.025 && time(true) > 3 * time(false));
  }));
}

__global__ void add_up(const int* in, int* total, int step) {
  int sum = 0;
  for (int i = 0; i < 4096; ++i) sum += in[i * step];
  *total = sum;
}

CASE(a_thread_waits_for_memory_once_for_several_neighbours) {
  expect_clean(with_cards("h100", [] {
    setenv("CUDA_MODULE_LOADING", "EAGER", 1);
    int *in = zeros_on_device(4096 * 32), *total = on_device(1);
    const auto time = [&](int step) { return time_of([=] { add_up<<<1, 1>>>(in, total, step); }); };
    EXPECT(time(32) > 4 * time(1));
  }));
}

CASE(a_kernel_reaches_a_peers_memory_by_the_link) {
  expect_clean(with_cards("t4,t4", [] {
    setenv("CUDA_MODULE_LOADING", "EAGER", 1);
    OK(cudaDeviceEnablePeerAccess(1, 0));
    const auto time = [](char* out) {
      return time_of([=] { fill<<<1024, 256>>>(reinterpret_cast<int*>(out), 1); });
    };
    EXPECT(time(zeros_on(1)) > 5 * time(zeros_on(0)));
  }));
}

template <class T>
__global__ void count_into(T* bins, int count) {
  atomicAdd(bins + thread_index() % count, T{1});
}

CASE(atomics_on_one_word_take_turns) {
  constexpr int kThreads = 1 << 18;
  float* bins = zeros_on_device<float>(kThreads);
  const auto time = [=](int count) {
    return time_of([=] { count_into<<<kThreads / 256, 256>>>(bins, count); });
  };
  time(kThreads);
  EXPECT(time(1) > 50 * time(kThreads) && near(time(1) / time(4), 4, 0.15));
  int* whole = zeros_on_device(1);
  const auto on_integers = [=] { return time_of([=] { count_into<<<kThreads / 256, 256>>>(whole, 1); }); };
  on_integers();
  EXPECT(near(time(1) / on_integers(), 2.4, 0.1));
}

CASE(the_first_launch_loads_the_kernel) {
  const auto launch = [](auto value) {
    return host_ms([=] { fill<<<1, 1>>>(on_device<decltype(value)>(1), value); });
  };
  const double first = launch(1), other_kernel = launch(1.0F), again = launch(1);
  EXPECT(first - again > 0.1 && other_kernel - again > 0.01 && other_kernel < first / 2);
}

CASE(loading_a_kernel_waits_for_the_device) {
  const cudaStream_t busy = new_stream(), other = new_stream();
  int* out = on_device(1);
  const auto beside_a_kernel = [&] {
    spin<<<1, 1, 0, busy>>>(2 * kMillisecond);
    fill<<<1, 1, 0, other>>>(out, 1);
    return host_ms([&] { OK(cudaStreamSynchronize(other)); });
  };
  EXPECT(beside_a_kernel() > 1.5);
  EXPECT(beside_a_kernel() < 0.1);
}

// An H200 took 3.2, 5.0, 3.1 and 9.3 times one kernel.
CASE(streams_beyond_the_eighth_share_queues) {
  std::vector<cudaStream_t> streams(32);
  for (cudaStream_t& stream : streams) stream = new_stream();
  const auto time = [&](int count, bool depth_first) {
    return time_of([&] {
      for (int i = 0; i < 3 * count; ++i)
        spin<<<1, 1, 0, streams[depth_first ? i / 3 : i % count]>>>(kMillisecond);
    });
  };
  time(1, true);
  EXPECT(near(time(8, true), 3, 0.1) && near(time(9, true), 5, 0.1));
  EXPECT(near(time(9, false), 3, 0.1) && near(time(32, true), 9, 0.1));
}

CASE(an_urgent_kernel_waits_only_for_running_blocks) {
  int least = 1, greatest = 1, given = 1;
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  EXPECT(least == 0 && greatest == -5);
  spin<<<1, 1>>>(1);
  const auto wait_with = [&](int priority) {
    cudaStream_t urgent = nullptr;
    OK(cudaStreamCreateWithPriority(&urgent, cudaStreamDefault, priority));
    OK(cudaStreamGetPriority(urgent, &given));
    OK(cudaDeviceSynchronize());
    spin<<<132 * 32 * 10, 1, 0, new_stream()>>>(kMillisecond / 10);  // ten waves
    spin<<<132, 1, 0, urgent>>>(kMillisecond / 100);
    return host_ms([&] { OK(cudaStreamSynchronize(urgent)); });
  };
  EXPECT(near(wait_with(least), 1, 0.1));
  EXPECT(near(wait_with(-100), 0.11, 0.2) && given == greatest);
}

CASE(a_cards_memory_can_be_shrunk) {
  expect_clean(with_cards("t4:8M, T4:1g", [] {
    size_t free_bytes = 0, total = 0;
    void* memory = nullptr;
    OK(cudaMemGetInfo(&free_bytes, &total));
    EXPECT(total == 8 << 20);
    GIVES(cudaErrorMemoryAllocation, cudaMalloc(&memory, 9 << 20));
    OK(cudaSetDevice(1));
    OK(cudaMalloc(&memory, 9 << 20));
    OK(cudaDeviceEnablePeerAccess(0, 0));
  }));
  for (const char* wrong : {"t4:", "t4:512", "t4:0M", "t4:-1G", "t4:1.5G", "t4:16G", "t4:99999999999G"}) {
    const Outcome refused = with_cards(wrong, [] { OK(cudaFree(nullptr)); });
    EXPECT(refused.status == 2 && refused.has("such as 512M"));
  }
}

int main(int argc, char** argv) { return run_case(argc, argv); }
