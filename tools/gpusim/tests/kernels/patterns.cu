// In a large launch, most blocks are only held to the pattern of an earlier one. Nothing but the simulator's
// speed may show that. Here block kOdd, late in the launch, is the one that goes wrong.

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <random>
#include <vector>

#include "kernel_cases.h"

constexpr int kBlocks = 512, kThreads = 64, kAll = kBlocks * kThreads, kOdd = 400;

// Enough to pass the point where patterns come into use. It touches no memory.
__device__ __noinline__ int busy(int value) {
  for (int i = 0; i < 40; ++i) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  return value;
}
__device__ int block() { return static_cast<int>(blockIdx.x); }
// `usual` but for the odd block. No branch tells the two apart.
__device__ int odd(bool mended, int usual, int instead) {
  return usual + (instead - usual) * static_cast<int>(!mended & (blockIdx.x == kOdd));
}

KERNEL_MISTAKE(one_block_writes_anothers_part, kBlocks, kThreads, "race",
               "thread 0 of block 400, writes what thread 0 of block 300 writes") {
  data[odd(mended, block(), 300) * kThreads + t] = busy(t) + block();  // blamed
}

KERNEL_MISTAKE(one_block_writes_what_others_read, kBlocks, kThreads, "race",
               "thread 0 of block 400, writes what thread 5 of block 300 reads") {
  const int value = data[thread_index()];                                              // blamed
  data[odd(mended, kAll + block() * kThreads, 300 * kThreads + 5) + t] = busy(value);  // blamed
}

KERNEL_MISTAKE(one_block_reads_what_a_later_one_writes, kBlocks, kThreads, "race", "of block 400 reads") {
  const int value = data[odd(mended, block(), kBlocks + 450) * kThreads + t];  // blamed
  data[kAll + thread_index()] = busy(value);                                   // blamed
}

KERNEL_MISTAKE(reads_move_onto_the_blocks_own_writes, kBlocks, kThreads, "race") {
  const int value = data[odd(mended, 0, kAll + 1) + thread_index()];  // blamed
  data[kAll + thread_index()] = busy(value);                          // blamed
}

KERNEL_MISTAKE(reads_move_off_the_threads_own_writes, kBlocks, kThreads, "race") {
  const int value = data[odd(mended, 0, 1) + thread_index()];  // blamed
  data[thread_index()] = busy(value) + 1;                      // blamed
}

KERNEL_MISTAKE(one_block_skips_a_barrier, kBlocks, kThreads, "race", "shared memory") {
  __shared__ int part[kThreads];
  part[t] = busy(t);  // blamed
  if (odd(mended, 1, 0) != 0) __syncthreads();
  data[thread_index()] = part[t ^ 1];  // blamed
}

KERNEL_MISTAKE(one_block_syncs_too_few_lanes, kBlocks, kThreads, "race") {
  __shared__ int part[kThreads];
  part[t] = busy(t);  // blamed
  __syncwarp(odd(mended, -1, 0xFFFF << (t & 16)));
  data[thread_index()] = part[t ^ 16];  // blamed
}

KERNEL_MISTAKE(one_block_waits_at_two_barriers, kBlocks, kThreads, "barrier") {
  data[thread_index()] = busy(t);
  if (odd(mended, 0, t % 2) == 0) __syncthreads();  // blamed
  if (odd(mended, 0, t % 2) != 0) __syncthreads();  // blamed
}

KERNEL_MISTAKE(one_blocks_lanes_end_early, kBlocks, kThreads, "barrier", "has ended") {
  if (t >= odd(mended, kThreads, 50)) return;
  int sum = busy(t);
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(kWholeWarp, sum, step);  // blamed
  if (t % 32 == 0) data[thread_index()] = sum;
}

KERNEL_MISTAKE(one_block_reads_past_the_end, kBlocks, kThreads, "out-of-bounds", "thread 63 of block 400") {
  data[thread_index()] = busy(data[odd(mended, kAll, kData - kThreads + 1) + t]);  // blamed
}

KERNEL_MISTAKE(one_thread_reads_from_nowhere, kBlocks, kThreads, "out-of-bounds", "thread 9 of block 400") {
  data[thread_index()] = busy(data[kAll + t + (t == 9) * odd(mended, 0, 1) * (1LL << 44)]);  // blamed
}

KERNEL_MISTAKE(one_block_reads_unwritten_shared_memory, kBlocks, kThreads, "uninitialized") {
  __shared__ int part[2 * kThreads];
  part[t] = busy(t);
  __syncthreads();
  data[thread_index()] = part[odd(mended, 0, kThreads) + t];  // blamed
}

__global__ void copy_all(const int* in, int* out) { out[thread_index()] = busy(in[thread_index()]); }
constexpr int kLineOfCopy = __LINE__ - 1;

MISTAKE(one_word_has_no_value, "uninitialized", "thread 7 of block 400") {
  constexpr int kGap = kOdd * kThreads + 7;
  int* in = on_device(kAll);
  OK(cudaMemset(in, 0, (kGap + (mended ? 1 : 0)) * sizeof(int)));
  OK(cudaMemset(in + kGap + 1, 0, (kAll - kGap - 1) * sizeof(int)));
  blame(kLineOfCopy);
  copy_all<<<kBlocks, kThreads>>>(in, on_device(kAll));
}

// No two blocks read at the same distances. Each word is read by one thread.
__device__ int scattered() { return static_cast<int>(thread_index() * (2 * thread_index() + 1U) % kAll); }
static_assert((300 * kThreads + 5U) * (2 * (300 * kThreads + 5U) + 1) % kAll == 10039);

__global__ void look_up(int* table, int* out, int stray_read, int stray_write) {
  out[thread_index()] = busy(table[scattered() + (thread_index() == kOdd * kThreads + 7) * stray_read]);
  if (thread_index() == kOdd * kThreads && stray_write >= 0) table[stray_write] = 1;
}
constexpr int kLineOfLookUp = __LINE__ - 3;

MISTAKE(one_block_writes_what_another_looked_up, "race",
        "thread 0 of block 400, writes what thread 5 of block 300 reads") {
  blame(kLineOfLookUp), blame(kLineOfLookUp + 1);
  look_up<<<kBlocks, kThreads>>>(zeros_on_device(kAll + 1), on_device(kAll), 0, mended ? kAll : 10039);
}

MISTAKE(one_look_up_is_past_the_end, "out-of-bounds", "thread 7 of block 400") {
  blame(kLineOfLookUp);
  look_up<<<kBlocks, kThreads>>>(zeros_on_device(mended ? 2 * kAll : kAll), on_device(kAll), kAll, -1);
}

MISTAKE(one_look_up_finds_no_value, "uninitialized", "thread 7 of block 400") {
  int* table = on_device(2 * kAll);
  OK(cudaMemset(table, 0, (mended ? 2 * kAll : kAll) * sizeof(int)));
  blame(kLineOfLookUp);
  look_up<<<kBlocks, kThreads>>>(table, on_device(kAll), kAll, -1);
}

MISTAKE(footprints_of_look_ups_are_exact, "race") {
  constexpr int kStray = kAll + (kOdd * kThreads + 7U) * (2 * (kOdd * kThreads + 7U) + 1) % kAll;
  int* table = zeros_on_device(2 * kAll + 1);
  look_up<<<kBlocks, kThreads, 0, new_stream()>>>(table, on_device(kAll), kAll, -1);
  BLAME(cudaMemsetAsync(table + kStray + (mended ? 1 : 0), 0, sizeof(int), new_stream()));
}

__global__ void update_entry(int* table, int* out, int entry) {
  const bool is_odd = thread_index() == kOdd * kThreads;
  out[thread_index()] = busy(table[scattered() + is_odd * (entry - scattered())]);
  if (is_odd) table[entry] = 1;
}
constexpr int kLineOfUpdate = __LINE__ - 3;

MISTAKE(own_read_does_not_hide_a_look_up, "race", "of block 400, writes what thread 5 of block 300 reads") {
  constexpr int kLookedUp = (300 * kThreads + 5U) * (2 * (300 * kThreads + 5U) + 1) % kAll;
  blame(kLineOfUpdate), blame(kLineOfUpdate + 1);
  update_entry<<<kBlocks, kThreads>>>(zeros_on_device(kAll + 1), on_device(kAll), mended ? kAll : kLookedUp);
}

// Thread 5 of block 300 counts in bin 1000, and the first of block kOdd in `own`.
__global__ void count(int* bins, int* out, int own) {
  const bool is_odd = thread_index() == kOdd * kThreads;
  const int bin = max(scattered() % 1000, (thread_index() == 300 * kThreads + 5) * 1000 + is_odd * own);
  atomicAdd(&bins[bin], min(busy(thread_index() + 1), 1));
  if (is_odd) *out = bins[own];
}
constexpr int kLineOfCount = __LINE__ - 3;

MISTAKE(one_block_reads_what_another_counted, "race", "of block 400, reads what thread 5 of block 300") {
  blame(kLineOfCount), blame(kLineOfCount + 1);
  count<<<kBlocks, kThreads>>>(zeros_on_device(1002), on_device(1), mended ? 1001 : 1000);
}

CORRECT(failed_trials_leave_no_counts) {
  int* bins = zeros_on_device(1002);
  count<<<kBlocks, kThreads>>>(bins, on_device(1), 1001);
  std::vector<int> counts(1002);
  OK(cudaMemcpy(counts.data(), bins, counts.size() * sizeof(int), kDown));
  EXPECT(std::accumulate(counts.begin(), counts.end(), 0) == kAll && counts[1000] == 1);
}

__global__ void every_other(int* out) { out[2 * thread_index()] = busy(thread_index()); }

MISTAKE(footprints_are_exact, "race") {
  int* out = zeros_on_device(2 * kAll);
  every_other<<<kBlocks, kThreads, 0, new_stream()>>>(out);
  BLAME(cudaMemsetAsync(out + 2 * kOdd * kThreads + (mended ? 1 : 0), 0, sizeof(int), new_stream()));
}

// A block's length, its barriers and its shuffles all hang on its entry in `shapes`.
__global__ void sum_parts(const int* shapes, int* data, int* total) {
  __shared__ int part[kThreads];
  const int t = thread_index() % kThreads, shape = shapes[blockIdx.x];
  part[t] = t < kThreads - shape ? ++data[thread_index()] : 0;
  for (int half = kThreads / 2; half >= 32 >> shape; half /= 2) {
    __syncthreads();
    if (t < half) part[t] += part[t + half];
  }
  const int evens = __syncthreads_count(t % 2 == 0);
  int sum = t < 32 >> shape ? part[t] : 0;
  for (int step = 16; step > 0; step /= 2) sum += __shfl_xor_sync(kWholeWarp, sum, step);
  for (int turn = 0; turn < 70; ++turn) sum = __shfl_sync(kWholeWarp, sum + t, t + 1) - (t + 1) % 32;
  if (t == 0) atomicAdd(total, sum + evens);
}

CORRECT(failed_trials_leave_no_trace) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  std::vector<int> shapes(kBlocks);
  int expected = 0;
  for (int& shape : shapes) {
    shape = random() % 8 == 0 ? static_cast<int>(random() % 6) : 0;
    expected += (1 + 2) * (kThreads - shape) + kThreads;
  }
  int *on_card = on_device(kBlocks), *data = zeros_on_device(kAll), *total = zeros_on_device(1);
  OK(cudaMemcpy(on_card, shapes.data(), kBlocks * sizeof(int), kUp));
  for (int launch = 0; launch < 2; ++launch) sum_parts<<<kBlocks, kThreads>>>(on_card, data, total);
  EXPECT(fetch(total) == expected);
}

// Each block reads and then writes evenly spaced words, from places of its own.
struct Places {
  int read, write;
};
__global__ void read_then_write(const Places* places, int* data, int stride, bool waits) {
  const int value = data[places[blockIdx.x].read + threadIdx.x * stride];
  if (waits) __syncthreads();
  data[places[blockIdx.x].write + threadIdx.x * stride] = busy(value) % 2 + 2 * (thread_index() + 1);
}

bool has_race(const std::vector<Places>& places, int stride, bool waits) {
  std::map<int, int> writers;
  const auto word = [&](int i, int Places::* from) {
    return places[i / kThreads].*from + i % kThreads * stride;
  };
  for (int i = 0; i < kAll; ++i) {
    if (!writers.emplace(word(i, &Places::write), i).second) return true;
  }
  for (int i = 0; i < kAll; ++i) {
    const auto writer = writers.find(word(i, &Places::read));
    if (writer != writers.end() && writer->second != i &&
        !(waits && writer->second / kThreads == i / kThreads))
      return true;
  }
  return false;
}

CASE(random_launches_agree_with_brute_force) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::array<int, 2> verdicts{};
  for (int round = 0; round < 40; ++round) {
    const int stride = 1 + below(3), pitch = kThreads * stride + below(2) * below(70), all = kBlocks * pitch;
    const int apart = below(2) * all + below(2);
    const bool waits = below(2) == 0;
    std::vector<Places> places(kBlocks);
    for (int i = 0; i < kBlocks; ++i) places[i] = {i * pitch + apart, i * pitch};
    Places& moved = places[kBlocks / 2 + below(kBlocks / 2)];
    (below(2) == 0 ? moved.read : moved.write) += below(2) == 0 ? below(9) - 4 : below(all) - all / 2;
    const Outcome outcome = in_child([&] {
      auto* on_card = on_device<Places>(kBlocks);
      OK(cudaMemcpy(on_card, places.data(), kBlocks * sizeof(Places), kUp));
      read_then_write<<<kBlocks, kThreads>>>(on_card, zeros_on_device(3 * all), stride, waits);
    });
    const bool races = has_race(places, stride, waits);
    EXPECT(outcome.has("gpusim: race: ") == races && outcome.status == (races ? 1 : 0));
    EXPECT(!outcome.has("unknown line"));
    ++verdicts[races ? 1 : 0];
  }
  EXPECT(verdicts[0] >= 8 && verdicts[1] >= 8);
}

// Each thread reads or counts in the entry that it is given, and then one writes or reads another.
__global__ void use_table(const int* entries, int* table, int* out, bool counts, int one, int entry) {
  int* const own = &table[entries[thread_index()]];
  out[thread_index()] = busy(counts ? atomicAdd(own, 1) * 0 + thread_index() : *own + thread_index());
  if (thread_index() != one) return;
  counts ? out[one] = table[entry] : table[entry] = 1;
}

CASE(random_look_ups_agree_with_brute_force) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): a test must repeat
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::array<int, 2> verdicts{};
  for (int round = 0; round < 24; ++round) {
    std::vector<int> entries(kAll);
    for (int& entry : entries) entry = below(2 * kAll);
    const int one = below(kAll), entry = below(2) == 0 ? entries[one] : below(2 * kAll);
    const Outcome outcome = in_child([&] {
      int* on_card = on_device(kAll);
      OK(cudaMemcpy(on_card, entries.data(), kAll * sizeof(int), kUp));
      use_table<<<kBlocks, kThreads>>>(on_card, zeros_on_device(2 * kAll), on_device(kAll), round % 2 == 0,
                                       one, entry);
    });
    const bool races = std::ranges::count(entries, entry) > (entries[one] == entry ? 1 : 0);
    EXPECT(outcome.has("gpusim: race: ") == races && !outcome.has("unknown line"));
    ++verdicts[races ? 1 : 0];
  }
  EXPECT(verdicts[0] >= 5 && verdicts[1] >= 5);
}

__global__ void talk_late(int* out) {
  out[thread_index()] += busy(thread_index());
  if (thread_index() == kOdd * kThreads) printf("once ");
}
CASE(text_is_printed_once) {
  const Outcome outcome = in_child([] {
    talk_late<<<kBlocks, kThreads>>>(zeros_on_device(kAll));
    OK(cudaDeviceSynchronize());
  });
  EXPECT(outcome.printed == "once ");
}

// The first launch is too short for patterns, and the last is made of them.
__global__ void add_columns(const int* table, int* data, int* total) {
  data[threadIdx.x * 32 + blockIdx.x] += 1 + table[threadIdx.x * blockIdx.x];
  if (threadIdx.x % 4 == 0) atomicAdd(total, 1);
}
CORRECT(modelled_time_is_the_same) {
  int *table = zeros_on_device(32 * 512), *data = zeros_on_device(32 * 512), *total = zeros_on_device(1);
  fill<<<1, 1>>>(total, 0);
  const auto launch = [&] { add_columns<<<32, 512>>>(table, data, total); };
  launch();
  const double first = time_of(launch);
  for (int i = 0; i < 8; ++i) launch();
  EXPECT(fabs(time_of(launch) / first - 1) < 1e-4 && fetch(total) == 11 * 32 * 128);
}

int main(int argc, char** argv) { return run_case(argc, argv); }
