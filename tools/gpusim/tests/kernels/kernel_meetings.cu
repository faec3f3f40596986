// Barriers, masks and shuffles that go wrong, and threads that wait for what never comes.

#include <cooperative_groups.h>

#include "kernel_cases.h"

KERNEL_MISTAKE(barrier_in_each_branch, 1, 64, "barrier", "waits at another") {
  if (t < 32 || mended) {
    data[t] = 1;
    __syncthreads();  // blamed
  } else {
    data[t] = 2;
    __syncthreads();  // blamed
  }
}

KERNEL_MISTAKE(barrier_that_some_skip, 1, 64, "barrier") {
  if (t < 40 || mended) __syncthreads();  // blamed
  data[t] = 1;
  __syncthreads();  // blamed
}

KERNEL_MISTAKE(loop_of_unequal_length, 1, 64, "barrier") {
  for (int i = mended ? 0 : t; i < 100; i += 64) __syncthreads();  // blamed
  cooperative_groups::this_thread_block().sync();                  // blamed
}

KERNEL_MISTAKE(mask_leaves_out_the_caller, 1, 32, "barrier", "leaves out its own lane, 16") {
  data[t] = __shfl_sync(mended ? kWholeWarp : 0xFFFF, t, 0);  // blamed
}

KERNEL_MISTAKE(mask_names_lanes_that_stay_away, 1, 32, "barrier", "would wait for ever") {
  if (t < 16) data[t] = __any_sync(mended ? 0xFFFF : kWholeWarp, t);  // blamed
  __syncthreads();                                                    // blamed
}

KERNEL_MISTAKE(masks_that_differ, 1, 32, "barrier", "0x0000ffff") {
  __syncwarp(t == 0 && !mended ? 0xFFFF : kWholeWarp);  // blamed
}

KERNEL_MISTAKE(width_is_no_power_of_two, 1, 32, "barrier", "width of 12") {
  data[t] = __shfl_down_sync(kWholeWarp, t, 1, mended ? 16 : 12);  // blamed
}

KERNEL_MISTAKE(sum_over_lanes_that_have_ended, 1, 32, "barrier", "has ended") {
  if (t >= 20 && !mended) return;
  int sum = t < 20 ? 1 : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(kWholeWarp, sum, step);  // blamed
  if (t == 0) *data = sum;
}

KERNEL_MISTAKE(float_sum_in_a_short_warp, 1, 48, "barrier", "does not exist") {
  float sum = 1;
  for (int step = mended ? 8 : 16; step > 0; step /= 2)
    sum += __shfl_xor_sync(kWholeWarp, sum, step);  // blamed
  if (t % 32 == 0) atomicAdd(reinterpret_cast<float*>(data), sum);
}

KERNEL_MISTAKE(large_sum_over_lanes_that_have_ended, 1, 32, "barrier") {
  if (t >= 20 && !mended) return;
  int sum = t < 20 ? 1000000 : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(kWholeWarp, sum, step);  // blamed
  if (t == 0) *data = sum;
}

KERNEL_MISTAKE(least_over_lanes_that_have_ended, 1, 32, "barrier") {
  if (t >= 20 && !mended) return;
  int least = 100 - t;
  for (int step = 16; step > 0; step /= 2)
    least = min(least, __shfl_down_sync(kWholeWarp, least, step));  // blamed
  if (t == 0) *data = least;
}

KERNEL_MISTAKE(broadcast_from_outside_the_mask, 1, 32, "barrier", "lane 20") {
  if (t < 16) data[t] = __shfl_sync(0xFFFF, t, mended ? 3 : 20);  // blamed
}

KERNEL_MISTAKE(undefined_answer_is_only_printed, 1, 20, "barrier") {
  const int other = __shfl_xor_sync(0xFFFFF, t, mended ? 1 : 16);  // blamed
  if (t == 4) printf("%d\n", other);
}

__global__ void sum_of_lanes(int* data, int lanes) {
  int sum = 1;
  for (int step = lanes / 2; step > 0; step /= 2) sum += __shfl_down_sync(0xFF, sum, step);
  if (threadIdx.x == 0) *data = sum;
}
MISTAKE(only_a_late_launch_uses_a_missing_lane, "barrier") {
  blame(__LINE__ - 4);
  int* data = zeros_on_device(1);
  for (int launch = 0; launch < 20; ++launch) sum_of_lanes<<<1, 8>>>(data, launch == 18 && !mended ? 16 : 8);
}

KERNEL_CORRECT(missing_lanes_value_is_not_used, 1, 20, 20) {
  int sum = 1;
  for (int step = 16; step > 0; step /= 2) {
    const int other = __shfl_down_sync(0xFFFFF, sum, step);
    if (t + step < 20) sum += other;
  }
  data[t] = sum;
}

KERNEL_CORRECT(only_lanes_that_do_not_matter_ask_too_far, 1, 32, 8) {
  if (t >= 8) return;
  int sum = 1;
  for (int step = 4; step > 0; step /= 2) sum += __shfl_down_sync(0xFF, sum, step);
  if (t == 0) *data = sum;
}

KERNEL_CORRECT(lanes_meet_from_two_branches, 1, 32, 31) {
  if (t % 2 == 0) {
    data[t] = __shfl_sync(kWholeWarp, t, 31);
  } else {
    data[t] = -__shfl_sync(kWholeWarp, t, 0);
  }
}

KERNEL_CORRECT(one_thread_makes_many_atomics, 1, 1, 1 << 25) {
  for (int i = 0; i < 1 << 25; ++i) atomicAdd(data, 1);
}

KERNEL_CORRECT(many_atomics_that_change_nothing, 1, 1, 5) {
  for (int i = 0; i < 10'000'000; ++i) atomicMax(data, 5 - i % 3);
}

// Only one thread changes from turn to turn, and it is in another warp than the last to come.
KERNEL_CORRECT(long_loop_that_one_thread_ends, 1, 33, 1) {
  int turns = 0;
  while (__syncthreads_or(t == 0 && ++turns < 20'000) != 0) __syncwarp();
  *data = 1;
}

KERNEL_CORRECT(long_loop_that_counts_in_memory, 1, 2, 20'000) {
  while (__any_sync(3, t == 0 && ++*data < 20'000) != 0) {
  }
}

KERNEL_CORRECT(lane_waits_for_a_later_lane, 1, 32, 3) {
  __shared__ volatile int flag;
  if (t == 0) flag = 0;
  __syncthreads();
  if (t == 31) flag = 3;
  while (flag == 0) {
  }
  data[t] = flag;
}

// The run ends at these, as it cannot go on.
void expect_stop(void (*kernel)(int*), int blocks, int threads, int line, const char* words) {
  const Outcome outcome = in_child([&] {
    kernel<<<blocks, threads>>>(zeros_on_device(kData));
    OK(cudaDeviceSynchronize());
  });
  std::fputs(outcome.printed.c_str(), stdout);
  EXPECT(outcome.status == 1 && outcome.has("gpusim: unsupported: ") && outcome.has(words));
  EXPECT(outcome.has("kernel_meetings.cu:" + std::to_string(line)));
}
#define ENDLESS(name, blocks, threads, words, ...)            \
  __global__ void kernel_##name([[maybe_unused]] int* data) { \
    [[maybe_unused]] volatile int* flags = data;              \
    __VA_ARGS__;                                              \
  }                                                           \
  CASE(name) { expect_stop(kernel_##name, blocks, threads, __LINE__, words); }

// clang-format off
ENDLESS(polls_two_flags, 1, 1, "keeps reading", while (flags[0] == 0 && flags[1] == 0) {})
ENDLESS(polls_round_a_barrier, 2, 64, "keeps reading", while (flags[0] == 0) __syncthreads())
ENDLESS(polls_and_counts, 1, 1, "keeps reading", while (flags[0] == 0) ++data[1])
ENDLESS(polls_a_plain_flag, 1, 1, "never ends", while (data[0] == 0) {})
ENDLESS(polls_a_plain_flag_round_a_barrier, 2, 64, "never ends", while (data[0] == 0) __syncthreads())
ENDLESS(votes_for_ever, 1, 32, "never ends", while (__all_sync(kWholeWarp, data[0] == 0)) {})
ENDLESS(lock_is_never_freed, 2, 32, "deadlock", while (atomicCAS(data, 0, 1) != 0) {})
ENDLESS(step_stays_zero, 1, 1, "never ends", for (int step = data[0]; step < 64; step *= 2) data[1] += data[2])
ENDLESS(step_stays_zero_round_a_barrier, 1, 64, "never ends", for (int step = 32; step >= 0; step /= 2) { data[threadIdx.x] = step; __syncthreads(); })
// clang-format on

int main(int argc, char** argv) { return run_case(argc, argv); }
