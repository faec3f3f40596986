// A host function is a thread of its own, which holds up its stream.

#include <sys/resource.h>

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

#include "timing.h"

using namespace std::chrono_literals;

// `function` must outlive the call.
template <class Function>
void queue(cudaStream_t stream, Function& function) {
  OK(cudaLaunchHostFunc(stream, [](void* data) { (*static_cast<Function*>(data))(); }, &function));
}

std::atomic<int> calls;
auto count_call = [] { ++calls; };

MISTAKE(a_function_that_nobody_hears_orders_nothing, "race") {
  const int* host = downloading(nullptr);
  queue(nullptr, count_call);
  while (mended && calls == 0) continue;
  BLAME(use(host[1]));
}

MISTAKE(hearing_a_function_says_nothing_of_later_work, "race") {
  const cudaStream_t stream = new_stream();
  OK(cudaStreamSynchronize((downloading(stream), stream)));
  queue(stream, count_call);
  const int* host = downloading(stream);
  while (calls == 0) continue;
  if (mended) OK(cudaStreamSynchronize(stream));
  BLAME(use(host[1]));
}

MISTAKE(held_back_work_races_with_the_host, "race") {
  int* host = pinned(32);
  spin<<<1, 1>>>(1'000'000);
  queue(nullptr, count_call);
  fill<<<1, 32>>>(host, 4);
  if (mended) OK(cudaDeviceSynchronize());
  BLAME(use(host[7]));
}

int argument = 1;  // not static, or the compiler would know all its values and drop the read

MISTAKE(a_function_that_has_waited_races_with_the_host, "race") {
  static auto function = [] {
    ++calls;
    BLAME(use(argument));
  };
  queue(nullptr, function);
  if (mended) OK(cudaDeviceSynchronize());
  BLAME(argument = 2);
}

CORRECT(work_waits_behind_a_function_that_wants_the_hosts_mutex) {
  int *host = pinned(kCount), *device = on_device(kCount + 1), wanted = 0, small = 8;
  std::mutex mutex;
  auto refill = [&] { std::scoped_lock{mutex}, std::fill_n(host, kCount, wanted); };
  {
    const std::scoped_lock held(mutex);
    queue(nullptr, refill);
    OK(cudaMemcpyAsync(device, host, kBytes, kUp));
    OK(cudaMemcpyAsync(device + kCount, &small, sizeof small, kUp));
    std::this_thread::sleep_for(1ms);
    EXPECT(cudaStreamQuery(nullptr) == cudaErrorNotReady);
    wanted = 7;
    small = 0;
  }
  EXPECT(fetch(device + 5) == 7 && fetch(device + kCount) == 8);
}

CORRECT(the_host_fills_a_buffer_before_it_opens_a_gate) {
  int *host = pinned(kCount), *device = on_device(kCount);
  volatile bool open = false;
  auto gate = [&] {
    while (!open) continue;
  };
  queue(nullptr, gate);
  OK(cudaMemcpyAsync(device, host, kBytes, kUp));
  std::this_thread::sleep_for(1ms);
  host[9] = 3;
  open = true;
  EXPECT(fetch(device + 9) == 3);
}

CORRECT(functions_return_buffers_to_a_pool) {
  constexpr int kJobs = 200;
  struct Slot {
    int *host = pinned(32), *device = on_device(32);
    cudaStream_t stream = new_stream();
    std::function<void()> give_back{};
  };
  std::array<Slot, 3> slots;
  std::vector<Slot*> pool;
  std::mutex mutex;
  std::condition_variable changed;
  int sum = 0;
  for (Slot& slot : slots) {
    slot.give_back = [&] {
      std::scoped_lock{mutex}, sum += slot.host[0], pool.push_back(&slot), changed.notify_one();
    };
    pool.push_back(&slot);
  }
  for (int job = 0; job < kJobs; ++job) {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return !pool.empty(); });
    Slot& slot = *pool.back();
    pool.pop_back();
    lock.unlock();
    slot.host[0] = -1;
    fill<<<1, 32, 0, slot.stream>>>(slot.device, job);
    OK(cudaMemcpyAsync(slot.host, slot.device, 32 * sizeof(int), kDown, slot.stream));
    queue(slot.stream, slot.give_back);
  }
  OK(cudaDeviceSynchronize());
  EXPECT(sum == kJobs * (kJobs - 1) / 2);
}

CORRECT(a_long_queue_of_functions_that_signal) {
  const cudaStream_t stream = new_stream();
  spin<<<1, 1, 0, stream>>>(100'000'000);
  for (int i = 0; i < 2000; ++i) queue(stream, count_call);
  EXPECT(calls == 0);
  OK(cudaStreamSynchronize(stream));
  EXPECT(calls == 2000);
}

CASE(a_function_takes_its_streams_time_and_not_the_hosts) {
  const double alone = host_ms([] { compute(1'000'000); });
  auto work = [] { compute(1'000'000); };
  auto nap = [] { std::this_thread::sleep_for(5ms); };
  EXPECT(host_ms([&] { queue(nullptr, work), queue(nullptr, nap); }) < 0.1);
  EXPECT(near(host_ms([] { OK(cudaDeviceSynchronize()); }), alone + 5, 0.02));
  const cudaStream_t a = new_stream(), b = new_stream();
  EXPECT(near(time_of([&] { queue(a, work), queue(b, work); }), 2 * alone, 0.02));
}

CASE(a_function_reads_the_time_at_which_its_stream_reaches_it) {
  double seen = 0;
  auto look = [&] { seen = gpusim::host_clock_ms(); };
  spin<<<1, 1>>>(20'000'000);
  queue(nullptr, look);
  OK(cudaDeviceSynchronize());
  EXPECT(near(seen, gpusim::host_clock_ms(), 0.01));
}

CASE(waiting_for_a_function_that_waits_for_the_host_is_named) {
  expect_deadlock(
      [] {
        std::mutex mutex;
        auto take = [&] { const std::scoped_lock lock(mutex); };
        const std::scoped_lock held(mutex);
        queue(nullptr, take);
        OK(cudaDeviceSynchronize());
      },
      {"the main thread waits for the GPU at host_functions.cu:", "a host function (at",
       "waits for a mutex"});
}

constexpr size_t kFields = 400'000;
void set_even_places(void* numbers) {
  for (size_t i = 0; i < kFields; ++i) static_cast<int*>(numbers)[2 * i] = 1;
}

MISTAKE(a_function_with_scattered_accesses_races_only_on_those, "race") {
  int* host = pinned(2 * kFields);
  BLAME(cudaLaunchHostFunc(nullptr, set_even_places, host));
  BLAME(use(host[2 * kFields - (mended ? 3 : 4)]));
}

CASE(a_function_with_scattered_accesses_needs_little_memory) {
  int* host = pinned(2 * kFields);
  rusage before{}, after{};
  getrusage(RUSAGE_SELF, &before);
  OK(cudaLaunchHostFunc(nullptr, set_even_places, host));
  OK(cudaDeviceSynchronize());
  getrusage(RUSAGE_SELF, &after);
  std::printf("%ld KiB more\n", after.ru_maxrss - before.ru_maxrss);
  EXPECT(after.ru_maxrss - before.ru_maxrss < 16 << 10);
}

CORRECT(a_program_may_end_while_a_function_waits) {
  static auto gate = [] { calls.wait(0); };
  queue(nullptr, gate);
}

int main(int argc, char** argv) { return run_case(argc, argv); }
