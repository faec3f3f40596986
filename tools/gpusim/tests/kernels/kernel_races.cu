// Races between the threads of one kernel, and right code that looks like one.

#include "kernel_cases.h"

KERNEL_MISTAKE(sum_without_atomics, 1, 64, "race",
               "thread 1 of block 0, reads what thread 0 of block 0 writes") {
  if (mended) atomicAdd(data, t);
  if (!mended) *data += t;  // blamed
}

KERNEL_MISTAKE(sum_by_each_blocks_first_thread, 4, 32, "race", "blocks run in any order") {
  if (t != 0) return;
  if (mended) atomicAdd(data, 1);
  if (!mended) *data += 1;  // blamed
}

KERNEL_MISTAKE(volatile_is_not_atomic, 4, 64, "race") {
  volatile int* total = data;
  if (mended) atomicAdd(data, 1);
  if (!mended) *total = *total + 1;  // blamed
}

KERNEL_MISTAKE(volatile_sum_by_each_block, 4, 1, "race") {
  volatile int* total = data;
  if (mended) atomicAdd(data, 1);
  if (!mended) *total = *total + 1;  // blamed
}

KERNEL_MISTAKE(largest_by_comparing, 2, 64, "race") {
  if (mended) atomicMax(data, t);
  if (!mended && t > *data) *data = t;  // blamed
}

KERNEL_MISTAKE(different_values_to_one_place, 1, 64, "race", "writes what") {
  data[mended ? t : 0] = t;  // blamed
}

KERNEL_MISTAKE(blocks_forget_their_offset, 2, 64, "race") {
  data[mended ? thread_index() : t] = thread_index();  // blamed
}

KERNEL_MISTAKE(read_of_an_earlier_threads_element, 1, 64, "race", "__syncthreads") {
  __shared__ int part[64];
  part[t] = t;  // blamed
  if (mended) __syncthreads();
  data[t] = part[t / 2];  // blamed
}

KERNEL_MISTAKE(read_of_a_later_threads_element, 1, 64, "race", "shared memory") {
  __shared__ int part[64];
  part[t] = t;  // blamed
  if (mended) __syncthreads();
  data[t] = part[63 - t];  // blamed
}

KERNEL_MISTAKE(tile_refilled_while_in_use, 2, 64, "race") {
  __shared__ int tile[64];
  int sum = 0;
  for (int round = 0; round < 3; ++round) {
    tile[t] = round + t;  // blamed
    __syncthreads();
    for (const int value : tile) sum += value;  // blamed
    if (mended) __syncthreads();
  }
  data[thread_index()] = sum;
}

KERNEL_MISTAKE(scan_in_place, 1, 128, "race") {
  __shared__ int sums[128];
  sums[t] = 1;
  for (int step = 1; step < 128; step *= 2) {
    __syncthreads();
    const int before = t >= step ? sums[t - step] : 0;  // blamed
    if (mended) __syncthreads();
    sums[t] += before;  // blamed
  }
}

KERNEL_MISTAKE(stencil_in_place_across_blocks, 4, 64, "race", "a later launch") {
  const int i = thread_index() + 1;
  const int sum = data[i - 1] + data[i + 1];  // blamed
  __syncthreads();
  data[mended ? i + 1000 : i] = sum + 1;  // blamed
}

KERNEL_MISTAKE(bins_cleared_while_counted, 1, 64, "race", "atomically updates") {
  __shared__ int bins[64];
  bins[t] = 0;  // blamed
  if (mended) __syncthreads();
  atomicAdd(&bins[t / 2], 1);  // blamed
}

KERNEL_MISTAKE(bins_read_while_counted, 1, 64, "race") {
  __shared__ int bins[64];
  bins[t] = 0;
  __syncthreads();
  atomicAdd(&bins[(t + 1) % 64], 1);  // blamed
  if (mended) __syncthreads();
  data[t] = bins[t];  // blamed
}

KERNEL_MISTAKE(total_cleared_by_the_kernel, 4, 64, "race") {
  if (!mended && thread_index() == 0) *data = 0;  // blamed
  __syncthreads();
  atomicAdd(data, 1);  // blamed
}

KERNEL_MISTAKE(largest_read_before_all_have_tried, 4, 64, "race") {
  atomicMax(data, thread_index());                // blamed
  if (!mended) data[1 + thread_index()] = *data;  // blamed
}

KERNEL_MISTAKE(place_read_apart_from_its_atomic, 1, 64, "race") {
  const int seen = mended ? 0 : *data;   // blamed
  const int drawn = atomicAdd(data, 1);  // blamed
  data[1 + (mended ? drawn : seen)] = 7;
}

KERNEL_MISTAKE(last_warp_in_lockstep, 1, 32, "race", "lockstep") {
  __shared__ int part[64];
  volatile int* last = part;
  part[t] = part[t + 32] = 1;
  __syncwarp();
  for (int half = 16; half > 0; half /= 2) {
    const int sum = last[t] + last[t + half];  // blamed
    if (mended) __syncwarp();
    last[t] = sum;  // blamed
    if (mended) __syncwarp();
  }
}

KERNEL_MISTAKE(lockstep_in_device_memory, 1, 32, "race", "lockstep") {
  volatile int* last = data;
  for (int half = 16; half > 0; half /= 2) {
    if (t < half) last[t] = last[t] + last[t + half] + 1;  // blamed
    if (mended) __syncwarp();
  }
}

KERNEL_MISTAKE(syncwarp_between_warps, 1, 64, "race") {
  __shared__ int part[64];
  part[t] = t;  // blamed
  mended ? __syncthreads() : __syncwarp();
  data[t] = part[t ^ 32];  // blamed
}

KERNEL_MISTAKE(syncwarp_of_the_other_half, 1, 32, "race") {
  __shared__ int part[32];
  part[t] = t;  // blamed
  __syncwarp(t < 16 ? 0xFFFF : 0xFFFF0000);
  data[t] = part[t ^ (mended ? 8 : 16)];  // blamed
}

KERNEL_MISTAKE(fence_for_a_barrier, 1, 64, "race") {
  data[t] = t;  // blamed
  mended ? __syncthreads() : __threadfence();
  data[64 + t] = data[t / 2];  // blamed
}

KERNEL_MISTAKE(ticket_without_a_fence, 8, 1, "race", "__threadfence") {
  data[2 + blockIdx.x] = 1;  // blamed
  if (mended) __threadfence();
  if (atomicAdd(data + 1, 1) != 7) return;
  for (int i = 0; i < 8; ++i) *data += data[2 + i];  // blamed
}

KERNEL_MISTAKE(lock_without_a_fence, 4, 1, "race", "__threadfence") {
  while (atomicCAS(data + 1, 0, 1) != 0) {
  }
  *data += 1;  // blamed
  if (mended) __threadfence();
  atomicExch(data + 1, 0);
}

KERNEL_MISTAKE(update_after_unlocking, 4, 1, "race") {
  while (atomicCAS(data + 1, 0, 1) != 0) {
  }
  if (mended) *data += 1;
  __threadfence();
  atomicExch(data + 1, 0);
  if (!mended) *data += 1;  // blamed
}

KERNEL_MISTAKE(a_lock_each_for_one_value, 4, 1, "race") {
  int* lock = data + 1 + (mended ? 0 : blockIdx.x);
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *data += 1;  // blamed
  __threadfence();
  atomicExch(lock, 0);
}

KERNEL_MISTAKE(two_locks_for_one_value, 8, 1, "race") {
  int* lock = data + 1 + (mended ? 0 : blockIdx.x % 2);
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  *data += 1;  // blamed
  __threadfence();
  atomicExch(lock, 0);
}

__device__ void lock(int* flag) {
  while (atomicCAS(flag, 0, 1) != 0) {
  }
}
__device__ void unlock(int* flag) {
  __threadfence();
  atomicExch(flag, 0);
}

// Block 2 learns of all that block 1 did, which is after block 0 here and need not be on a card.
KERNEL_MISTAKE(lock_that_guards_something_else, 3, 1, "race") {
  int* flag = data + (mended || blockIdx.x == 0 ? 1 : 2);
  lock(flag);
  data[blockIdx.x == 1 ? 9 : 0] += 1;  // blamed
  unlock(flag);
}

KERNEL_CORRECT(transfers_under_two_locks, 16, 32, 0) {
  const int from = thread_index() % 8, to = (from + 3) % 8;
  lock(data + 8 + min(from, to));
  lock(data + 8 + max(from, to));
  --data[from];
  ++data[to];
  unlock(data + 8 + from);
  unlock(data + 8 + to);
}

KERNEL_CORRECT(news_passed_from_flag_to_flag, 64, 1, 63) {
  data[100 + blockIdx.x] = 1;
  while (blockIdx.x > 0 && atomicAdd(data + blockIdx.x, 0) == 0) {
  }
  for (unsigned i = 0; blockIdx.x == 63 && i < 63; ++i) *data += data[100 + i];
  __threadfence();
  atomicExch(data + blockIdx.x + 1, 1);
}

KERNEL_MISTAKE(volatile_in_place_of_a_barrier, 1, 64, "race") {
  volatile int* factor = data + 100;
  if (t == 0) *factor = 42;  // blamed
  if (mended) __syncthreads();
  data[t] = *factor;  // blamed
}

KERNEL_MISTAKE(flag_read_once_without_waiting, 2, 1, "race") {
  volatile int* flag = data + 1;
  if (blockIdx.x == 0) *flag = 42;  // blamed
  while (mended && *flag == 0) {
  }
  if (blockIdx.x == 1) *data = *flag;  // blamed
}

KERNEL_CORRECT(each_thread_looks_once_at_a_search_flag, 4, 64, 1) {
  volatile int* found = data;
  if (*found == 0 && thread_index() == 64) *found = 1;
}

KERNEL_MISTAKE(block_atomic_across_blocks, 2, 32, "race", "_block") {
  if (mended) atomicAdd(data, 1);
  if (!mended) atomicAdd_block(data, 1);  // blamed
}

KERNEL_MISTAKE(byte_within_anothers_word, 1, 2, "race") {
  if (t == 0) *data = 1;                                          // blamed
  if (t == 1) reinterpret_cast<char*>(data)[mended ? 4 : 2] = 1;  // blamed
}

KERNEL_MISTAKE(bit_fields_of_one_word, 1, 32, "race") {
  if (mended) atomicOr(data, 1 << t);
  if (!mended) *data |= 1 << t;  // blamed
}

// The shadow of the first element has long been packed away by then.
KERNEL_MISTAKE(first_and_last_block, 256, 256, "race", "of block 255") {
  data[thread_index()] = 1;                                        // blamed
  if (!mended && thread_index() == kData - 1) atomicAdd(data, 1);  // blamed
}

__device__ int sink_on_device[kData];

// Reads that jump about are remembered a little late.
KERNEL_MISTAKE(write_after_scattered_reads, 128, 256, "race") {
  const unsigned i = thread_index(), place = i * 40503 % kData;
  sink_on_device[i] = data[place];                                             // blamed
  if (i == 128 * 256 - 1) data[mended ? place : (i - 1) * 40503 % kData] = 1;  // blamed
}

KERNEL_MISTAKE(a_struct_read_while_written, 1, 2, "race") {
  auto* fours = reinterpret_cast<int4*>(data);
  if (t == 0) data[mended ? 8 : 2] = 5;  // blamed
  if (t == 1) fours[1] = fours[0];       // blamed
}

KERNEL_CORRECT(all_store_one_value, 4, 64, 7) { *data = 7; }

KERNEL_CORRECT(all_store_one_value_and_read_it, 1, 64, 64 * 5) {
  __shared__ int factor;
  factor = 5;
  __syncwarp();
  atomicAdd(data, factor);
}

KERNEL_CORRECT(some_raise_a_flag, 2, 64, 2) {
  __shared__ bool found;
  if (t == 0) found = false;
  __syncthreads();
  if (t % 7 == 3) found = true;
  __syncthreads();
  if (t == 63 && found) atomicAdd(data, 1);
}

KERNEL_CORRECT(neighbouring_bytes, 2, 64, 0x03020100) {
  reinterpret_cast<unsigned char*>(data)[thread_index()] += static_cast<unsigned char>(t);
}

KERNEL_CORRECT(threads_end_before_a_barrier, 1, 128, 39) {
  __shared__ int part[40];
  if (t >= 40) return;
  part[t] = t;
  __syncthreads();
  data[t] = part[39 - t];
}

KERNEL_CORRECT(writer_ends_before_the_barrier, 1, 64, 9) {
  __shared__ int value;
  if (t == 63) {
    value = 9;
    return;
  }
  __syncthreads();
  data[t] = value;
}

KERNEL_CORRECT(last_block_adds_up, 24, 64, 24 * 64) {
  __shared__ int sum;
  __shared__ bool is_last;
  auto* tickets = reinterpret_cast<unsigned*>(data + 1);
  if (t == 0) sum = 0;
  __syncthreads();
  atomicAdd(&sum, 1);
  __syncthreads();
  if (t == 0) {
    data[2 + blockIdx.x] = sum;
    __threadfence();
    is_last = atomicInc(tickets, gridDim.x) == gridDim.x - 1;
  }
  __syncthreads();
  if (is_last && t < 24) atomicAdd(data, data[2 + t]);
  if (is_last && t == 0) *tickets = 0;
}

KERNEL_CORRECT(whole_block_publishes, 8, 64, 8 * 64) {
  __shared__ int ticket;
  data[2 + thread_index()] = 1;
  __threadfence();
  __syncthreads();
  if (t == 0) ticket = atomicAdd(data + 1, 1);
  __syncthreads();
  for (int i = t; ticket == 7 && i < 8 * 64; i += 64) atomicAdd(data, data[2 + i]);
}

KERNEL_CORRECT(every_thread_takes_a_lock, 4, 64, 256) {
  while (atomicCAS(data + 1, 0, 1) != 0) {
  }
  __threadfence();
  *data += 1;
  __threadfence();
  atomicExch(data + 1, 0);
}

KERNEL_CORRECT(a_lock_for_each_bin, 4, 64, 32) {
  int* lock = data + 8 + t % 8;
  for (bool done = false; !done;) {
    if (atomicExch(lock, 1) != 0) continue;
    data[t % 8] += 1;
    __threadfence();
    atomicExch(lock, 0);
    done = true;
  }
}

KERNEL_CORRECT(lock_held_by_a_whole_block, 6, 32, 6) {
  while (t == 0 && atomicCAS(data + 32, 0, 1) != 0) {
  }
  __syncthreads();
  data[t] += 1;
  __syncthreads();
  if (t != 0) return;
  __threadfence();
  atomicExch(data + 32, 0);
}

KERNEL_CORRECT(lock_in_shared_memory, 2, 64, 128) {
  __shared__ int lock, count;
  if (t == 0) lock = count = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  ++count;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  if (t == 0) atomicAdd(data, count);
}

KERNEL_CORRECT(compare_and_swap_loop, 4, 64, 3 * 256) {
  int seen = *data, assumed = 0;
  do {
    assumed = seen;
    seen = atomicCAS(data, assumed, assumed + 3);
  } while (seen != assumed);
}

KERNEL_CORRECT(look_before_an_atomic, 4, 64, 255) {
  if (thread_index() > *data) atomicMax(data, thread_index());
}

KERNEL_CORRECT(sum_handed_from_block_to_block, 16, 32, 16) {
  volatile int* turn = data + 1;
  if (t != 0) return;
  const int mine = 15 - static_cast<int>(blockIdx.x);
  while (*turn != mine) {
  }
  __threadfence();
  *data += 1;
  __threadfence();
  *turn = mine + 1;
}

KERNEL_CORRECT(barrier_made_of_a_counter, 8, 64, 7 * 64) {
  data[1024 + thread_index()] = thread_index();
  __syncthreads();
  if (t == 0) {
    __threadfence();
    atomicAdd(data + 1000, 1);
    while (atomicAdd(data + 1000, 0) < 8) {
    }
  }
  __syncthreads();
  data[thread_index()] = data[1024 + (7 - blockIdx.x) * 64 + t];
}

KERNEL_CORRECT(search_stops_at_a_volatile_flag, 4, 64, 1) {
  volatile int* found = data;
  for (int i = thread_index(); i < 5000 && *found == 0; i += 256) {
    if (i == 3000) *found = 1;
  }
}

KERNEL_CORRECT(places_drawn_from_a_counter, 4, 64, 128) {
  if (t % 2 == 0) data[1 + atomicAdd(data, 1)] = t;
}

int main(int argc, char** argv) { return run_case(argc, argv); }
