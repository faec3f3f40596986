// The program's threads run one at a time: always the earliest in modelled time. So a run repeats exactly,
// and the schedule's time is the running thread's, but for the work that it has not yet caught up with.
//
// Without the hooks the threads run as they like, and all count as one.
//
// The lock must be held for all of this. Whatever waits lets go of it meanwhile.

#pragma once

#include <pthread.h>
#include <semaphore.h>

#include <functional>
#include <list>

#include "memory/byte_set.h"
#include "ordering/clock.h"
#include "time/schedule.h"

namespace gpusim {

struct Operation;

// The first of these to happen ends a wait.
struct Waiting {
  double until = kNever;
  const bool* flag = nullptr;  // is set
  bool for_any_task = false;   // to end
  Address key = 0;             // another thread wakes those that wait on it

  bool works = false;            // the flag is that of its own work
  const char* what = "the GPU";  // for the diagnosis of a deadlock
};

struct HostThread {
  std::uint64_t number = 0;  // in the order of creation, from 1
  pthread_t handle{};
  HostKnowledge knows{};
  const Operation* host_function = nullptr;  // that it is running
  void* server = nullptr;                    // of a thread for host functions

  Waiting waiting{};
  std::uint64_t ticket = 0, tasks_seen = 0;  // when it began to wait
  bool woken = false;
  bool idle = false;  // it belongs to a pool, and is told all that it needs with its next job
  bool away = false;  // it has lost its turn while it waited for something outside the simulator
  bool sleeps = false;
  sem_t turn{};

  // A host function begins ahead of its time, on the turn of the thread that queues it.
  HostThread* lender = nullptr;
  std::function<const bool*(double time_so_far)> fall_behind{};  // gives the flag to wait for

  double born = 0, rested = 0;          // the second is the time for which it has used no core
  double worked = 0;                    // in its own code
  double work_start = 0, work_end = 0;  // not yet in the trace
  double waiting_since = 0, signalling_since = 0;
  std::uint64_t signals = 0;

  // For the diagnosis of a deadlock.
  Site in_call = nullptr, spins_at = nullptr;
  std::array<void*, 16> callers{};
  int spins_in_vain = 0;
  const char* idles = nullptr;  // how, if it has done so since the run came to a standstill
};

inline thread_local constinit Address own_stack_top = 0;
inline constinit bool has_had_threads = false;  // other than the main one

// Whether the calling code is the program's host code, and its threads take turns. This needs no lock.
[[gnu::always_inline]] inline bool takes_turns() {
  return checked && (running == Running::host || running == Running::host_function);
}

HostThread& this_host_thread();
std::list<HostThread>& host_threads();  // that have not ended

// Lets the time of the work that this thread has done pass. Whatever others can see comes after this.
void catch_up();
void catch_up_roughly();  // for signals, which may come too thick for a change of threads at each
double host_time();       // after catching up

bool wait_for(Waiting waiting);  // true if another thread ended the wait
void spend(double time);
void wait_until_done(const TaskPtr& task);
int wake_waiters(Address key, int most, double delay);  // returns how many
bool will_go_on(const HostThread& thread);              // with no help from another thread or from the cards
bool others_can_go_on();

// The thread that is added must begin by calling take_first_turn. It ends by itself.
HostThread& add_host_thread(double delay);
void take_first_turn(HostThread& thread, const void* frame = __builtin_frame_address(0));
void drop_host_thread(HostThread& thread);  // that could not be started

void lend_turn(HostThread& borrower);  // returns when that one waits

Range own_stack();                                           // with the thread's own variables
bool wait_in_real_time(sem_t& semaphore, long nanoseconds);  // false if the time ran out

double cpu_time_of(const HostThread& thread);
double process_cpu_time();
void record_last_work();

}  // namespace gpusim
