#include "threads/turns.h"

#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <utility>

#include "memory/uses.h"
#include "memory/watch.h"
#include "ordering/early_accesses.h"
#include "ordering/streams.h"
#include "threads/deadlock.h"
#include "threads/signals.h"
#include "time/host_work.h"
#include "time/recorder.h"

namespace gpusim {
namespace {

constexpr double kLeastShared = 2;  // shorter work does not compete for cores and memory
constexpr double kLeastRecorded = 20, kLongestJoinedGap = 1;
constexpr double kSlackForSignal = 0.02, kMostSlack = 1.0 / 64;  // the second is a share of the time
constexpr long kPatrolNanoseconds = 400'000'000;
constexpr int kPatrolsToLoseTurn = 3;

struct Turns {
  std::list<HostThread> threads;
  HostThread* holder = nullptr;
  std::uint64_t numbered = 0, tickets = 0;
  double cpu_time_of_ended = 0;
  pthread_key_t ending{};

  Turns();
};
thread_local constinit HostThread* own_thread = nullptr;

double card_time() { return the<Schedule>().now(); }

double ready_at(const HostThread& thread) {
  const Waiting& waiting = thread.waiting;
  if (waiting.flag != nullptr && *waiting.flag) return card_time();
  if (waiting.for_any_task && the<Schedule>().finished() != thread.tasks_seen) return card_time();
  return waiting.until;
}

// Runs the cards until a thread can go on. Null if none ever can.
HostThread* earliest_thread() {
  for (;;) {
    HostThread* first = nullptr;
    std::pair<double, std::uint64_t> best{kNever, 0};
    for (HostThread& thread : the<Turns>().threads) {
      if (const std::pair place{ready_at(thread), thread.ticket}; place < best) best = place, first = &thread;
    }
    if (best.first <= card_time()) return first;
    if (!the<Schedule>().step(best.first)) return nullptr;
  }
}

void count_sharers() { watch::sharing = std::ranges::count(host_threads(), false, &HostThread::idle) > 1; }

void give_turn(HostThread* next) {
  count_sharers();
  the<Turns>().holder = next;
  if (next != nullptr && next != own_thread) sem_post(&next->turn);
}

void hand_on() {
  HostThread* next = earliest_thread();
  if (next == nullptr && std::ranges::none_of(host_threads(), &HostThread::away)) name_deadlock();
  give_turn(next);
}

// A thread that waits in a call which the simulator does not know would keep its turn for ever. It shows by
// using no CPU time.
class Patrol {
 public:
  void look() {
    HostThread* holder = the<Turns>().holder;
    clockid_t clock{};
    timespec used{};
    if (holder == nullptr || holder->sleeps || pthread_getcpuclockid(holder->handle, &clock) != 0) return;
    clock_gettime(clock, &used);
    const std::pair seen{holder->number, used.tv_nsec};
    unchanged_ = std::exchange(last_, seen) == seen ? unchanged_ + 1 : 0;
    if (unchanged_ < kPatrolsToLoseTurn) return;
    send_away(*holder);
    holder->lender != nullptr ? give_turn(std::exchange(holder->lender, nullptr)) : hand_on();
  }

 private:
  static void send_away(HostThread& thread) {
    thread.away = true;
    thread.waiting = {};
    if (thread.fall_behind) std::exchange(thread.fall_behind, nullptr)(0);
    the<Streams>().share_knowledge();  // there is no telling whom it will hear from
  }

  std::pair<std::uint64_t, long> last_{};
  int unchanged_ = 0;
};

void sleep_until_turn(HostThread& self) {
  const int callers_errno = errno;
  for (Patrol patrol; the<Turns>().holder != &self;) {
    if (!wait_in_real_time(self.turn, kPatrolNanoseconds) && the<Turns>().holder != &self) patrol.look();
  }
  errno = callers_errno;
}

// Where threads run as they like, only a host function that has not ended can stop the cards.
void wait_without_turns(const Waiting& waiting) {
  Schedule& schedule = the<Schedule>();
  const std::uint64_t seen = schedule.finished();
  while (schedule.now() < waiting.until && (waiting.flag == nullptr || !*waiting.flag) &&
         (!waiting.for_any_task || schedule.finished() == seen)) {
    if (schedule.step(waiting.until)) continue;
    const Unlock unlock;
    const timespec moment{0, 100'000};
    clock_nanosleep(CLOCK_MONOTONIC, 0, &moment, nullptr);
  }
}

void record_work(HostThread& thread) {
  if (thread.work_end - thread.work_start >= kLeastRecorded)
    record(trace::HostWork{thread.number, trace_time(thread.work_start), trace_time(thread.work_end)});
  thread.work_start = thread.work_end;
}

// After the thread's own destructors.
void end_thread(void* /*thread*/) {
  bool only_idle_left = false;
  {
    const Lock lock;
    HostThread& self = this_host_thread();
    name_suspects();
    catch_up();
    record_work(self);
    the<SharedAccesses>().remove(own_stack());  // a later thread may get it
    release_at(self.handle);
    wake_waiters(self.handle, 1, host_cost::kWakeThread);
    the<Turns>().cpu_time_of_ended += cpu_time_of(self);
    drop_host_thread(self);
    own_thread = nullptr;
    the<Streams>().forget_what_all_know();
    only_idle_left = !host_threads().empty() && std::ranges::all_of(host_threads(), &HostThread::idle);
    only_idle_left || host_threads().empty() ? give_turn(nullptr) : hand_on();
  }
  if (only_idle_left) std::exit(0);  // the main thread has left by pthread_exit
  running = Running::runtime;
}

Turns::Turns() {
  pthread_key_create(&ending, end_thread);
  pthread_atfork(lock_for_fork, unlock_after_fork, [] {
    const RunningAs as(Running::runtime);
    if (checked) host_threads().remove_if([](const HostThread& thread) { return &thread != own_thread; });
    the<Turns>().holder = own_thread;
    unlock_after_fork();
  });
}

void become_thread(HostThread& thread) {
  own_thread = &thread;
  thread.handle = pthread_self();
  pthread_setspecific(the<Turns>().ending, &thread);
}

HostThread& new_thread() {
  Turns& turns = the<Turns>();
  HostThread& thread = turns.threads.emplace_back();
  thread.number = ++turns.numbered;
  thread.ticket = ++turns.tickets;
  sem_init(&thread.turn, 0, 0);
  return thread;
}

}  // namespace

Range own_stack() {
  pthread_attr_t attributes{};
  void* begin = nullptr;
  size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {~Address{0}, ~Address{0}};  // no /proc
  pthread_attr_getstack(&attributes, &begin, &bytes);
  pthread_attr_destroy(&attributes);
  return {address_of(begin), address_of(begin) + bytes};
}

bool wait_in_real_time(sem_t& semaphore, long nanoseconds) {
  timespec deadline{};
  clock_gettime(CLOCK_REALTIME, &deadline);
  const auto [seconds, rest] = std::ldiv(deadline.tv_nsec + nanoseconds, 1'000'000'000);
  deadline = {deadline.tv_sec + seconds, rest};
  const Unlock unlock;
  return sem_timedwait(&semaphore, &deadline) == 0;
}

std::list<HostThread>& host_threads() { return the<Turns>().threads; }

HostThread& this_host_thread() {
  if (own_thread != nullptr) return *own_thread;
  const Lock lock;
  if (!checked) return host_threads().empty() ? new_thread() : host_threads().front();
  HostThread& thread = new_thread();  // the main thread, or one that began behind the simulator's back
  become_thread(thread);
  thread.away = host_threads().size() > 1;
  if (!thread.away) the<Turns>().holder = &thread, own_stack_top = main_stack_top();
  return thread;
}

bool wait_for(Waiting waiting) {
  if (!checked) return wait_without_turns(waiting), false;
  HostThread& self = this_host_thread();
  Turns& turns = the<Turns>();
  self.waiting_since = card_time();
  self.waiting = waiting;
  self.ticket = ++turns.tickets;
  self.tasks_seen = the<Schedule>().finished();
  self.woken = false;
  if (std::exchange(self.away, false)) the<Streams>().share_knowledge();
  if (self.lender != nullptr) {
    give_turn(std::exchange(self.lender, nullptr));
  } else if (turns.holder == &self || turns.holder == nullptr) {
    hand_on();
  }
  sleep_until_turn(self);
  if (waiting.key != 0)
    self.rested += card_time() - self.waiting_since;  // a wait for the GPU keeps its core busy
  self.signalling_since = card_time();
  self.signals = 0;
  self.waiting = {};
  return self.woken;
}

void spend(double time) { wait_for({.until = card_time() + time}); }

void wait_until_done(const TaskPtr& task) {
  const TaskPtr kept = task;  // NOLINT(performance-unnecessary-copy-initialization): others run meanwhile
  if (!kept->done) wait_for({.flag = &kept->done});
}

void catch_up() {
  if (!checked) return;
  HostThread& self = this_host_thread();
  const Cost cost = take_counted_work();
  self.worked += cost.time;
  if (self.fall_behind) {
    wait_for({.flag = std::exchange(self.fall_behind, nullptr)(cost.time), .what = "its stream"});
    return;
  }
  const double start = card_time();
  if (cost.time < kLeastShared || host_threads().size() == 1) {
    spend(cost.time);
  } else {
    const TaskPtr work = the<Schedule>().begin_host_work(cost);
    wait_for({.flag = &work->done, .works = true});
  }
  if (self.host_function != nullptr) return;
  if (start - self.work_end > kLongestJoinedGap) record_work(self), self.work_start = start;
  self.work_end = card_time();
}

// The longer a thread does nothing but signal, the further it may run ahead.
void catch_up_roughly() {
  HostThread& self = this_host_thread();
  const auto signals = static_cast<double>(++self.signals);
  const double slack =
      std::min(signals * kSlackForSignal, (card_time() - self.signalling_since) * kMostSlack);
  if (!self.fall_behind && !self.away && counted_time() < slack) return;
  const std::pair before{self.signals, self.signalling_since};
  catch_up();
  std::tie(self.signals, self.signalling_since) = before;
}

double host_time() { return catch_up(), card_time(); }

int wake_waiters(Address key, int most, double delay) {
  int count = 0;
  for (; count < most; ++count) {
    HostThread* first = nullptr;
    for (HostThread& thread : host_threads()) {
      if (thread.waiting.key == key && (first == nullptr || thread.ticket < first->ticket)) first = &thread;
    }
    if (first == nullptr) break;
    first->waiting = {.until = card_time() + counted_time() + delay};
    first->woken = true;
    if (std::exchange(first->idle, false)) count_sharers();
  }
  return count;
}

bool will_go_on(const HostThread& thread) {
  return thread.away || thread.waiting.works || ready_at(thread) != kNever;
}

bool others_can_go_on() {
  return the<Schedule>().is_busy() || std::ranges::any_of(host_threads(), will_go_on);
}

HostThread& add_host_thread(double delay) {
  const HostKnowledge knows = this_host_thread().knows;
  HostThread& thread = new_thread();
  has_had_threads = true;
  count_sharers();
  thread.knows = {knows.work, seal_accesses()};
  thread.born = card_time();
  thread.waiting = {.until = card_time() + delay};
  return thread;
}

void take_first_turn(HostThread& thread, const void* frame) {
  own_stack_top = address_of(frame);
  become_thread(thread);
  sleep_until_turn(thread);
  thread.waiting = {};
}

void drop_host_thread(HostThread& thread) {
  host_threads().remove_if([&](const HostThread& other) { return &other == &thread; });
}

void lend_turn(HostThread& borrower) {
  HostThread& self = this_host_thread();
  borrower.lender = &self;
  give_turn(&borrower);
  sleep_until_turn(self);
}

double cpu_time_of(const HostThread& thread) {
  return (thread.waiting.key != 0 ? thread.waiting_since : card_time()) - thread.born - thread.rested;
}

double process_cpu_time() {
  double sum = the<Turns>().cpu_time_of_ended;
  for (const HostThread& thread : host_threads()) sum += cpu_time_of(thread);
  return sum;
}

void record_last_work() {
  for (HostThread& thread : host_threads()) record_work(thread);
}

}  // namespace gpusim
