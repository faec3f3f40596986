#include "kernel/signals.h"

#include <cstring>

#include "kernel/accesses.h"
#include "kernel/progress.h"
#include "kernel/second_run.h"
#include "kernel/threads.h"
#include "report.h"

namespace gpusim {
namespace {

constexpr unsigned kRepeatsInTurn = 4;
constexpr unsigned kMostPatience = 4096;
constexpr std::uint64_t kLongestStandstill = 4'000'000;  // in switches between threads

template <class T>
T& value_at(Address address) {
  return *reinterpret_cast<T*>(pointer_to(address));
}

Bits load(Range range) {
  const Address at = range.begin;
  if (range.size() >= 8) return value_at<std::uint64_t>(at);
  if (range.size() == 4) return value_at<std::uint32_t>(at);
  return range.size() == 2 ? value_at<std::uint16_t>(at) : value_at<std::uint8_t>(at);
}

void store(Range range, Bits value) {
  if (range.size() == 8) value_at<std::uint64_t>(range.begin) = value;
  if (range.size() == 4) value_at<std::uint32_t>(range.begin) = static_cast<std::uint32_t>(value);
  if (range.size() == 2) value_at<std::uint16_t>(range.begin) = static_cast<std::uint16_t>(value);
}

void step_back(std::vector<Thread*>& until) {
  until.push_back(this_gpu_thread);
  suspend();
}

// Gives up once threads have done nothing but poll, and go round barriers between their polls, for long.
void check_for_standstill(Address address, Site site) {
  Grid& grid = *this_grid;
  const std::uint64_t now = grid.advances + grid.started + Shadow::patches_made;
  if (grid.standstill.since != now) grid.standstill = {now, 0};
  grid.standstill.switches +=
      std::min<std::uint64_t>(std::exchange(this_block->switches, 0), 4 * grid.threads.size());
  if (grid.standstill.switches < kLongestStandstill) return;
  const Allocation* allocation = the<Memory>().near(address);
  give_up(site,
          "keeps reading " + (allocation != nullptr ? allocation->describe(address) : "one address") +
              ", and no running thread changes it. Either that is a deadlock, or it waits for the host" +
              (grid.started < grid.blocks ? ", another kernel or a block that has no room to start"
                                          : " or another kernel") +
              ", which is not simulated",
          "check that some thread sets the flag or frees the lock; end the kernel where it would wait for "
          "the whole "
          "grid, and order it with other work by streams and events");
}

// A volatile read, or an atomic that changes nothing. True if the thread keeps coming back to it; then the
// others have had a turn.
bool poll(Range range, Site site) {
  Polling& polling = this_gpu_thread->extras().polling;
  const Bits value = load(range);
  if (polling.site != site || polling.address != range.begin) {
    if (++polling.others >= polling.patience) {
      polling = {site, range.begin, value, 0, std::min(2 * polling.patience, kMostPatience), 0};
    }
    return false;
  }
  polling.others = 0;
  if (std::exchange(polling.value, value) != value) ++this_grid->advances;
  if (++polling.repeats % kRepeatsInTurn != 0) return false;
  leave_patterns();
  ++this_grid->polls;
  check_for_standstill(range.begin, site);
  step_back(this_block->paused);
  return true;
}

// How often the busiest words of global memory are updated. Words that share a counter wear it down, which
// leaves it to the one that has most of its updates.
struct Updates {
  struct Counter {
    Address address = 0;
    std::uint64_t count = 0;
    Address latest_float = 0;
  };
  std::array<Counter, 1024> counters{};
  std::uint64_t all = 0;

  Counter& counter_of(Address address) { return counters[address / 4 % counters.size()]; }

  void add(Address address) {
    Counter& counter = counter_of(address);
    if (counter.count == 0) counter.address = address;
    counter.address == address ? ++counter.count : --counter.count;
    ++all;
  }
};
constinit Updates updates;

// Null for the thread's own stack, and for a bad address.
const Reach* check_atomic(Range range, Site site, Atomic kind, Scope scope) {
  BlockOrder& order = this_block->order;
  if (range.size() == 4 && kind == Atomic::counts && !has_block_atomics && !order.any_fences() &&
      is_plainly_good<4, Access::atomic>(range.begin, site)) {
    return kernel_accesses.slot(site, Access::atomic);
  }
  Reach* reach = find_reach(range, {site, Access::atomic, false, kind, scope}, Form::scalar);
  if (reach == nullptr) return nullptr;
  if (order.any_fences()) order.acquire(this_gpu_thread->extras().knowledge, range.begin);
  check_reached(*reach, range, Form::scalar);
  if (order.any_fences()) order.release(this_gpu_thread->extras().knowledge, range.begin);
  return reach;
}

}  // namespace

void fence(Scope scope) {
  require_kernel("__threadfence");
  const RunningAs as(Running::runtime);
  leave_patterns();
  this_grid->has_fenced = true;
  if (scope == Scope::system) this_grid->operation.signals = true;
  this_block->order.fence(scope != Scope::block);
}

// One kernel thread runs at a time, so a plain update is atomic.
Bits atomically(void* address, size_t bytes, bool is_integer, Atomic kind, Scope scope, AtomicUpdate update,
                Bits operand, Bits expected) {
  require_kernel("a CUDA atomic");
  const RunningAs as(Running::runtime);
  const Site site = __builtin_return_address(0);
  const Range range{address_of(address), address_of(address) + bytes};
  this_grid->operation.signals = true;
  ++this_block->signals;
  settle_stores();
  const bool is_taken =
      (is_in_step && bytes == 4 &&
       (trial.takes<4, Access::atomic>(range.begin, site) ||
        trial.takes_look_up<4, Access::atomic>(range.begin, site))) ||
      (trial.checking != Checking::in_full && follow_access(range, Access::atomic, site, false));
  const Reach* reach = checked && !is_taken ? check_atomic(range, site, kind, scope) : nullptr;
  if (reach != nullptr && reach->sample != nullptr) count_atomic(range.begin);
  if (!is_integer && updates.counter_of(range.begin).address == range.begin)
    updates.counter_of(range.begin).latest_float = range.begin;
  const Bits old = load(range), fresh = update(old, operand, expected);
  store(range, fresh);
  if (fresh == old && (kind != Atomic::counts || operand == 0)) poll(range, site);
  return old;
}

void check_volatile_access(Range range, Access access, Site site) {
  const RunningAs as(Running::runtime);
  if (access == Access::write) this_grid->operation.signals = true;
  if (!this_gpu_thread->fiber.stack().holds(range.begin)) leave_patterns();
  Reach* reach = find_reach(range, {site, access, true}, Form::scalar);
  if (reach == nullptr) return;
  Instruction& instruction = *reach->instruction;
  Extras& extras = this_gpu_thread->extras();
  ++this_block->signals;
  if (access == Access::read) {
    if (extras.polling.site == site) instruction.rereads = true;
    if (poll(range, site)) instruction.polls = true;
    instruction.reads_many = instruction.reads_many || (reach->bytes > 0 && reach->reached != range);
    this_block->order.acquire(extras.knowledge, range.begin);
    return check_reached(*reach, range, Form::scalar);
  }
  // The first to come here lets all others go ahead, which shows whether any of them waits for this store.
  if (!std::exchange(instruction.gave_way, true)) {
    step_back(reach->shadow->allocation.space == Space::shared ? this_block->paused : this_block->set_aside);
  }
  if (this_gpu_thread->number != 0 || extras.polling.site != nullptr) instruction.reports = true;
  if (extras.polling.address == range.begin) extras.polling = {};  // it is not waiting for its own store
  check_reached(*reach, range, Form::scalar);
  this_block->order.release(extras.knowledge, range.begin);
  if (this_block->order.has_fenced(extras.knowledge)) instruction.signals = true;
}

void long_turn(Site site) {
  if (running != Running::kernel) return;
  const RunningAs as(Running::runtime);
  end_second_run_if_astray();
  fail_if_astray();
  Extras& extras = this_gpu_thread->extras();
  if (std::exchange(extras.signals_seen, this_block->signals) != this_block->signals) {
    if (trial.checking != Checking::on_trial) step_back(this_block->paused);
  } else {
    if (std::exchange(extras.switches_seen, this_block->switches) != this_block->switches) extras.loop = {};
    extras.loop.show_running_thread();
    extras.loop.end_look(site);
    show_progress();
  }
  turn_end = instructions + kLongTurn;
}

void count_atomic(Address address) { updates.add(address); }

void end_signals(KernelWork& work) {
  if (updates.all == 0) return;
  for (const Updates::Counter& counter : updates.counters) {
    double& most = counter.latest_float == counter.address ? work.float_atomics : work.integer_atomics;
    most = std::max(most, static_cast<double>(counter.count));
  }
  updates = {};
}

}  // namespace gpusim
