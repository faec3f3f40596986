// OpenMP, as g++ calls it. Its own library waits in ways that the simulator cannot see, so the teams and the
// sharing of work are made here, of threads that take turns. A task is run at once by the thread that makes
// it, as OpenMP allows. That library does the same for a taskloop, since it knows of no team.

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <utility>

#include "hooks/host_code.h"
#include "ordering/streams.h"
#include "report.h"

using namespace gpusim;

namespace {

using Index = unsigned long long;  // wraps as a long does

// A loop, a single or a set of sections, which the members of a team share.
struct SharedWork {
  Index first = 0, step = 1, count = 0, chunk = 1;
  bool guided = false;
  Index taken = 0, ordered_until = 0;
  int left_by = 0;
  void* copied = nullptr;
};

struct Team {
  int size = 1, level = 0, active_level = 0;
  void (*run)(void*) = nullptr;
  void* data = nullptr;
  int arrived = 0;
  std::map<std::uint64_t, SharedWork> shared{};  // in the order in which each member meets them
};

struct Member {
  Team* team = nullptr;
  int number = 0;
  std::uint64_t met = 0;
  int asked_threads = 0;   // by omp_set_num_threads, here or before the team was made
  Index from = 0, to = 0;  // its piece of a loop
};
thread_local Member member;

struct PoolThread {
  HostThread* thread = nullptr;
  Member job{};
};
thread_local std::list<PoolThread>* thread_pool = nullptr;  // for the teams that this thread leads

Team& own_team() {
  if (member.team == nullptr) member.team = new Team;
  return *member.team;
}

void wait_in_team(const void* key, const char* what) {
  remember_callers(this_host_thread());
  wait_for({.key = address_of(key), .what = what});
}

void wake_team(const void* key) { wake_waiters(address_of(key), INT_MAX, host_cost::kWakeSpinner); }

// At a region's end only the first member waits.
void team_barrier(bool waits = true) {
  const Lock lock;
  Team& team = own_team();
  if (team.size == 1) return;
  catch_up();
  release_at(address_of(&team));
  if (++team.arrived == team.size) {
    team.arrived = 0;
    wake_team(&team);
  } else if (waits) {
    wait_in_team(&team, "the rest of its OpenMP team");
  }
  acquire_at(address_of(&team));
}

void* serve_in_pool(void* data) {
  PoolThread& self = *static_cast<PoolThread*>(data);
  for (;;) {
    {
      const Lock lock;
      self.thread = &this_host_thread();
      self.thread->idle = self.job.team == nullptr;
      the<Streams>().forget_what_all_know();
      while (self.job.team == nullptr) wait_for({.key = address_of(&self)});
      member = std::exchange(self.job, {});
      acquire_at(address_of(member.team));
    }
    member.team->run(member.team->data);
    team_barrier(false);
  }
}

int threads_wanted() {
  if (member.asked_threads > 0) return member.asked_threads;
  const char* setting = std::getenv("OMP_NUM_THREADS");
  const long count = setting != nullptr ? std::strtol(setting, nullptr, 10) : 0;
  return count > 0 && count < INT_MAX ? static_cast<int>(count) : kHostCores;
}

void hire_member(std::list<PoolThread>::iterator place, Member job) {
  if (const Lock lock; place->thread != nullptr) {
    place->job = job;
    wake_team(&*place);
    return;
  }
  place->job = job;
  pthread_t handle{};
  if (pthread_create(&handle, nullptr, serve_in_pool, &*place) != 0) stop(1, "cannot start OpenMP's threads");
}

// A region within a team's has one thread, as by OpenMP's default.
void run_region(void (*run)(void*), void* data, unsigned threads, const SharedWork* work = nullptr) {
  std::unique_ptr<Team> team;
  std::list<PoolThread>::iterator place;
  const Member outer = (own_team(), member);
  {
    const Signalling signalling;
    const int size = outer.team->active_level > 0 ? 1
                     : threads > 0                ? static_cast<int>(threads)
                                                  : threads_wanted();
    team = std::make_unique<Team>(
        Team{size, outer.team->level + 1, outer.team->active_level + (size > 1 ? 1 : 0), run, data});
    if (work != nullptr) team->shared[1] = *work;
    if (thread_pool == nullptr) thread_pool = new std::list<PoolThread>;
    while (std::cmp_less(thread_pool->size() + 1, size)) thread_pool->emplace_back();
    place = thread_pool->begin();
    release_at(address_of(team.get()));
  }
  const std::uint64_t met = work != nullptr ? 1 : 0;
  for (int number = 1; number < team->size; ++number)
    hire_member(place++, {team.get(), number, met, outer.asked_threads});
  member = {team.get(), 0, met, outer.asked_threads};
  run(data);
  team_barrier();
  member = outer;
  const Lock lock;
  team = nullptr;
}

SharedWork loop_of(Index first, Index end, Index step, bool upward, bool is_empty, Index chunk, bool guided) {
  const Index count = is_empty ? 0 : upward ? (end - first - 1) / step + 1 : (first - end - 1) / -step + 1;
  const Index share = (count + own_team().size - 1) / own_team().size;
  return {first, step, count, chunk > 0 ? chunk : std::max<Index>(share, 1), guided};
}

SharedWork loop_of(long first, long end, long step, long chunk, bool guided) {
  return loop_of(first, end, step, step > 0, step > 0 ? first >= end : first <= end, chunk, guided);
}

SharedWork& current_work() { return own_team().shared[member.met]; }

SharedWork& meet_work(const SharedWork& work) {
  own_team();
  member.from = member.to = 0;
  return member.team->shared.try_emplace(++member.met, work).first->second;
}

void leave_work(bool waits) {
  if (waits) team_barrier();
  const Lock lock;
  if (++current_work().left_by == own_team().size) own_team().shared.erase(member.met);
}

void wait_for_order() {
  const Signalling signalling;
  catch_up();
  SharedWork& work = current_work();
  while (work.ordered_until != member.from) wait_in_team(&work, "its turn in an ordered loop");
  acquire_at(address_of(&work));
}

template <class Value>
bool next_piece(Value* from, Value* to, bool ordered) {
  if (ordered && member.from != member.to) wait_for_order();
  const Signalling signalling;
  SharedWork& work = current_work();
  if (ordered && member.from != member.to) {
    work.ordered_until = member.to;
    release_at(address_of(&work));
    wake_team(&work);
  }
  const Index left = work.count - work.taken;
  member.from = work.taken;
  member.to = work.taken += std::min(left, std::max(work.chunk, work.guided ? left / own_team().size : 0));
  *from = static_cast<Value>(work.first + member.from * work.step);
  *to = static_cast<Value>(work.first + member.to * work.step);
  return left > 0;
}

template <class Value>
bool first_piece(const SharedWork& work, Value* from, Value* to) {
  if (const Lock lock; meet_work(work).count == 0) return false;
  return next_piece(from, to, false);
}

unsigned next_section() {
  unsigned from = 0, to = 0;
  return next_piece(&from, &to, false) ? from : 0;
}

// OpenMP's locks are too small to hold a mutex.
pthread_mutex_t* mutex_for(const void* name) {
  struct Mutexes : std::map<const void*, pthread_mutex_t> {};
  const Lock lock;
  return &the<Mutexes>()
              .try_emplace(name, pthread_mutex_t PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP)
              .first->second;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUSIM_PIECES(kind, ordered)                                                           \
  bool GOMP_loop_##kind##_next(long* from, long* to) { return next_piece(from, to, ordered); } \
  bool GOMP_loop_ull_##kind##_next(Index* from, Index* to) { return next_piece(from, to, ordered); }

// The last argument names the chunk size. There is none for a schedule that is chosen at run time.
#define GPUSIM_LOOP(kind, ordered, guided, size, ...)                                                       \
  GPUSIM_PIECES(kind, ordered)                                                                              \
  bool GOMP_loop_##kind##_start(long first, long end, long step, __VA_OPT__(long __VA_ARGS__, ) long* from, \
                                long* to) {                                                                 \
    return first_piece(loop_of(first, end, step, size, guided), from, to);                                  \
  }                                                                                                         \
  bool GOMP_loop_ull_##kind##_start(bool up, Index first, Index end, Index step,                            \
                                    __VA_OPT__(Index __VA_ARGS__, ) Index* from, Index* to) {               \
    return first_piece(loop_of(first, end, step, up, up ? first >= end : first <= end, size, guided), from, \
                       to);                                                                                 \
  }                                                                                                         \
  void GOMP_parallel_loop_##kind(void (*run)(void*), void* data, unsigned threads, long first, long end,    \
                                 long step, __VA_OPT__(long __VA_ARGS__, ) unsigned /*flags*/) {            \
    const SharedWork work = loop_of(first, end, step, size, guided);                                        \
    run_region(run, data, threads, &work);                                                                  \
  }

#define GPUSIM_OMP_LOCK(kind)                                                  \
  void omp_init_##kind(void* /*lock*/) {}                                      \
  void omp_destroy_##kind(void* /*lock*/) {}                                   \
  void omp_set_##kind(void* lock) { pthread_mutex_lock(mutex_for(lock)); }     \
  void omp_unset_##kind(void* lock) { pthread_mutex_unlock(mutex_for(lock)); } \
  int omp_test_##kind(void* lock) { return pthread_mutex_trylock(mutex_for(lock)) == 0 ? 1 : 0; }

#define GPUSIM_NOT_SIMULATED(name, what)                                                         \
  void name() {                                                                                  \
    running = Running::runtime;                                                                  \
    stop(1, "unsupported: " what " is not simulated; with --unchecked it runs on real threads"); \
  }
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chooses these names
extern "C" {

void GOMP_parallel(void (*run)(void*), void* data, unsigned threads, unsigned /*flags*/) {
  run_region(run, data, threads);
}
void GOMP_barrier() { team_barrier(); }

GPUSIM_LOOP(dynamic, false, false, chunk, chunk)
GPUSIM_LOOP(nonmonotonic_dynamic, false, false, chunk, chunk)
GPUSIM_LOOP(guided, false, true, chunk, chunk)
GPUSIM_LOOP(nonmonotonic_guided, false, true, chunk, chunk)
GPUSIM_LOOP(runtime, false, false, 1)
GPUSIM_LOOP(nonmonotonic_runtime, false, false, 1)
GPUSIM_LOOP(maybe_nonmonotonic_runtime, false, false, 1)
GPUSIM_LOOP(ordered_static, true, false, chunk, chunk)
GPUSIM_LOOP(ordered_dynamic, true, false, chunk, chunk)
GPUSIM_LOOP(ordered_guided, true, true, chunk, chunk)
GPUSIM_LOOP(ordered_runtime, true, false, 1)
void GOMP_loop_end() { leave_work(true); }
void GOMP_loop_end_nowait() { leave_work(false); }
void GOMP_ordered_start() { wait_for_order(); }
void GOMP_ordered_end() {}

unsigned GOMP_sections_start(unsigned count) {
  if (const Lock lock; meet_work({.first = 1, .count = count}).count == 0) return 0;
  return next_section();
}
unsigned GOMP_sections_next() { return next_section(); }
void GOMP_sections_end() { leave_work(true); }
void GOMP_sections_end_nowait() { leave_work(false); }
void GOMP_parallel_sections(void (*run)(void*), void* data, unsigned threads, unsigned count,
                            unsigned /*flags*/) {
  const SharedWork work{.first = 1, .count = count};
  run_region(run, data, threads, &work);
}

bool GOMP_single_start() {
  const bool first = GOMP_sections_start(1) != 0;
  leave_work(false);
  return first;
}
void* GOMP_single_copy_start() {
  if (GOMP_sections_start(1) != 0) return nullptr;
  team_barrier();
  const Lock lock;
  void* const copied = current_work().copied;
  leave_work(false);
  return copied;
}
void GOMP_single_copy_end(void* copied) {
  const Lock lock;
  current_work().copied = copied;
  leave_work(true);
}

void GOMP_task(void (*run)(void*), void* data, void (*copy)(void*, void*), long bytes, long alignment) {
  static constinit bool said = false;
  if (const Lock lock; own_team().size > 1 && !std::exchange(said, true))
    std::fputs("Note: OpenMP's tasks run one after another here, so their times and races get no verdict.\n",
               stderr);
  if (copy == nullptr) return run(data);
  void* const own = std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
  copy(own, data);
  run(own);
  std::free(own);
}

void GOMP_critical_name_start(void* name) { pthread_mutex_lock(mutex_for(name)); }
void GOMP_critical_name_end(void* name) { pthread_mutex_unlock(mutex_for(name)); }
void GOMP_critical_start() { GOMP_critical_name_start(nullptr); }
void GOMP_critical_end() { GOMP_critical_name_end(nullptr); }
void GOMP_atomic_start() { GOMP_critical_name_start(&checked); }
void GOMP_atomic_end() { GOMP_critical_name_end(&checked); }
GPUSIM_OMP_LOCK(lock)
GPUSIM_OMP_LOCK(nest_lock)

// Cancelling is off, as by default.
bool GOMP_barrier_cancel() { return team_barrier(), false; }
bool GOMP_loop_end_cancel() { return leave_work(true), false; }
bool GOMP_sections_end_cancel() { return leave_work(true), false; }

int omp_get_thread_num() { return member.number; }
int omp_get_num_threads() { return own_team().size; }
int omp_get_level() { return own_team().level; }
int omp_get_active_level() { return own_team().active_level; }
int omp_in_parallel() { return own_team().active_level > 0 ? 1 : 0; }
int omp_get_max_threads() { return threads_wanted(); }
int omp_get_num_procs() { return kHostCores; }
void omp_set_num_threads(int count) { member.asked_threads = std::max(count, 1); }

GPUSIM_NOT_SIMULATED(GOMP_loop_start, "an OpenMP loop with a scan or a task reduction")
GPUSIM_NOT_SIMULATED(GOMP_loop_ull_start, "an OpenMP loop with a scan or a task reduction")
GPUSIM_NOT_SIMULATED(GOMP_loop_ordered_start, "an OpenMP loop with a task reduction")
GPUSIM_NOT_SIMULATED(GOMP_sections2_start, "an OpenMP task reduction")
GPUSIM_NOT_SIMULATED(GOMP_parallel_reductions, "an OpenMP task reduction")
GPUSIM_NOT_SIMULATED(GOMP_doacross_post, "an OpenMP loop with ordered dependences")
GPUSIM_NOT_SIMULATED(GOMP_doacross_ull_post, "an OpenMP loop with ordered dependences")
GPUSIM_NOT_SIMULATED(__kmpc_fork_call, "clang's OpenMP, unlike that of g++,")
}
// NOLINTEND(bugprone-reserved-identifier)
