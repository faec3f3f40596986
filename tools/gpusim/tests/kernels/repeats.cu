// A launch that repeats an earlier one is not run again. Nothing but the simulator's speed may show that.

#include "../mistakes.h"

constexpr int kBlocks = 64, kThreads = 256, kAll = kBlocks * kThreads;

__constant__ int offset;
__global__ void shift(const int* in, int* out) { out[thread_index()] = in[thread_index()] + offset; }
constexpr int kLineOfShift = __LINE__ - 1;
__global__ void bump(int* data) { data[thread_index()] += 1; }
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void talk(int* out) {
  out[thread_index()] = 1;
  if (thread_index() == 0) printf("again ");
}

struct Arrays {
  int *in = zeros_on_device(kAll), *out = zeros_on_device(kAll);

  Arrays() {
    for (int i = 0; i < 4; ++i) launch();
    OK(cudaDeviceSynchronize());
  }
  void launch(cudaStream_t stream = nullptr) const { shift<<<kBlocks, kThreads, 0, stream>>>(in, out); }
};

CORRECT(any_change_is_seen) {
  const Arrays arrays;
  const int five = 5;
  OK(cudaMemcpy(arrays.in + 777, &five, sizeof five, kUp));
  arrays.launch();
  EXPECT(fetch(arrays.out + 777) == 5);
  OK(cudaMemset(arrays.out + 777, 0, sizeof(int)));
  arrays.launch();
  EXPECT(fetch(arrays.out + 777) == 5);
  OK(cudaMemcpyToSymbol(offset, &five, sizeof five));
  arrays.launch();
  EXPECT(fetch(arrays.out + 777) == 10);
}

CORRECT(updates_all_count) {
  int *data = zeros_on_device(kAll), *total = zeros_on_device(1);
  for (int i = 0; i < 5; ++i) bump<<<kBlocks, kThreads>>>(data);
  for (int i = 0; i < 5; ++i) count<<<kBlocks, kThreads>>>(total);
  EXPECT(fetch(data) == 5 && fetch(total) == 5 * kAll);
}

// Each launch meets what the one before met, and changes it.
CORRECT(results_are_put_back) {
  int *data = zeros_on_device(kAll), *total = zeros_on_device(1);
  for (const int start : {0, 0, 0, 0, 1, 0, 1, 1, 1}) {
    OK(cudaMemset(data, start, kAll * sizeof(int)));
    OK(cudaMemset(total, start, sizeof(int)));
    bump<<<kBlocks, kThreads>>>(data);
    count<<<kBlocks, kThreads>>>(total);
    EXPECT(fetch(data + 777) == start * 0x01010101 + 1 && fetch(total) == start * 0x01010101 + kAll);
  }
}

CORRECT(the_hosts_changes_are_seen) {
  int *in = pinned(kAll), *out = zeros_on_device(kAll);
  for (const int value : {0, 0, 0, 5}) {
    in[777] = value;
    shift<<<kBlocks, kThreads>>>(in, out);
    EXPECT(fetch(out + 777) == value);
  }
}

CASE(each_launch_prints) {
  const Outcome outcome = in_child([] {
    int* out = on_device(kAll);
    for (int i = 0; i < 4; ++i) talk<<<kBlocks, kThreads>>>(out);
    OK(cudaDeviceSynchronize());
  });
  EXPECT(outcome.printed == "again again again again ");
}

MISTAKE(repeats_still_race, "race") {
  const Arrays arrays;
  const cudaStream_t stream = new_stream();
  arrays.launch(stream);
  BLAME(cudaMemsetAsync(arrays.in, 0, kBytes, mended ? stream : new_stream()));
}

MISTAKE(repeat_on_freed_memory, "out-of-bounds") {
  const Arrays arrays;
  if (!mended) OK(cudaFree(arrays.in));
  blame(kLineOfShift);
  arrays.launch();
}

// Run one by one, these would outlast the test's limit.
__global__ void long_sum(const int* in, int* out) {
  int sum = 0;
  for (int i = 0; i < 1 << 24; ++i) sum += in[i % 1024];
  atomicAdd(out, sum);
}
CORRECT(twenty_thousand_repeats) {
  int *in = zeros_on_device(1024), *out = zeros_on_device(1);
  const double once = time_of([&] { long_sum<<<1, 1>>>(in, out); });
  const double all = time_of([&] {
    for (int i = 0; i < 20'000; ++i) long_sum<<<1, 1>>>(in, out);
  });
  EXPECT(fabs(all / once / 20'000 - 1) < 0.01);
}

int main(int argc, char** argv) { return run_case(argc, argv); }
