// The host's own work takes time, and every clock shows it.

#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/times.h>

#include <chrono>
#include <ctime>
#include <numeric>
#include <sstream>
#include <thread>
#include <vector>

#include "timing.h"

using namespace std::chrono_literals;

template <class Clock>
double chrono_ms() {
  static const auto first = Clock::now();
  return std::chrono::duration<double, std::milli>(Clock::now() - first).count();
}

double time_of_day_ms() {
  timeval now{};
  gettimeofday(&now, nullptr);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_usec) / 1e3;
}

double raw_ms() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

double cpu_ms() { return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double usage_ms() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return static_cast<double>(used.ru_utime.tv_sec) * 1e3 + static_cast<double>(used.ru_utime.tv_usec) / 1e3;
}

CASE(every_clock_agrees_with_events) {
  for (const auto read : {chrono_ms<std::chrono::steady_clock>, chrono_ms<std::chrono::system_clock>,
                          time_of_day_ms, raw_ms, cpu_ms, usage_ms}) {
    const double start = read();
    const double by_events = time_of([] { spin<<<1, 1>>>(50'000'000); });
    EXPECT(near(read() - start, by_events, 0.01));
  }
}

CASE(ticks_are_modelled_too) {
  tms before{}, after{};
  const clock_t start = times(&before);
  const double by_events = time_of([] { spin<<<1, 1>>>(4'000'000'000); });
  const double tick_ms = 1e3 / static_cast<double>(sysconf(_SC_CLK_TCK));
  EXPECT(near(static_cast<double>(times(&after) - start) * tick_ms, by_events, 0.01));
  EXPECT(near(static_cast<double>(after.tms_utime - before.tms_utime) * tick_ms, by_events, 0.01));
}

CASE(the_first_look_at_a_clock_says_that_it_is_modelled) {
  const Outcome looked = in_child([] { raw_ms(), cpu_ms(); });
  EXPECT(looked.status == 0 && looked.has("modelled") && !looked.has("gpusim"));
  EXPECT(std::ranges::count(looked.printed, '\n') == 1);
  EXPECT(in_child([] { use(std::time(nullptr) > 0); }).printed.empty());
}

CASE(sleeping_passes_time_and_uses_no_core) {
  EXPECT(near(host_ms([] { std::this_thread::sleep_until(std::chrono::steady_clock::now() + 20ms); }), 20,
              0.001));
  timespec until{};
  clock_gettime(CLOCK_REALTIME, &until);
  EXPECT(host_ms([&] { clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &until, nullptr); }) < 0.01);
  EXPECT(near(host_ms([] { usleep(3000); }), 3, 0.001) && cpu_ms() < 1);
  EXPECT(near(host_ms([] { poll(nullptr, 0, 3); }), 3, 0.001));
  timeval pause{0, 3000};
  EXPECT(near(host_ms([&] { select(0, nullptr, nullptr, nullptr, &pause); }), 3, 0.001));
}

CASE(loops_take_time_by_their_length) {
  EXPECT(near(host_ms([] { compute(400'000); }), 4 * host_ms([] { compute(100'000); }), 0.01));
#ifdef __GPUSIM__
  const double vectorized = host_ms([] { gpusim::VectorLoop(), compute(400'000); });
  EXPECT(vectorized < host_ms([] { compute(100'000); }));
#endif
}

CASE(scattered_reads_take_longer_than_reads_in_order) {
  constexpr size_t kValues = 16 << 20, kReads = 1 << 18;
  const std::vector<int> values(kValues, 1);
  const auto read_by = [&](size_t stride) {
    return host_ms([&] {
      int sum = 0;
      for (size_t i = 0; i < kReads; ++i) sum += values[i * stride % kValues];
      EXPECT(sum == kReads);
    });
  };
  EXPECT(read_by(1'000'003) > 2 * read_by(1));
}

CASE(staging_by_hand_does_not_beat_the_driver_by_much) {
  constexpr size_t kLarge = 64 << 20;
  const std::vector<char> pageable(kLarge, 1);
  char *staged = pinned<char>(kLarge), *device = on_device<char>(kLarge);
  const double by_driver = host_ms([&] { OK(cudaMemcpy(device, pageable.data(), kLarge, kUp)); });
  const double by_hand = host_ms([&] {
    std::memcpy(staged, pageable.data(), kLarge);
    OK(cudaMemcpy(device, staged, kLarge, kUp));
  });
  EXPECT(near(by_driver / by_hand, 0.7, 0.25));
}

CASE(files_take_time_by_their_size) {
  std::vector<char> bytes(4 << 20);
  std::FILE* file = std::tmpfile();
  const double writing = host_ms([&] { EXPECT(std::fwrite(bytes.data(), bytes.size(), 1, file) == 1); });
  EXPECT(std::fseek(file, 0, SEEK_SET) == 0);
  const double reading = host_ms([&] { EXPECT(std::fread(bytes.data(), bytes.size(), 1, file) == 1); });
  EXPECT(reading > 0.3 && writing > reading && writing < 3);
  std::fclose(file);
}

CASE(text_takes_time_by_its_numbers) {
  constexpr int kNumbers = 1000;
  const auto expect_converted = [](const auto& step) {
    const double time = host_ms([&] {
      for (int i = 0; i < kNumbers; ++i) step(i + 0.5);
    });
    EXPECT(time > 0.1 && time < 0.3);
  };
  std::FILE* file = std::tmpfile();
  std::stringstream stream;
  double read = 0;
  expect_converted([&](double value) { std::fprintf(file, "%f\n", value); });
  EXPECT(std::fseek(file, 0, SEEK_SET) == 0);
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the call that is under test
  expect_converted([&](double value) { EXPECT(std::fscanf(file, "%lf", &read) == 1 && read == value); });
  expect_converted([&](double value) { stream << value << ' '; });
  expect_converted([&](double value) { EXPECT(stream >> read && read == value); });
  std::fclose(file);
}

CASE(work_between_queries_is_not_taken_for_waiting) {
  const double alone = host_ms([] { compute(100 * 2000); });
  spin<<<1, 1>>>(1'000'000'000);
  const double with_queries = host_ms([] {
    for (int i = 0; i < 100 && cudaStreamQuery(nullptr) == cudaErrorNotReady; ++i) compute(2000);
  });
  EXPECT(near(with_queries, alone, 0.1));
}

int main(int argc, char** argv) { return run_case(argc, argv); }
