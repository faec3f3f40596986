// Each host thread has its own clock, and knows only what it has waited for or heard.

#include <poll.h>
#include <semaphore.h>

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <future>
#include <latch>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "timing.h"

using namespace std::chrono_literals;

template <class Run>
void on_threads(int count, Run run) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(run, i);
}

MISTAKE(only_another_thread_waited, "race", "has not heard from it") {
  const int* host = downloading(nullptr);
  std::jthread waiter([] { OK(cudaDeviceSynchronize()); });
  std::this_thread::sleep_for(2ms);
  if (mended) waiter.join();
  BLAME(use(host[3]));
}

MISTAKE(a_stream_follows_only_its_own_threads_waits, "race") {
  int* device = on_device(kCount);
  const cudaStream_t first = new_stream(), second = new_stream();
  BLAME(cudaMemsetAsync(device, 0, kBytes, first));
  std::jthread waiter([=] { OK(cudaStreamSynchronize(first)); });
  std::this_thread::sleep_for(2ms);
  if (mended) waiter.join();
  BLAME(cudaMemsetAsync(device, 1, kBytes, second));
}

MISTAKE(read_before_another_thread_has_issued_the_download, "race", "another thread issues") {
  int *host = pinned(kCount), *device = zeros_on_device(kCount);
  std::jthread worker([=] { BLAME(cudaMemcpy(host, device, kBytes, kDown)); });
  if (mended) worker.join();
  BLAME(use(host[3]));
}

MISTAKE(upload_of_what_another_thread_has_filled_by_luck, "race") {
  int *host = pinned(kCount), *device = on_device(kCount);
  std::jthread filler([=] { BLAME(std::memset(host, 1, kBytes)); });
  std::this_thread::sleep_for(1ms);
  if (mended) filler.join();
  BLAME(cudaMemcpy(device, host, kBytes, kUp));
}

MISTAKE(upload_of_a_vector_that_another_thread_has_filled_by_luck, "race", "another thread issues") {
  std::vector<int> host(kCount);
  int* device = on_device(kCount);
  std::jthread filler([&] { BLAME(for (int i = 0; i < kCount; ++i) host[i] = i); });
  std::this_thread::sleep_for(1ms);
  if (mended) filler.join();
  BLAME(cudaMemcpy(device, host.data(), kBytes, kUp));
}

MISTAKE(read_of_a_vector_before_another_thread_has_issued_the_download, "race", "another thread issues") {
  std::vector<int> host(kCount);
  const int* device = zeros_on_device(kCount);
  std::jthread worker([&] { BLAME(cudaMemcpy(host.data(), device, kBytes, kDown)); });
  if (mended) worker.join();
  BLAME(use(host[3]));
}

// Each thread gets the stack and the heap of the one before, and has not heard from it.
CORRECT(memory_that_changes_hands_has_no_past) {
  const int* device = zeros_on_device(kCount);
  for (int i = 0; i < 4; ++i) {
    std::thread([=] {
      std::vector<int> on_heap(kCount / 8);
      int on_stack = 0;
      OK(cudaMemcpy(on_heap.data(), device, kBytes / 8, kDown));
      OK(cudaMemcpy(&on_stack, device, sizeof on_stack, kDown));
      use(on_heap[0] + on_stack);
      std::string grown(kBytes / 8, 'x');
      grown[0] = 'y';
      grown.reserve(kBytes);  // the library frees the old block unseen
    }).detach();
    std::this_thread::sleep_for(5ms);
  }
}

MISTAKE(told_before_the_wait, "race") {
  const int* host = downloading(nullptr);
  std::atomic<bool> ready = false;
  const std::jthread waiter([&] {
    if (mended) OK(cudaDeviceSynchronize());
    ready = true;
    OK(cudaDeviceSynchronize());
  });
  while (!ready) continue;
  std::this_thread::sleep_for(1ms);
  BLAME(use(host[0]));
}

// One thread waits for a download and tells another, which then reads it. Either may get there first.
template <class Tell, class Hear>
void hand_over(Tell tell, Hear hear, std::chrono::milliseconds delay) {
  const int* host = downloading(nullptr);
  const std::jthread teller([&] {
    std::this_thread::sleep_for(1ms);
    OK(cudaDeviceSynchronize());
    tell();
    std::this_thread::sleep_for(3ms);
  });
  std::this_thread::sleep_for(delay);
  hear();
  use(host[0]);
}

CORRECT(threads_hear_in_every_way) {
  for (const auto delay : {0ms, 2ms}) {
    std::mutex mutex;
    std::condition_variable changed;
    bool set = false;
    hand_over([&] { std::scoped_lock{mutex}, set = true, changed.notify_all(); },
              [&] {
                std::unique_lock lock(mutex);
                changed.wait(lock, [&] { return set; });
              },
              delay);
    std::shared_mutex shared;
    set = false;
    hand_over([&] { std::unique_lock{shared}, set = true; },
              [&] {
                while (std::shared_lock{shared}, !set) std::this_thread::yield();
              },
              delay);
    std::atomic<int> flag = 0;
    hand_over([&] { flag = 1, flag.notify_one(); }, [&] { flag.wait(0); }, delay);
    volatile bool old_style = false;
    hand_over([&] { old_style = true; },
              [&] {
                while (!old_style) continue;
              },
              delay);
    std::promise<void> promise;
    hand_over([&] { promise.set_value(); }, [&] { promise.get_future().get(); }, delay);
    std::latch latch(1);
    hand_over([&] { latch.count_down(); }, [&] { latch.wait(); }, delay);
    std::barrier barrier(2);
    hand_over([&] { barrier.arrive_and_wait(); }, [&] { barrier.arrive_and_wait(); }, delay);
    std::binary_semaphore semaphore(0);
    hand_over([&] { semaphore.release(); }, [&] { semaphore.acquire(); }, delay);
    sem_t posix{};
    sem_init(&posix, 0, 0);
    hand_over([&] { sem_post(&posix); }, [&] { sem_wait(&posix); }, delay);
    pthread_barrier_t meeting{};
    pthread_barrier_init(&meeting, nullptr, 2);
    hand_over([&] { pthread_barrier_wait(&meeting); }, [&] { pthread_barrier_wait(&meeting); }, delay);
    std::array<int, 2> ends{};
    char byte = 0;
    EXPECT(pipe(ends.data()) == 0);
    hand_over([&] { EXPECT(write(ends[1], "x", 1) == 1); }, [&] { EXPECT(read(ends[0], &byte, 1) == 1); },
              delay);
  }
}

CORRECT(a_wait_that_the_simulator_does_not_know_loses_the_turn) {
  std::array<int, 2> ends{};
  EXPECT(pipe(ends.data()) == 0);
  pollfd readable{ends[0], POLLIN, 0};
  hand_over([&] { close(ends[1]); }, [&] { EXPECT(poll(&readable, 1, -1) == 1); }, 0ms);
}

CORRECT(what_is_done_once_is_known_to_all) {
  const int* host = downloading(nullptr);
  std::once_flag once;
  on_threads(3, [&](int) {
    std::call_once(once, [] { OK(cudaDeviceSynchronize()); });
    use(host[0]);
  });
  host = downloading(nullptr);
  on_threads(3, [&](int) {
    static const cudaError_t waited = cudaDeviceSynchronize();
    use(host[waited]);
  });
}

CASE(a_thread_for_each_gpu_halves_the_time) {
  const auto work_on = [](int device) {
    OK(cudaSetDevice(device));
    spin<<<1, 1>>>(40'000'000);
    OK(cudaDeviceSynchronize());
  };
  const double in_turn = host_ms([&] { work_on(0), work_on(1); });
  EXPECT(near(host_ms([&] { on_threads(2, work_on); }), in_turn / 2, 0.05));
}

CASE(threads_share_the_modelled_cores) {
  EXPECT(std::thread::hardware_concurrency() == 16 && sysconf(_SC_NPROCESSORS_ONLN) == 16);
  const auto time = [](int threads) {
    return host_ms([=] { on_threads(threads, [](int) { compute(1'000'000); }); });
  };
  const double alone = time(1);
  EXPECT(near(time(8), alone, 0.1) && near(time(32), 2 * alone, 0.1));
}

CASE(a_mutex_makes_threads_take_turns) {
  std::mutex mutex;
  const double alone = host_ms([] { compute(500'000); });
  EXPECT(near(host_ms([&] { on_threads(4, [&](int) { std::scoped_lock{mutex}, compute(500'000); }); }),
              4 * alone, 0.05));
}

CASE(timed_waits_end_by_the_model) {
  std::timed_mutex mutex;
  std::condition_variable_any never;
  std::unique_lock lock(mutex);
  EXPECT(near(host_ms([&] { never.wait_for(lock, 1h); }), 3.6e6, 1e-6));
  EXPECT(near(host_ms([&] { never.wait_until(lock, std::chrono::system_clock::now() + 1s); }), 1e3, 1e-3));
  std::promise<void> unkept;
  EXPECT(near(host_ms([&] { unkept.get_future().wait_for(50ms); }), 50, 0.01));
  EXPECT(!std::async(std::launch::async, [&] { return mutex.try_lock_for(1s); }).get());
}

CASE(a_run_with_threads_repeats) {
  const auto run = [] {
    const double start = gpusim::host_clock_ms();
    std::atomic<int> next = 0;
    std::barrier meeting(5);
    on_threads(5, [&](int thread) {
      for (int job = 0; (job = next++) < 40;) {
        compute(1000 * (job % 7));
        std::printf("%d:%d ", thread, job);
      }
      meeting.arrive_and_wait();
    });
    std::printf("%.7f\n", gpusim::host_clock_ms() - start);
  };
  const Outcome first = in_child(run), second = in_child(run);
  std::printf("%s%s", first.printed.c_str(), second.printed.c_str());
  EXPECT(first.status == 0 && first.has("4:") && first.printed == second.printed);
}

CORRECT(busy_atomics_do_not_switch_threads_at_each) {
  std::atomic<int> sum = 0;
  on_threads(8, [&](int) {
    for (int i = 0; i < 100'000; ++i) ++sum;
  });
  EXPECT(sum == 800'000);
}

CASE(deadlocks_are_named) {
  expect_deadlock(
      [] {
        std::array<std::mutex, 2> mutexes;
        on_threads(2, [&](int i) {
          const std::scoped_lock own(mutexes[i]);
          std::this_thread::sleep_for(1ms);
          const std::scoped_lock other(mutexes[1 - i]);
        });
      },
      {"the main thread waits for another thread to end", "thread 3 waits for a mutex at host_threads.cu:"});
  expect_deadlock([] { std::latch(1).wait(); },
                  {"the main thread waits for another thread at host_threads.cu:"});
  expect_deadlock(
      [] {
        std::atomic<bool> never = false;
        on_threads(2, [&](int) {
          while (!never) continue;
        });
      },
      {"thread 2 keeps reading a flag at host_threads.cu:"});
  expect_deadlock(
      [] {
        static std::mutex mutex;
        static bool never = false;
        while (std::scoped_lock{mutex}, !never) continue;
      },
      {"the main thread keeps reading a flag at host_threads.cu:"});
}

// `turn` is the loop's body. The loop ends when it has been spoken of.
void expect_note(const char* words, const std::function<void(long turns)>& turn) {
  const Outcome outcome = in_child([&] {
    const std::atomic<bool> never = false;
    std::jthread([&] {
      for (long turns = 0; !never && lseek(STDERR_FILENO, 0, SEEK_END) == 0; ++turns) turn(turns);
    }).join();
  });
  expect_clean(outcome);
  EXPECT(outcome.has("the main thread waits for another thread") && outcome.has(words));
}

CASE(an_endless_loop_that_counts_is_spoken_of) {
  expect_note("thread 2 keeps reading a flag at host_threads.cu:", [](long turns) { use(turns < 0); });
}

CASE(an_endless_loop_that_sleeps_is_spoken_of) {
  expect_note("thread 2 keeps sleeping at host_threads.cu:", [](long) { std::this_thread::sleep_for(20ms); });
}

CORRECT(spinning_for_a_thread_that_sleeps_ends_on_time) {
  std::atomic<bool> woke = false;
  const std::jthread sleeper([&] { std::this_thread::sleep_for(300ms), woke = true; });
  EXPECT(near(host_ms([&] {
                while (!woke) continue;
              }),
              300, 0.02));
}

CORRECT(a_long_loop_of_polls_is_no_deadlock) {
  const std::atomic<bool> stop = false;
  int turns = 0;
  while (!stop && turns < 10'000'000) ++turns;
  use(turns);
}

int main(int argc, char** argv) { return run_case(argc, argv); }
