#include "time/host_work.h"

#include <array>
#include <cstdlib>
#include <utility>

#include "gpusim/api.h"
#include "kernel/grid.h"
#include "report.h"
#include "threads/turns.h"

extern "C" void* __libc_stack_end;  // NOLINT(bugprone-reserved-identifier): the C library's name

namespace gpusim {
namespace {

constexpr Address kCachePage = 4096;
constexpr int kAccessesInSample = 31;      // a prime, so that each access of a loop has its turn
constexpr size_t kSampledBytes = 32 * 64;  // if that one misses, so did the others, by a line each
constexpr double kLeastMissed = 2;         // less is the chance of where small objects lie
// The main stack begins somewhere else in each run, so it counts as cached, with the arguments above it.
constexpr Address kMainStack = 8 << 20, kArguments = 64 << 10;
constexpr std::uint64_t kLongestTurn = 4'000'000;  // instructions

// A page is in a cache if less than the cache's size has been loaded since. That depends on no address.
struct CachedPage {
  std::uint64_t thread;
  std::uint64_t by_thread, by_all;  // how much had been loaded when it was
  std::uint32_t loaded;             // of its own bytes
  bool from_memory;
};
constexpr std::uint64_t kNoCore = ~std::uint64_t{0};
constexpr Address kCachedPagesInTable = 1 << 16;
constinit std::array<CachedPage*, 1 << 20> cached_pages{};  // 48-bit addresses
constinit std::uint64_t loaded_by_all = 0, instructions_taken = 0;
thread_local constinit std::uint64_t loaded_by_thread = 0;
thread_local constinit Address latest_ends[2] = {};  // of its library calls' buffers

CachedPage& cached_page(Address page) {
  CachedPage*& table = cached_pages[page / kCachedPagesInTable % cached_pages.size()];
  if (table == nullptr)
    table = static_cast<CachedPage*>(std::calloc(kCachedPagesInTable, sizeof(CachedPage)));
  if (table == nullptr) stop(1, "out of host memory");
  return table[page % kCachedPagesInTable];
}

bool is_in_shared_cache(const CachedPage& page) {
  return page.thread != 0 && loaded_by_all - page.by_all <= modelled_host().cache_bytes;
}

// The time for which this thread waits for so many bytes of the address's page.
double load_time(Address address, size_t bytes) {
  if (address - (main_stack_top() - kMainStack) < kMainStack + kArguments) return 0;
  const Host& host = modelled_host();
  const std::uint64_t thread = this_host_thread().number;
  CachedPage& page = cached_page(address / kCachePage);
  if (page.thread != thread || loaded_by_thread - page.by_thread > kCoreCacheBytes) {
    page = {thread, loaded_by_thread, loaded_by_all, 0, !is_in_shared_cache(page)};
  }
  page.by_thread = loaded_by_thread;
  page.by_all = loaded_by_all;
  bytes = std::min<size_t>(bytes, kCachePage - page.loaded);
  page.loaded += static_cast<std::uint32_t>(bytes);
  loaded_by_thread += bytes;
  if (page.from_memory) loaded_by_all += bytes, host_counts.memory_bytes += static_cast<double>(bytes);
  return transfer_time(static_cast<double>(bytes),
                       page.from_memory ? host.core_memory_gbs : host.core_cache_gbs);
}

// Counted one by one, each access would wait for the hook before it.
std::uint64_t uncounted_accesses() { return host_counts.counted_until - host_counts.until_sample; }

}  // namespace

Address main_stack_top() { return address_of(__libc_stack_end); }

void sample_host_access(Address address) {
  const std::uint64_t so_far = instructions + uncounted_accesses();
  host_counts.until_sample = host_counts.counted_until = kAccessesInSample;
  {
    const RunningAs as(Running::runtime);
    host_counts.missed += load_time(address, kSampledBytes);
    instructions = so_far;
  }
  if (so_far < kLongestTurn || host_counts.vectorized || running != Running::host) return;
  const Lock lock;
  if (host_threads().size() > 1) catch_up();
}

void count_host_bytes(Range range) {
  const RunningAs as(Running::runtime);
  const std::uint64_t so_far = instructions;
  double missed = 0;
  for (Address at = range.begin; at < range.end;) {
    const Address end = std::min(range.end, (at / kCachePage + 1) * kCachePage);
    missed += load_time(at, end - at);
    at = end;
  }
  // A short copy is one more access of the loop that it is in. Its two ends take turns here, and one that
  // does not go on from the last is not fetched ahead.
  const bool jumps = std::exchange(latest_ends[1], std::exchange(latest_ends[0], range.end)) != range.begin;
  if (jumps && missed > 0) missed += host_cost::kJump;
  (range.size() < kCachePage ? host_counts.missed : host_counts.library) += missed;
  host_counts.library += transfer_time(static_cast<double>(range.size()), host_cost::kCachedGbs);
  instructions = so_far;
}

void count_file_bytes(size_t bytes, double gbs, double alone) {
  const double time = transfer_time(static_cast<double>(bytes), gbs);
  host_counts.library += time;
  host_counts.memory_bytes += static_cast<double>(bytes);
  host_counts.writing_files += time * alone;
}

void leave_in_shared_cache(Range range) {
  for (Address at = (range.begin + kCachePage - 1) / kCachePage; at < range.end / kCachePage; ++at) {
    CachedPage& page = cached_page(at);
    if (!is_in_shared_cache(page)) loaded_by_all += kCachePage;
    page = {kNoCore, 0, loaded_by_all, 0, false};
  }
}

double counted_time() {
  const double computing =
      static_cast<double>(instructions_before_lock + uncounted_accesses()) * host_cost::kInstruction;
  return std::max(computing, host_counts.missed < kLeastMissed ? 0 : host_counts.missed) +
         host_counts.library;
}

Cost take_counted_work() {
  Cost cost{.time = counted_time()};
  if (cost.time > 0) {
    cost.cores = 1.0 / kHostCores;
    cost.host_memory = transfer_time(host_counts.memory_bytes, modelled_host().memory_gbs) / cost.time;
    cost.file = host_counts.writing_files / cost.time;
  }
  instructions_taken += std::exchange(instructions_before_lock, 0) + uncounted_accesses();
  host_counts = {.until_sample = host_counts.until_sample,
                 .counted_until = host_counts.until_sample,
                 .vectorized = host_counts.vectorized};
  return cost;
}

std::uint64_t host_instructions() {
  const Lock lock;
  return instructions_taken + instructions_before_lock + uncounted_accesses();
}

VectorLoop::VectorLoop() : start_(instructions) { host_counts.vectorized = true; }

VectorLoop::~VectorLoop() {
  if (instructions > start_) instructions = start_ + (instructions - start_) / kVectorGain;
  host_counts.vectorized = false;
}

}  // namespace gpusim
