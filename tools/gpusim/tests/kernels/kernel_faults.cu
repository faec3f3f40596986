// What would crash a thread on the CPU, or give another result there than on a card.

#include "kernel_cases.h"

KERNEL_MISTAKE(division_by_zero, 2, 64, "crash", "thread 5 of block 0") {
  data[thread_index()] = 100 / (t - (mended ? 99 : 5) + data[kData - 1]);  // blamed
}

KERNEL_MISTAKE(local_array_overrun, 1, 4, "out-of-bounds", "index 8") {
  int local[8];
  for (int i = 0; i < (mended ? 8 : 400); ++i) local[i] = data[i];  // blamed
  data[1000 + t] = local[data[999]];
}

KERNEL_MISTAKE(row_overrun_in_shared_memory, 1, 16, "out-of-bounds", "index 16") {
  __shared__ int tile[16][16];
  tile[0][t + (mended ? 0 : 1)] = t;  // blamed
}

constexpr int kLineOfDepth = __LINE__ + 2;
// NOLINTNEXTLINE(misc-no-recursion)
__device__ int depth_of(const int* in, int n) { return n == 0 ? 0 : depth_of(in, n - 1) / 2 + in[n % 8]; }
__global__ void recurse(int* data, int depth) { data[8] = depth_of(data, depth); }
MISTAKE(recursion_too_deep, "crash", "runs out of stack") {
  blame(kLineOfDepth);
  recurse<<<1, 1>>>(zeros_on_device(9), mended ? 10 : 1 << 30);
  EXPECT(cudaDeviceSynchronize() == (mended ? cudaSuccess : cudaErrorIllegalAddress));
}

KERNEL_MISTAKE(null_function_pointer, 1, 1, "crash") {
  int (*const volatile function)(const int*, int) = mended ? depth_of : nullptr;
  // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage)
  *data = function(data, 0);  // blamed
}

KERNEL_MISTAKE(float4_copied_at_eight_bytes, 1, 1, "out-of-bounds", "multiple of 16") {
  reinterpret_cast<float4*>(data)[9] = ((const float4*)&data[mended ? 4 : 2])[1];  // blamed
}

KERNEL_MISTAKE(float4_read_at_four_bytes, 1, 1, "out-of-bounds", "misaligned") {
  const float4 four = *reinterpret_cast<float4*>(data + (mended ? 4 : 1));  // blamed
  *data = static_cast<int>(four.x + four.y + four.z + four.w);
}

// With clang++ the cast is named, and with g++ the copy.
__global__ void copy_four(float4* fours) { fours[1] = fours[0]; }
CASE(misaligned_float4_argument) {
  const Outcome outcome = in_child([] { copy_four<<<1, 1>>>((float4*)(zeros_on_device(16) + 2)); });
  EXPECT(outcome.status == 1 && outcome.has("multiple of 16 bytes at the misaligned byte "));
}

// NOLINTBEGIN(clang-analyzer-core.*): these use unset variables on purpose
KERNEL_MISTAKE(sum_without_a_first_value, 2, 64, "uninitialized", "without a value") {
  float sum, weight = 2;  // blamed
  if (mended) sum = 0;
  for (int i = 0; i < 4; ++i) sum += weight * static_cast<float>(data[1000 + t + i]);
  reinterpret_cast<float*>(data)[thread_index()] = sum;
}

KERNEL_MISTAKE(flag_that_only_some_threads_set, 1, 64, "uninitialized") {
  bool found;  // blamed
  if (mended || data[1000 + t] != 0) found = data[2000] != 0;
  data[t] = found ? 7 : 9;
}

template <class Real>
__device__ Real total_of(const int* data, bool mended) {
  Real total;
  if (mended) total = 0;
  for (int i = 0; i < 4; ++i) total += data[i];
  return total;
}
constexpr int kLineOfTotal = __LINE__ - 5;
__global__ void total_of_a_template(int* data, bool mended) { data[9] = total_of<double>(data, mended) > 1; }
MISTAKE(sum_of_a_templates_type, "uninitialized", "without a value") {
  blame(kLineOfTotal);
  total_of_a_template<<<1, 1>>>(zeros_on_device(10), mended);
}

KERNEL_MISTAKE(counts_without_first_values, 2, 64, "uninitialized", "without a value") {
  int counts[2][8];  // blamed
  for (int i = 0; mended && i < 16; ++i) counts[i / 8][i % 8] = 0;
  for (int i = 0; i < 4; ++i) ++counts[i % 2][data[1000 + t + i]];
  data[thread_index()] = counts[t % 2][0];
}

KERNEL_MISTAKE(array_that_is_filled_in_part, 1, 32, "uninitialized", "without a value") {
  float window[40], sum = 0;  // blamed
  const int filled = 30 + data[1000];
  for (int i = 0; i < filled; ++i) window[i] = static_cast<float>(t + i);
  for (int i = 0; i < filled + (mended ? 0 : 1); ++i) sum += window[i];
  reinterpret_cast<float*>(data)[t] = sum;
}

KERNEL_MISTAKE(loop_counter_without_a_first_value, 1, 32, "uninitialized", "without a value") {
  for (int k, end = 4; mended ? end-- > 0 : k++ < end;) data[t] += 1;  // blamed
}

KERNEL_MISTAKE(variable_after_a_label, 1, 1, "uninitialized", "without a value") {
  switch (data[1]) {
    default:
      int count;  // blamed
      if (mended) count = 0;
      data[0] = count + 1;
  }
}

KERNEL_MISTAKE(force_without_a_first_value, 1, 32, "uninitialized", "without a value") {
  float3 force;  // blamed
  if (mended) force = {};
  for (int i = 0; i < 4; ++i) force.x += static_cast<float>(data[1000 + i] + i);
  reinterpret_cast<float3*>(data)[t] = force;
}

KERNEL_CORRECT(struct_with_a_spare_field, 1, 1, 4) {
  int4 point;
  point.x = point.y = point.z = 4;
  *reinterpret_cast<int4*>(data) = point;
}

KERNEL_CORRECT(only_the_first_lane_sets_what_all_take, 1, 32, 5) {
  struct Pair {
    int first, second;
  } pair{2, 3};
  int start, i;
  if (t == 0) start = atomicAdd(data + 100, 32);
  start = __shfl_sync(kWholeWarp, start, 0);
  for (i = 0; i < 1; ++i) data[start + t] = pair.first + pair.second;
}
// NOLINTEND(clang-analyzer-core.*)

#ifndef __clang__  // which does not follow a pointer to its array
__device__ int sum_through(const int* values, int last) {
  int sum = 0;
  for (int i = 0; i <= last; ++i) sum += values[i];
  return sum;
}
constexpr int kLineOfSum = __LINE__ - 3;
__global__ void sum_of_a_local_array(int* data, int last) {
  const int values[4] = {data[1], 2, 3, 4};
  data[0] = sum_through(values, last);
}
MISTAKE(local_array_left_by_a_pointer, "out-of-bounds", "local array") {
  blame(kLineOfSum);
  sum_of_a_local_array<<<1, 1>>>(zeros_on_device(2), mended ? 3 : 4);
}
#endif

KERNEL_MISTAKE(bad_index_beside_an_unused_address, 1, 1, "out-of-bounds", "the index 5") {
  int rows[2][4] = {};
  const int *far = &rows[data[1] + 7][data[1] + 9], value = rows[0][data[1] + (mended ? 3 : 5)];  // blamed
  data[0] = data[2] == 0 ? value : *far;
}

KERNEL_MISTAKE(double_after_an_odd_count_of_ints, 1, 1, "out-of-bounds", "multiple of 8") {
  *reinterpret_cast<double*>(data + (mended ? 4 : 3)) = 1;  // blamed
}

__constant__ int coefficients[4];
KERNEL_MISTAKE(write_to_constant_memory, 1, 1, "out-of-bounds", "read-only") {
  int* volatile to = mended ? data : coefficients;
  *to = 1;  // blamed
}

__global__ void set_one(int* to) { *to = 1; }
MISTAKE(write_to_read_only_memory, "out-of-bounds", "read-only") {
  static int registered[kCount];
  OK(cudaHostRegister(registered, kBytes, mended ? cudaHostRegisterMapped : cudaHostRegisterReadOnly));
  BLAME(set_one<<<1, 1>>>(registered));
  EXPECT((cudaDeviceSynchronize() == cudaSuccess) == mended);
}

__global__ void add_one(int* to) { atomicAdd(to, 1); }
MISTAKE(only_one_byte_cleared, "uninitialized", "only the first bytes") {
  int* total = on_device(1);
  OK(cudaMemset(total, 0, mended ? sizeof(int) : 1));
  BLAME(add_one<<<1, 1>>>(total));
}

KERNEL_MISTAKE(shared_value_of_the_block_before, 2, 1, "uninitialized", "in each block") {
  __shared__ int count;
  if (mended || blockIdx.x == 0) count = 0;
  __syncthreads();
  data[blockIdx.x] = count;  // blamed
}

KERNEL_MISTAKE(shift_by_the_whole_width, 1, 32, "unsupported", "by 32 bits") {
  data[t] = static_cast<int>(mended ? (1ULL << (t + 1)) - 1 : (1U << (t + 1)) - 1);  // blamed
}

KERNEL_MISTAKE(atomic_on_a_local, 1, 1, "out-of-bounds", "local variable") {
  int count = 0;
  atomicAdd(mended ? data : &count, 1);  // blamed
}

KERNEL_MISTAKE(largest_of_a_tile_with_empty_places, 1, 64, "uninitialized") {
  __shared__ float tile[64];
  if (t < 63 || mended) tile[t] = 1;
  __syncthreads();
  float largest = 0;
  for (const float value : tile) largest = fmaxf(largest, value);  // blamed
  data[t] = largest > 1 ? 1 : 0;
}

KERNEL_MISTAKE(loop_up_to_an_unwritten_count, 8, 256, "uninitialized") {
  __shared__ int count;
  if (mended) count = 1;
  __syncthreads();
  for (int i = 0; i < count; ++i) data[thread_index()] += i;  // blamed
}

KERNEL_CORRECT(empty_places_of_a_tile_are_dropped, 3, 64, 8) {
  __shared__ int tile[64];
  const bool inside = thread_index() < 150;
  if (inside) tile[t] = 1;
  int sum = 0;
  for (int i = 0; i < 8; ++i) {
    __syncthreads();
    sum += tile[t];
  }
  if (inside) data[thread_index()] = sum;
}

KERNEL_CORRECT(address_beyond_an_array_is_not_used, 1, 64, 1) {
  __shared__ int part[64];
  part[t] = 1;
  const int* pair = &part[t * 2];
  __syncthreads();
  if (t < 32) data[t] = *pair;
}

KERNEL_CORRECT(large_local_array_and_a_barrier, 1, 4, 49'999) {
  int local[50'000];
  for (int i = 0; i < 50'000; ++i) local[i] = i + data[100];
  __syncthreads();
  data[t] = local[49'999 - data[101]];
}

KERNEL_CORRECT(pointer_past_an_arrays_end, 1, 1, 6) {
  const int local[3] = {1, 2, 3};
  for (const int* at = local; at != &local[3]; ++at) *data += *at;
}

int main(int argc, char** argv) { return run_case(argc, argv); }
