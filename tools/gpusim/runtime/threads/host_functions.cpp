#include "threads/host_functions.h"

#include <cstdlib>
#include <cstring>
#include <iostream>
#include <utility>

#include "failures.h"
#include "memory/uses.h"
#include "memory/watch.h"
#include "ordering/early_accesses.h"
#include "report.h"
#include "threads/turns.h"
#include "time/host_work.h"

namespace gpusim {
namespace {

constexpr long kUncheckedPatience = 100'000'000;  // nanoseconds for which the thread that queues it waits
constexpr double kPatienceAtExit = 1e6;
constexpr size_t kMostRunsTouched = 1024;  // further accesses are kept as a bit for each byte

struct HostFunction {
  OperationPtr operation;
  std::function<void()> function;
  std::vector<Footprint> touched{};
  std::map<std::tuple<Address, Site, Access, Space>, size_t> by_page{};  // places in `touched`
  bool freed = false;
  sem_t returned{};  // where there are no turns

  void touch(Range range, Access access, Space space, Site site) {
    // The last few may still be growing.
    for (size_t i = touched.size(); i > 0 && i + 8 > touched.size(); --i) {
      Footprint& run = touched[i - 1];
      const bool adjoins = range.begin <= run.range.end && range.end >= run.range.begin;
      if (run.sites[0].first != site || run.access != access || run.space != space || !adjoins) continue;
      if (run.bytes.exists()) break;
      run.range = run.sites[0].second = run.range.hull(range);
      return;
    }
    const auto add = [&](ByteSet bytes) {
      touched.push_back({range, access, space, std::move(bytes), {{site, range}}});
    };
    const Range page = watch::page_around(range.begin);
    if (touched.size() < kMostRunsTouched || range.end > page.end) return add({});
    const auto [place, is_first] = by_page.try_emplace({page.begin, site, access, space}, touched.size());
    if (is_first) add(ByteSet(page));
    Footprint& scattered = touched[place->second];
    scattered.bytes.add(range);
    scattered.range = scattered.sites[0].second = scattered.range.hull(range);
  }

  void check() {
    for (Footprint& footprint : touched) {
      if (footprint.space != Space::pageable || !freed) the<Races>().add(*operation, std::move(footprint));
    }
    touched.clear();
    by_page.clear();
    if (the<Streams>().is_known_to_all(operation->tick)) the<Races>().forget(*operation);
  }
};
thread_local HostFunction* host_function = nullptr;
thread_local Range function_stack;

struct FunctionThread {
  HostThread* thread;
  std::shared_ptr<HostFunction> job{};
};
struct FunctionThreads : std::list<FunctionThread> {};

// Any thread may use the standard streams.
bool cannot_race_on(Address address) {
  const auto in = [=](const auto& object) { return address - address_of(&object) < sizeof object; };
  return function_stack.holds(address) || in(std::cout) || in(std::cerr) || in(std::clog);
}

// A program may end without waiting for them. They get their chance, which shows their races.
void let_functions_end() {
  if (!takes_turns() || host_function != nullptr) return;
  const Lock lock;
  double deadline = kNever;
  while (the<EarlyAccesses>().is_open() && others_can_go_on() && host_time() < deadline) {
    const double now = the<Schedule>().now();
    deadline = the<Schedule>().is_busy() ? kNever : std::min(deadline, now + kPatienceAtExit);
    wait_for({.until = now + kPatienceAtExit / 1000, .for_any_task = true});
  }
}

void hold_up_stream(Operation& operation) {
  static const bool registered = std::atexit(let_functions_end) == 0;
  if (!registered) stop(1, "out of host memory");
  operation.unfinished = operation.task->open = true;
  the<EarlyAccesses>().open();
  if (!operation.late) operation.heard.accesses = seal_accesses();
  operation.late = true;
}

void call_function(HostFunction& job) {
  host_function = &job;
  last_error = cudaSuccess;
  {
    const Unlock unlock;
    const RunningAs as(Running::host_function);
    job.function();
  }
  if (!checked) sem_post(&job.returned);
  name_suspects();
  job.check();
  host_function = nullptr;
  Operation& operation = *job.operation;
  if (operation.unfinished) {
    catch_up();
    operation.task->open = false;
    the<Streams>().carry_out_held(job.operation);
    the<EarlyAccesses>().close();
  } else {
    operation.task->cost.time += take_counted_work().time;
  }
}

void* serve_with_turns(void* data) {
  running = Running::runtime;
  FunctionThread& self = *static_cast<FunctionThread*>(data);
  const Lock lock;
  take_first_turn(*self.thread);
  function_stack = own_stack();
  for (HostThread& thread = *self.thread;; wait_for({.key = address_of(&self)})) {
    call_function(*self.job);
    self.job = nullptr;
    thread.host_function = nullptr;
    thread.fall_behind = nullptr;
    thread.idle = true;
    the<Streams>().forget_what_all_know();
  }
}

void* serve_once(void* data) {
  running = Running::runtime;
  const Lock lock;
  const std::unique_ptr<std::shared_ptr<HostFunction>> job(static_cast<std::shared_ptr<HostFunction>*>(data));
  call_function(**job);
  return nullptr;
}

void start_real_thread(void* (*serve)(void*), void* data) {
  pthread_t handle{};
  if (const int error = pthread_create(&handle, nullptr, serve, data); error != 0)
    stop(1, std::string("cannot start a thread for a host function: ") + std::strerror(error));
  pthread_detach(handle);
}

// There is no telling whom it signals, so the host is taken to have heard from it.
void run_without_turns(const std::shared_ptr<HostFunction>& job) {
  the<Streams>().learn_of(*job->operation);
  sem_init(&job->returned, 0, 0);
  hold_up_stream(*job->operation);
  start_real_thread(serve_once, new std::shared_ptr<HostFunction>(job));
  wait_in_real_time(job->returned, kUncheckedPatience);
}

FunctionThread& idle_function_thread() {
  for (HostThread& thread : host_threads()) {
    if (thread.idle && thread.server != nullptr) return *static_cast<FunctionThread*>(thread.server);
  }
  FunctionThread& added = the<FunctionThreads>().emplace_back(FunctionThread{&add_host_thread(kNever)});
  added.thread->server = &added;
  start_real_thread(serve_with_turns, &added);
  return added;
}

}  // namespace

void run_host_function(const OperationPtr& operation, std::function<void()> function, const void* argument) {
  operation->task->cost = {Engine::host_functions, host_cost::kHostFunction};
  operation->argument = address_of(argument);
  const auto job = std::make_shared<HostFunction>(HostFunction{operation, std::move(function)});
  if (!checked) return run_without_turns(job);
  FunctionThread& server = idle_function_thread();
  HostThread& thread = *server.thread;
  server.job = job;
  thread.idle = false;
  thread.knows = {the<Streams>().clock_through(*operation)};
  thread.host_function = operation.get();
  thread.fall_behind = [job = job.get()](double time_so_far) {
    job->check();
    hold_up_stream(*job->operation);
    job->operation->task->cost.time += time_so_far;
    return &job->operation->task->reached;
  };
  lend_turn(thread);
}

bool host_function_touches(Range range, Access access, Space space, Site site) {
  if (host_function == nullptr) return false;
  if (!cannot_race_on(range.begin)) host_function->touch(range, access, space, site);
  return true;
}

// Whoever hears of this knows that the stream has come so far.
void host_function_releases() {
  if (host_function == nullptr) return;
  host_function->check();
  the<Streams>().learn_of(*host_function->operation);
}

void host_function_acquires(const HostKnowledge& heard) {
  if (host_function == nullptr) return;
  host_function->check();
  the<Streams>().merge(host_function->operation->heard, heard);
}

void host_function_frees() {
  if (host_function != nullptr) host_function->freed = true;
}

}  // namespace gpusim
