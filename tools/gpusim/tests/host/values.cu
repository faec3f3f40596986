// Values that are not what the program thinks: a memset of elements, and bytes that nothing wrote.

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <numeric>
#include <vector>

#include "../mistakes.h"

MISTAKE(memset_of_a_float, "wrong-value", "floating-point value 1.5") {
  BLAME(OK(cudaMemset(on_device(kCount), mended ? 0.0F : 1.5F, kBytes)));
}
MISTAKE(memset_of_a_large_int, "wrong-value", "1000") {
  BLAME(OK(cudaMemsetAsync(on_device(kCount), mended ? 255 : 1000, kBytes)));
}
CORRECT(memsets_of_bytes) {
  for (const int value : {-128, -1, 1, 0x3F3F3F3F, 0x7F7F7F7F})
    OK(cudaMemset(on_device(1), value, sizeof(int)));
}
MISTAKE(memset_of_one_byte_of_four, "uninitialized", "only the first bytes") {
  float *total = on_device<float>(1), result = 0;
  OK(cudaMemset(total, 0, mended ? sizeof(float) : 1));
  BLAME(cudaMemcpy(&result, total, sizeof result, kDown));
  BLAME(sink = result > 0);
}

MISTAKE(download_into_too_little, "out-of-bounds", "host object that has 1,024") {
  auto* result = static_cast<int*>(std::malloc(kCount));
  BLAME(cudaMemcpy(result, zeros_on_device(kCount), mended ? kCount : kBytes, kDown));
  sink = result[0];
  std::free(result);
}
MISTAKE(upload_of_the_vector_itself, "out-of-bounds", "data()") {
  const std::vector<int> input(kCount);
  if (mended) return OK(cudaMemcpy(on_device(kCount), input.data(), kBytes, kUp));
  BLAME(cudaMemcpy(on_device(kCount), &input, kBytes, kUp));
}
// The compiler cannot tell how much it holds.
[[gnu::noinline]] std::vector<int> vector_of(size_t count) { return std::vector<int>(count + sink); }

MISTAKE(download_into_a_short_vector, "out-of-bounds", "host object that has 2,048") {
  BLAME(cudaMemcpy(vector_of(mended ? kCount : kCount / 2).data(), zeros_on_device(kCount), kBytes, kDown));
}
MISTAKE(host_array_given_the_devices_pitch, "out-of-bounds", "its own pitch") {
  char* image = nullptr;
  size_t pitch = 0;
  OK(cudaMallocPitch(&image, &pitch, 400, 10));
  BLAME(cudaMemcpy2D(image, pitch, vector_of(1000).data(), mended ? 400 : pitch, 400, 10, kUp));
}
CORRECT(block_that_a_library_has_enlarged) {
  const auto unseen_realloc = reinterpret_cast<void* (*)(void*, size_t)>(dlsym(RTLD_NEXT, "realloc"));
  const int* device = zeros_on_device(8 * kCount);
  void* block = std::malloc(4 * kBytes);
  for (const size_t bytes : {4 * kBytes + 8, 8 * kBytes}) {
    block = unseen_realloc(block, bytes);
    OK(cudaMemcpy(block, device, bytes, kDown));
  }
  std::free(block);
}
CORRECT(memory_freed_while_registered_is_not_taken_for_later_allocations) {
  constexpr size_t kLarge = 64 << 20;
  on_device(1);
  void* owned = mmap(nullptr, kLarge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  OK(cudaHostRegister(owned, kLarge, 0));
  EXPECT(munmap(owned, kLarge) == 0);
  for (int i = 0; i < 8; ++i) OK(cudaFree(on_device(kLarge / 16)));
  OK(cudaHostUnregister(owned));
}

MISTAKE(copy_to_what_was_never_allocated, "wrong-direction", "from cudaMalloc") {
  BLAME(cudaMemcpy(mended ? on_device(kCount) : vector_of(kCount).data(), pinned(kCount), kBytes, kUp));
}

MISTAKE(device_string_printed, "host-access", "printing at") {
  char *device = on_device<char>(6), host[] = "hello";
  OK(cudaMemcpy(device, host, sizeof host, kUp));
  BLAME(std::printf("%d %f %Lf %s!\n", 1, 2.0, 3.0L, mended ? host : device));
}
MISTAKE(unwritten_string_printed, "uninitialized") {
  char *device = mended ? zeros_on_device<char>(16) : on_device<char>(16), host[16];
  OK(cudaMemcpy(host, device, sizeof host, kDown));
  host[10] = 0;
  BLAME(std::printf("%s!\n", host));
}
const char* string_being_written(bool waited_for) {
  char* text = pinned<char>(8);
  BLAME(fill<<<1, 7>>>(text, 'a'));
  if (waited_for) OK(cudaDeviceSynchronize());
  return text;
}
MISTAKE(string_put_too_early, "race") { BLAME(sink = std::puts(string_being_written(mended))); }
MISTAKE(string_streamed_too_early, "race") { BLAME(std::cout << string_being_written(mended) << '\n'); }
CORRECT(strings_of_which_nothing_is_read) {
  const char* device = on_device<char>(1);
  std::printf("%p %.*s\n", static_cast<const void*>(device), 0, device);
}

MISTAKE(allocation_into_a_struct_on_the_device, "host-access") {
  int* own = nullptr;
  BLAME(cudaMalloc(mended ? &own : on_device<int*>(1), kBytes));
}

// Its last 24 elements have no value, unless `whole`.
std::vector<int> downloaded(bool whole) {
  std::vector<int> result(kCount);
  int* device = on_device(kCount);
  fill<<<1, whole ? kCount : 1000>>>(device, 1);
  BLAME(cudaMemcpy(result.data(), device, kBytes, kDown));
  return result;
}

MISTAKE(unwritten_element_compared, "uninitialized") {
  const std::vector<int> result = downloaded(mended);
  for (int i = 0; i < kCount; ++i) BLAME(sink = sink + (result[i] != 1));
}
MISTAKE(unwritten_elements_summed, "uninitialized") {
  const std::vector<int> result = downloaded(mended);
  BLAME(sink = std::accumulate(result.begin(), result.end(), 0));
}
MISTAKE(unwritten_element_printed, "uninitialized") {
  const std::vector<int> result = downloaded(mended);
  BLAME(std::printf("%d\n", result.back()));
}
MISTAKE(unwritten_bytes_saved, "uninitialized", "fwrite") {
  BLAME(std::fwrite(downloaded(mended).data(), 1, kBytes, std::tmpfile()));
}
MISTAKE(copy_of_unwritten_bytes_used, "uninitialized") {
  const std::vector<int> result = downloaded(mended);
  std::vector<int> copy(kCount);
  std::ranges::copy(result, copy.begin());
  BLAME(sink = copy.back() > 0);
}
MISTAKE(pitched_memory_copied_flat, "uninitialized", "cudaMemcpy2D") {
  char* image = nullptr;
  size_t pitch = 0;
  std::vector<char> flat(3000);
  OK(cudaMallocPitch(&image, &pitch, 300, 10));
  OK(cudaMemset2D(image, pitch, 7, 300, 10));
  BLAME(cudaMemcpy2D(flat.data(), 300, image, mended ? pitch : 300, 300, 10, kDown));
  BLAME(sink = static_cast<int>(std::ranges::count(flat, 7)));
}

CORRECT(unwritten_bytes_only_moved) {
  const std::vector<int> result = downloaded(false);
  std::vector<int> copy = result, by_hand(kCount);
  for (int i = 0; i < kCount; ++i) by_hand[i] = result[i];
  OK(cudaMemcpy(on_device(kCount), copy.data(), kBytes, kUp));
  EXPECT(std::accumulate(by_hand.begin(), by_hand.begin() + 1000, 0) == 1000);
}
[[gnu::noinline]] int from_local_copy(const int* values, int i) {
  int local[kCount];
  for (int k = 0; k < kCount; ++k) local[k] = values[k];
  return local[i];
}
CORRECT(unwritten_bytes_copied_to_a_local_array) {
  EXPECT(from_local_copy(downloaded(false).data(), sink + 999) == 1);
}
#ifndef __clang__  // it has no hook for the read
MISTAKE(local_copy_of_unwritten_bytes_used, "uninitialized") {
  const std::vector<int> result = downloaded(false);
  int local[kCount];
  for (int i = 0; i < kCount; ++i) local[i] = result[i];
  BLAME(sink = local[sink + (mended ? 999 : 1000)] > 0);
}
#endif
CORRECT(unwritten_bytes_overwritten) {
  std::vector<int> result = downloaded(false);
  std::fill(result.begin() + 1000, result.end(), -1);
  EXPECT(std::accumulate(result.begin(), result.end(), 0) == 1000 - 24);
}

struct Padded {
  char tag;
  double value;
};
__global__ void fill_fields(Padded* out) {
  out[threadIdx.x].tag = 'a', out[threadIdx.x].value = -1.0 * threadIdx.x;
}

CORRECT(structs_with_padding_sorted) {
  std::vector<Padded> result(64);
  Padded* device = on_device<Padded>(64);
  fill_fields<<<1, 64>>>(device);
  OK(cudaMemcpy(result.data(), device, 64 * sizeof(Padded), kDown));
  std::ranges::sort(result, {}, &Padded::value);
  EXPECT(result[0].value == -63 && result[0].tag == 'a');
}

int* managed_ints(size_t count) {
  int* numbers = nullptr;
  OK(cudaMallocManaged(&numbers, count * sizeof(int)));
  return numbers;
}
__global__ void count_threads(int* total) { atomicAdd(total, 1); }

MISTAKE(managed_total_never_cleared, "uninitialized", "managed memory") {
  int* totals = managed_ints(3);
  totals[0] = totals[2] = 0;
  if (mended) totals[1] = 0;
  BLAME(count_threads<<<1, 4>>>(totals + 1));
  OK(cudaDeviceSynchronize());
}
MISTAKE(managed_tail_never_written, "uninitialized", "cudaMallocManaged does not clear") {
  int* numbers = managed_ints(1 << 20);
  fill<<<1, mended ? kCount : 1000>>>(numbers, -1);
  OK(cudaDeviceSynchronize());
  BLAME(sink = std::accumulate(numbers, numbers + kCount, 0));
}
CORRECT(managed_memory_written_unseen_and_partly_copied) {
  int* numbers = managed_ints(kCount);
  numbers[0] = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the hooks do not see its store
  EXPECT(std::sscanf("-1", "%d", numbers + 1) == 1);
  std::vector<int> copy(numbers, numbers + kCount);
  count_threads<<<1, 4>>>(numbers + 1);
  OK(cudaDeviceSynchronize());
  EXPECT(copy[1] == -1 && numbers[1] == 3);
}

CORRECT(large_allocation_takes_memory_only_where_touched) {
  constexpr size_t kInts = 64 << 20;
  int* numbers = on_device(kInts);
  fill<<<1, 1>>>(numbers + kInts / 2, 7);
  std::array<int, 2> pair{};
  OK(cudaMemcpy(pair.data(), numbers + kInts / 2, sizeof pair, kDown));
  EXPECT(pair[0] == 7);
  std::vector<unsigned char> resident(kInts * sizeof(int) / getpagesize());
  EXPECT(mincore(numbers, kInts * sizeof(int), resident.data()) == 0);
  EXPECT(std::ranges::count(resident, 1) < std::ssize(resident) / 16);
}
MISTAKE(untouched_part_of_a_large_allocation_used, "uninitialized") {
  constexpr size_t kInts = 4 << 20;
  int *numbers = on_device(kInts), last = 0;
  OK(cudaMemset(numbers, 0, (mended ? kInts : kInts - 1) * sizeof(int)));
  BLAME(cudaMemcpy(&last, numbers + kInts - 1, sizeof last, kDown));
  BLAME(sink = last > 0);
}

CORRECT(rand_gives_the_c_librarys_numbers) {
  const auto own_rand = reinterpret_cast<int (*)()>(dlsym(RTLD_NEXT, "rand"));
  const auto own_srand = reinterpret_cast<void (*)(unsigned)>(dlsym(RTLD_NEXT, "srand"));
  for (unsigned seed = 0; seed < 3; ++seed) {
    for (int i = 0; i < 100; ++i) EXPECT(std::rand() == own_rand());
    std::srand(seed), own_srand(seed);
  }
}

int main(int argc, char** argv) { return run_case(argc, argv); }
