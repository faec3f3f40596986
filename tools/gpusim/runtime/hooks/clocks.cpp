// Every clock that the program reads is the model's, and so are its sleeps and its count of cores.

#include <poll.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <utility>

#include "gpusim/launch.h"
#include "hooks/host_code.h"

using namespace gpusim;

[[gnu::weak]] extern char gpusim_has_plain_file;  // see cuda_runtime.h

namespace {

constexpr time_t kSecondsSinceBoot = 1000;  // some programs take a time of 0 for none
constexpr long kNanosecondsInSecond = 1'000'000'000;

bool is_cpu_clock(clockid_t clock) {
  return clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID || clock < 0;
}

// The date is the real one, to the second in which the program first asked.
time_t origin_of(clockid_t clock) {
  if (is_cpu_clock(clock)) return 0;
  if (clock != CLOCK_REALTIME && clock != CLOCK_REALTIME_COARSE && clock != CLOCK_TAI)
    return kSecondsSinceBoot;
  static const time_t date = std::time(nullptr);
  return date;
}

void say_that_times_are_modelled() {
  static bool said = false;
  if (std::exchange(said, true)) return;
  std::fprintf(stderr, "Note: this program's clocks show modelled times, for a simulated %s and its host.\n",
               cards()[0]->name);
  if (&gpusim_has_plain_file != nullptr)
    std::fputs("Note: loops in the files that nvcc did not compile take no time on these clocks.\n", stderr);
}

timespec timespec_of(double microseconds) {
  const long long nanoseconds = std::llround(std::min(microseconds, 1e15) * 1000);
  return {nanoseconds / kNanosecondsInSecond, nanoseconds % kNanosecondsInSecond};
}

timespec read_clock(clockid_t clock, bool tell = true) {
  const Lock lock;
  spinning.read_clock = true;
  if (tell) say_that_times_are_modelled();
  host_counts.library += host_cost::kReadClock;
  double now = host_time();
  if (clock == CLOCK_THREAD_CPUTIME_ID) {
    now = cpu_time_of(this_host_thread());
  } else if (is_cpu_clock(clock)) {
    now = process_cpu_time();
  }
  timespec shown = timespec_of(now);
  shown.tv_sec += origin_of(clock);
  return shown;
}

// It lasts in real time too, for the sake of whatever outside the program it waits for.
int sleep_for(double time, timespec* left) {
  const Lock lock;
  timespec end{};
  clock_gettime(CLOCK_MONOTONIC, &end);
  end = timespec_of(microseconds_in(end) + time);
  HostThread& self = this_host_thread();
  wait_for({.until = host_time() + time, .key = address_of(&self)});
  self.sleeps = true;
  int error = 0;
  {
    const Unlock unlock;
    error = clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, nullptr);
  }
  self.sleeps = false;
  note_idling("keeps sleeping");
  if (error != 0 && left != nullptr) {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    *left = timespec_of(std::max(0.0, microseconds_in(end) - microseconds_in(now)));
  }
  return error;
}

bool is_valid(const timespec* time) {
  return time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < kNanosecondsInSecond;
}

int with_errno(int error) { return error == 0 ? 0 : (errno = error, -1); }

}  // namespace

void gpusim::link_clock_hooks() {}

double gpusim::microseconds_in(const timespec& time) {
  return static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_nsec) / 1e3;
}

double gpusim::modelled_time_of(clockid_t clock, const timespec& shown) {
  return microseconds_in({shown.tv_sec - origin_of(clock), shown.tv_nsec});
}

extern "C" {

int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const int result = GPUSIM_REAL(clock_gettime)(clock, time);
  if (result == 0 && takes_turns()) *time = read_clock(clock);
  return result;
}

clock_t clock() noexcept {
  if (running == Running::kernel) return thread_cycles();
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / (kNanosecondsInSecond / CLOCKS_PER_SEC);
}

int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

int gettimeofday(timeval* time, void* zone) noexcept {
  const int result = GPUSIM_REAL(gettimeofday)(time, zone);
  if (!takes_turns()) return result;
  const timespec now = read_clock(CLOCK_REALTIME);
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return result;
}

// A single look is for a seed or a date, and times nothing.
time_t time(time_t* also) noexcept {
  if (!takes_turns()) return GPUSIM_REAL(time)(also);
  static constinit bool looked = false;
  const time_t now = read_clock(CLOCK_REALTIME, std::exchange(looked, true)).tv_sec;
  return also != nullptr ? *also = now : now;
}

int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (!takes_turns() || !is_valid(time)) return GPUSIM_REAL(clock_nanosleep)(clock, flags, time, left);
  if ((flags & TIMER_ABSTIME) == 0) return sleep_for(microseconds_in(*time), left);
  const Lock lock;
  return sleep_for(std::max(0.0, modelled_time_of(clock, *time) - host_time()), nullptr);
}

int nanosleep(const timespec* time, timespec* left) {
  return with_errno(clock_nanosleep(CLOCK_MONOTONIC, 0, time, left));
}

int usleep(useconds_t time) {
  const timespec length = timespec_of(time);
  return nanosleep(&length, nullptr);
}

unsigned sleep(unsigned seconds) {
  timespec time{seconds, 0};
  return nanosleep(&time, &time) == 0 ? 0 : static_cast<unsigned>(time.tv_sec);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names

// All of the modelled time on a core counts as the program's own, and none as the system's.
int __real_getrusage(int who, rusage* used);
int __wrap_getrusage(int who, rusage* used) {
  const int result = __real_getrusage(who, used);
  if (result != 0 || who == RUSAGE_CHILDREN || !takes_turns()) return result;
  const timespec time = read_clock(who == RUSAGE_SELF ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_THREAD_CPUTIME_ID);
  used->ru_utime = {time.tv_sec, time.tv_nsec / 1000};
  used->ru_stime = {};
  return 0;
}

clock_t __real_times(tms* used);
clock_t __wrap_times(tms* used) {
  const clock_t real = __real_times(used);
  if (!takes_turns()) return real;
  const auto ticks = [](clockid_t clock) {
    return static_cast<clock_t>(microseconds_in(read_clock(clock)) / 1e6 *
                                static_cast<double>(sysconf(_SC_CLK_TCK)));
  };
  if (used != nullptr) used->tms_utime = ticks(CLOCK_PROCESS_CPUTIME_ID), used->tms_stime = 0;
  return ticks(CLOCK_MONOTONIC);
}

// With no file to watch, these two are ways to sleep.
int __real_poll(pollfd* files, nfds_t count, int milliseconds);
int __wrap_poll(pollfd* files, nfds_t count, int milliseconds) {
  if (count > 0 || milliseconds < 0 || !takes_turns()) return __real_poll(files, count, milliseconds);
  return with_errno(sleep_for(milliseconds * 1e3, nullptr));
}

int __real_select(int count, fd_set* reading, fd_set* writing, fd_set* failing, timeval* time);
int __wrap_select(int count, fd_set* reading, fd_set* writing, fd_set* failing, timeval* time) {
  if (count != 0 || time == nullptr || time->tv_sec < 0 || time->tv_usec < 0 || !takes_turns())
    return __real_select(count, reading, writing, failing, time);
  timespec left{};
  const int error = sleep_for(microseconds_in({time->tv_sec, time->tv_usec * 1000}), &left);
  *time = {left.tv_sec, left.tv_nsec / 1000};
  return with_errno(error);
}
// NOLINTEND(bugprone-reserved-identifier)

int get_nprocs() noexcept { return takes_turns() ? kHostCores : GPUSIM_REAL(get_nprocs)(); }

long sysconf(int name) noexcept {
  const bool cores = name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF;
  return cores && takes_turns() ? kHostCores : GPUSIM_REAL(sysconf)(name);
}
}
