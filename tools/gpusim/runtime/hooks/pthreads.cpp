// The program's threads, and all that they wait on. Nothing may wait for real, since it has the only turn.

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdarg>
#include <cstring>
#include <map>
#include <new>

#include "hooks/host_code.h"

using namespace gpusim;

namespace {

struct ThreadStart {
  HostThread& thread;
  void* (*run)(void*);
  void* argument;
  sigset_t blocked;
};

struct Arrivals {
  unsigned expected, arrived = 0;
};
struct Barriers : std::map<const void*, Arrivals> {};
struct ConditionClocks : std::map<const void*, clockid_t> {};
struct FirstThreadNumbers : std::map<pthread_t, std::uint64_t> {};  // by handle, which later threads reuse

void* begin_thread(void* data) {
  auto* const start = static_cast<ThreadStart*>(data);  // not copied: that could call the hooked memcpy
  void* (*const run)(void*) = start->run;
  void* const argument = start->argument;
  {
    const Lock lock;
    take_first_turn(start->thread);
    pthread_sigmask(SIG_SETMASK, &start->blocked, nullptr);
    delete start;
  }
  return run(argument);
}

struct Deadline {
  clockid_t clock = CLOCK_REALTIME;
  const timespec* time = nullptr;

  double modelled() const { return time != nullptr ? modelled_time_of(clock, *time) : kNever; }
};

// False if the time ran out. What the thread waits for is looked at again after the first step, which lets
// others run.
template <class StillWaits>
bool sleep_on(const void* key, const char* what, double until, StillWaits still_waits) {
  catch_up();
  if (!still_waits()) return true;
  remember_callers(this_host_thread());
  return wait_for({.until = std::max(until, the<Schedule>().now()), .key = address_of(key), .what = what});
}

// Mutexes and their like stay the C library's. `attempt` gives EBUSY where that would wait.
template <class Attempt>
int take(const volatile void* object, const char* what, Deadline deadline, Attempt attempt) {
  const Signalling signalling;
  const void* key = pointer_to(address_of(object));
  int result = attempt();
  while (result == EBUSY && what != nullptr) {
    if (!sleep_on(key, what, deadline.modelled(), [&] { return (result = attempt()) == EBUSY; }))
      return ETIMEDOUT;
    if (result == EBUSY) result = attempt();
  }
  if (result == 0) acquire_at(address_of(object));
  return result;
}

template <class Give>
int give(const volatile void* object, int waiters, Give real) {
  const Signalling signalling;
  release_at(address_of(object));
  wake_waiters(address_of(object), waiters, host_cost::kWakeThread);
  return real();
}

int try_semaphore(sem_t* semaphore) { return GPUSIM_REAL(sem_trywait)(semaphore) == 0 ? 0 : EBUSY; }

int take_semaphore(sem_t* semaphore, const char* what, Deadline deadline) {
  const int error = take(semaphore, what, deadline, [=] { return try_semaphore(semaphore); });
  return error == 0 ? 0 : (errno = error == EBUSY ? EAGAIN : error, -1);
}

// A condition variable is the model's alone. Where there are no turns it wakes for no reason, as it may.
int wait_for_condition(pthread_cond_t* condition, pthread_mutex_t* mutex, Deadline deadline) {
  bool woken = true;
  if (takes_turns()) {
    const Signalling signalling;
    woken = sleep_on(condition, "a condition variable", deadline.modelled(), [=] {
      release_at(address_of(mutex));
      wake_waiters(address_of(mutex), 1, host_cost::kWakeThread);
      return pthread_mutex_unlock(mutex) == 0;
    });
    if (woken) acquire_at(address_of(condition));
  } else {
    pthread_mutex_unlock(mutex);
  }
  pthread_mutex_lock(mutex);
  return woken ? 0 : ETIMEDOUT;
}

int signal_condition(pthread_cond_t* condition, int waiters) {
  return takes_turns() ? give(condition, waiters, [] { return 0; }) : 0;
}

long futex(int* word, int operation, int value, const timespec* time) {
  const int command = operation & FUTEX_CMD_MASK;
  const Signalling signalling;
  if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
    release_at(address_of(word));
    return wake_waiters(address_of(word), value, host_cost::kWakeThread);
  }
  const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const double until = time != nullptr && command == FUTEX_WAIT ? host_time() + microseconds_in(*time)
                                                                : Deadline{clock, time}.modelled();
  if (!sleep_on(word, "another thread", until, [=] { return *word == value; })) return errno = ETIMEDOUT, -1;
  acquire_at(address_of(word));
  return 0;
}

}  // namespace

void gpusim::link_thread_hooks() {
  const Lock lock;
  the<FirstThreadNumbers>().emplace(pthread_self(), this_host_thread().number);
}

void gpusim::on_host_signal(Address address, bool reads, bool writes) {
  if (!has_had_threads) return;
  const Signalling signalling;
  if (reads) acquire_at(address);
  if (writes) release_at(address);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUSIM_HOOK(name, parameters, arguments, ...)       \
  int name parameters {                                     \
    if (!takes_turns()) return GPUSIM_REAL(name) arguments; \
    return __VA_ARGS__;                                     \
  }

// The four ways to take a lock: waiting, trying, and until a time by either clock.
#define GPUSIM_LOCKS(Type, what, lock, try_lock, timed_lock, clock_lock)                    \
  GPUSIM_HOOK(lock, (Type * p) noexcept, (p), note_poll(__builtin_return_address(0)),       \
              take(p, what, {}, [=] { return GPUSIM_REAL(try_lock)(p); }))                  \
  GPUSIM_HOOK(try_lock, (Type * p) noexcept, (p), note_poll(__builtin_return_address(0)),   \
              take(p, nullptr, {}, [=] { return GPUSIM_REAL(try_lock)(p); }))               \
  GPUSIM_HOOK(timed_lock, (Type * p, const timespec* t) noexcept, (p, t),                   \
              take(p, what, {CLOCK_REALTIME, t}, [=] { return GPUSIM_REAL(try_lock)(p); })) \
  GPUSIM_HOOK(clock_lock, (Type * p, clockid_t c, const timespec* t) noexcept, (p, c, t),   \
              take(p, what, {c, t}, [=] { return GPUSIM_REAL(try_lock)(p); }))
#define GPUSIM_UNLOCK(Type, unlock, waiters) \
  GPUSIM_HOOK(unlock, (Type * p) noexcept, (p), give(p, waiters, [=] { return GPUSIM_REAL(unlock)(p); }))
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

// clang-format off
GPUSIM_LOCKS(pthread_mutex_t, "a mutex", pthread_mutex_lock, pthread_mutex_trylock, pthread_mutex_timedlock,
             pthread_mutex_clocklock)
GPUSIM_LOCKS(pthread_rwlock_t, "a shared mutex", pthread_rwlock_rdlock, pthread_rwlock_tryrdlock,
             pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock)
GPUSIM_LOCKS(pthread_rwlock_t, "a shared mutex", pthread_rwlock_wrlock, pthread_rwlock_trywrlock,
             pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock)
GPUSIM_HOOK(pthread_spin_lock, (pthread_spinlock_t* p) noexcept, (p),
            take(p, "a spin lock", {}, [=] { return pthread_spin_trylock(p); }))
GPUSIM_UNLOCK(pthread_mutex_t, pthread_mutex_unlock, 1)
GPUSIM_UNLOCK(pthread_rwlock_t, pthread_rwlock_unlock, INT_MAX)
GPUSIM_UNLOCK(pthread_spinlock_t, pthread_spin_unlock, 1)

GPUSIM_HOOK(sem_wait, (sem_t* p), (p), take_semaphore(p, "a semaphore", {}))
GPUSIM_HOOK(sem_trywait, (sem_t* p) noexcept, (p), take_semaphore(p, nullptr, {}))
GPUSIM_HOOK(sem_timedwait, (sem_t* p, const timespec* t), (p, t), take_semaphore(p, "a semaphore", {CLOCK_REALTIME, t}))
GPUSIM_HOOK(sem_clockwait, (sem_t* p, clockid_t c, const timespec* t), (p, c, t), take_semaphore(p, "a semaphore", {c, t}))
GPUSIM_UNLOCK(sem_t, sem_post, 1)
// clang-format on

int pthread_cond_init(pthread_cond_t* condition, const pthread_condattr_t* attributes) noexcept {
  const Lock lock;
  *condition = PTHREAD_COND_INITIALIZER;
  the<ConditionClocks>().erase(condition);
  return attributes != nullptr ? pthread_condattr_getclock(attributes, &the<ConditionClocks>()[condition])
                               : 0;
}

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  return wait_for_condition(condition, mutex, {});
}

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* time) {
  return wait_for_condition(condition, mutex, {clock, time});
}

int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* time) {
  clockid_t clock = CLOCK_REALTIME;
  if (const Lock lock; the<ConditionClocks>().contains(condition)) clock = the<ConditionClocks>()[condition];
  return wait_for_condition(condition, mutex, {clock, time});
}

int pthread_cond_signal(pthread_cond_t* condition) noexcept { return signal_condition(condition, 1); }
int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  return signal_condition(condition, INT_MAX);
}

int pthread_barrier_init(pthread_barrier_t* barrier, const pthread_barrierattr_t* how,
                         unsigned count) noexcept {
  const Lock lock;
  the<Barriers>()[barrier] = {count};
  return GPUSIM_REAL(pthread_barrier_init)(barrier, how, count);
}

int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  const Signalling signalling;
  catch_up();
  Arrivals& meeting = the<Barriers>()[barrier];
  release_at(address_of(barrier));
  const bool last = ++meeting.arrived == meeting.expected;
  if (last) {
    meeting.arrived = 0;
    wake_waiters(address_of(barrier), INT_MAX, host_cost::kWakeThread);
  } else {
    remember_callers(this_host_thread());
    wait_for({.key = address_of(barrier), .what = "the other threads at a barrier"});
  }
  acquire_at(address_of(barrier));
  return last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

// Each control has a mutex, so that nobody waits inside the C library.
int pthread_once(pthread_once_t* control, void (*function)()) {
  if (!takes_turns()) return GPUSIM_REAL(pthread_once)(control, function);
  struct Busy : std::map<const void*, bool> {};
  struct Holding {
    const void* control;
    explicit Holding(const void* own) : control(own) {
      take(control, "another thread's call_once", {},
           [&] { return the<Busy>().emplace(control, true).second ? 0 : EBUSY; });
    }
    Holding(const Holding&) = delete;
    ~Holding() {
      give(control, INT_MAX, [&] { return the<Busy>().erase(control), 0; });
    }
  } const holding(control);
  return GPUSIM_REAL(pthread_once)(control, function);
}

int pthread_create(pthread_t* handle, const pthread_attr_t* how, void* (*run)(void*),
                   void* argument) noexcept {
  if (!takes_turns()) return GPUSIM_REAL(pthread_create)(handle, how, run, argument);
  count_host_time(host_cost::kStartThread);
  const Lock lock;
  catch_up();
  release_at(address_of(handle));  // for a host function, which is thus heard from
  HostThread& thread = add_host_thread(host_cost::kStartThread);
  // A handler that ran on the new thread before it had its turn would wait for that very thread.
  sigset_t all{}, blocked{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &blocked);
  auto* start = new (std::nothrow) ThreadStart{thread, run, argument, blocked};
  const int error = start == nullptr ? EAGAIN : GPUSIM_REAL(pthread_create)(handle, how, begin_thread, start);
  pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
  if (error != 0) return delete start, drop_host_thread(thread), error;
  thread.handle = *handle;
  the<FirstThreadNumbers>().emplace(*handle, thread.number);
  return 0;
}

int pthread_join(pthread_t handle, void** result) {
  if (takes_turns() && handle != pthread_self()) {
    const Signalling signalling;
    const auto runs = [=] { return std::ranges::count(host_threads(), handle, &HostThread::handle) > 0; };
    while (runs()) sleep_on(pointer_to(handle), "another thread to end", kNever, runs);
    acquire_at(handle);
    host_counts.library += host_cost::kJoinThread;
  }
  return GPUSIM_REAL(pthread_join)(handle, result);
}

int sched_yield() noexcept {
  if (!takes_turns()) return GPUSIM_REAL(sched_yield)();
  count_host_time(host_cost::kSystemCall);
  const Signalling signalling;
  return 0;
}

// libstdc++ makes this call for futures, barriers, latches, semaphores and waits on atomics.
long syscall(long number, ...) noexcept {
  std::array<long, 6> words{};
  va_list list;
  va_start(list, number);
  for (long& word : words) word = va_arg(list, long);
  va_end(list);
  const int operation = static_cast<int>(words[1]), command = operation & FUTEX_CMD_MASK;
  const bool known = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE ||
                     command == FUTEX_WAKE_BITSET;
  if (number != SYS_futex || !known || !takes_turns())
    return GPUSIM_REAL(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
  return futex(reinterpret_cast<int*>(pointer_to(words[0])), operation, static_cast<int>(words[2]),
               reinterpret_cast<const timespec*>(pointer_to(words[3])));
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names

// A function's static variable has been made.
void __real___cxa_guard_release(void* guard);
void __wrap___cxa_guard_release(void* guard) {
  if (takes_turns()) on_host_signal(address_of(guard), false, true);
  __real___cxa_guard_release(guard);
}

// A std::barrier works by the hash of each thread's handle, which is an address and differs from run to run.
size_t __real__ZSt11_Hash_bytesPKvmm(const void* bytes, size_t count, size_t seed);
size_t __wrap__ZSt11_Hash_bytesPKvmm(const void* bytes, size_t count, size_t seed) {
  pthread_t handle{};
  if (count != sizeof handle || !takes_turns()) return __real__ZSt11_Hash_bytesPKvmm(bytes, count, seed);
  const Lock lock;
  std::memcpy(&handle, bytes, count);
  const auto found = the<FirstThreadNumbers>().find(handle);
  return __real__ZSt11_Hash_bytesPKvmm(found != the<FirstThreadNumbers>().end() ? &found->second : bytes,
                                       count, seed);
}
// NOLINTEND(bugprone-reserved-identifier)
}
