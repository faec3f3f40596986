#include "kernel/grid.h"

#include <cfenv>
#include <cstring>
#include <utility>

#include "kernel/accesses.h"
#include "kernel/crashes.h"
#include "kernel/progress.h"
#include "kernel/repeats.h"
#include "kernel/second_run.h"
#include "kernel/signals.h"
#include "kernel/threads.h"
#include "kernel/trial_waits.h"
#include "kernel/undefined.h"
#include "kernel/warps.h"
#include "observer.h"
#include "report.h"

namespace gpusim {

// What device_calls.h declares as constants.
Place current_place asm("gpusim_place");
extern uint3 block_index asm("blockIdx"), block_size asm("blockDim"), grid_size asm("gridDim");

namespace {

constexpr std::uint64_t kThreadInstructions = 8;  // finding its index and its arguments
constexpr std::uint64_t kSampledBlocks = 24;
constexpr size_t kMostLiveThreads = 24 << 10;  // each takes two of the 65,530 mappings that Linux allows
constexpr unsigned kTurnsInBlock = 4, kSyncsInTurn = 1024, kRoundsToNewBlock = 16;

struct Pool {
  Thread host;
  std::deque<Thread> threads;
  std::vector<Thread*> idle;
  std::list<Block> blocks;
};

void advance(uint3& index, uint3 size) {
  if (++index.x < size.x) return;
  index.x = 0;
  if (++index.y < size.y) return;
  index.y = 0;
  ++index.z;
}

std::vector<uint3> indices_in(dim3 block) {
  std::vector<uint3> indices;
  for (uint3 index{}; index.z < block.z; advance(index, block)) indices.push_back(index);
  return indices;
}

double thread_time() {
  return chain_time(this_grid->card, static_cast<double>(threads_instructions())) +
         this_gpu_thread->stored_extras.stalled;
}

void enter_first_block() {
  this_block = &this_grid->live.front();
  block_index = this_block->index;
  this_block->order.enter();
  restore_shared_memory(this_block->saved);
}

void begin_block() {
  Grid& grid = *this_grid;
  std::list<Block>& spare = the<Pool>().blocks;
  if (spare.empty()) spare.emplace_back();
  grid.live.splice(grid.live.begin(), spare, spare.begin());
  Block& block = grid.live.front();
  block.index = grid.next_index;
  if (block.syncs >= kWaitsBetweenLooks - 1) block.loop = {}, block.warp_loops = {};
  if (block.syncs > 0) block.warps = {};
  block.started = block.barriers = block.syncs = block.turns = 0;
  block.signals = 0;
  block.order.begin(grid.started);
  // One warp in each of a few evenly spaced blocks has its addresses recorded.
  const bool sampled = grid.started * kSampledBlocks >= grid.sampled_blocks * grid.blocks;
  block.sampled_warp = sampled ? grid.sampled_blocks++ % ((grid.threads.size() + 31) / 32) : kNoWarp;
  for (unsigned lane = 0; sampled && lane < 32; ++lane)
    block.sampled_lanes[lane] = {grid.sampled_blocks, lane};
  ++grid.started;
  advance(grid.next_index, grid_size);
  block.instructions_before = grid.instructions;
  block.stalled_before = grid.work.stalled;
  enter_first_block();
  choose_checking();
}

void wake(Block& block, std::vector<Thread*>& threads) {
  block.ready.insert(block.ready.end(), threads.rbegin(), threads.rend());
  threads.clear();
}

void return_to_block() {
  enter_first_block();
  wake(*this_block, this_block->paused);
  wake(*this_block, this_block->set_aside);
}

// A round gives each live block a turn. After one in which threads only polled, what they wait for may be in
// a block that has not begun.
bool wants_new_block(Grid& grid) {
  Grid::Round& round = grid.round;
  if (round.new_blocks == 0 && round.turns_left == 0) {
    const bool in_vain = round.advances == grid.advances && round.polls != grid.polls;
    const size_t live = grid.live.size();
    round = {live,
             in_vain                                ? live
             : round.count % kRoundsToNewBlock == 1 ? 1
                                                    : 0,
             round.count + 1, grid.advances, grid.polls};
  }
  const bool wanted = round.new_blocks > 0;
  --(wanted ? round.new_blocks : round.turns_left);
  return wanted;
}

// The running block has none ready, and some that paused or were set aside.
void take_turns() {
  Grid& grid = *this_grid;
  Block& block = *this_block;
  show_progress();
  end_second_run_if_astray();
  fail_if_astray();
  const bool gives_way = block.paused.empty();
  // A block that keeps to a pattern waits for no other.
  if (trial.checking != Checking::in_full || (!gives_way && ++block.turns % kTurnsInBlock != 0)) {
    wake(block, block.paused);
    return wake(block, block.set_aside);
  }
  const bool has_room = (grid.live.size() + 1) * grid.threads.size() <= kMostLiveThreads;
  const bool begins = grid.started < grid.blocks && has_room && (gives_way || wants_new_block(grid));
  block.saved = save_shared_memory();
  grid.live.splice(grid.live.end(), grid.live, grid.live.begin());
  begins ? begin_block() : return_to_block();
}

// False if it was the last.
bool end_block() {
  judge_block();
  Grid& grid = *this_grid;
  std::list<Block>& spare = the<Pool>().blocks;
  spare.splice(spare.begin(), grid.live, grid.live.begin());
  if (++grid.ended == grid.blocks) return false;
  if (grid.ended % 16 == 0 || instructions > 1000) show_progress();
  grid.started < grid.blocks ? begin_block() : return_to_block();
  return true;
}

// The thread to run next, or null for one that has not begun.
[[gnu::noinline]] Thread* choose() {
  for (;;) {
    Block& block = *this_block;
    if (!block.ready.empty()) return &take_last(block.ready);
    if (block.started < this_grid->block_threads) return nullptr;
    if (!block.lagging.empty() && wake_for_offers(block)) continue;
    if (block.in_warps > 0 && end_short_meetings(block)) continue;
    if (!block.paused.empty() || !block.set_aside.empty()) {
      take_turns();
    } else if (block.in_warps > 0 || !block.lagging.empty()) {
      fail_if_on_trial();
      report_stuck_meeting(block);
    } else if (!block.at_barrier.empty()) {
      trial.checking == Checking::on_trial ? end_passed_barriers(block) : end_barrier(block);
    } else if (!end_block()) {
      return &the<Pool>().host;
    }
  }
}

void end_unusual_thread(Thread& self) {
  Grid& grid = *this_grid;
  grid.most_instructions = std::max(grid.most_instructions, instructions);
  grid.work.longest_thread = std::max(grid.work.longest_thread, thread_time());
  grid.work.stalled += self.stored_extras.stalled;
  self.stored_extras = {};
  self.has_extras = false;
}

[[gnu::always_inline]] inline void run_new_thread(Thread& self) {
  Grid& grid = *this_grid;
  Block& block = *this_block;
  const unsigned number = self.number = block.started++;
  self.barriers_passed = 0;
  become(number, kThreadInstructions, Trial::first_step(number));
  running = Running::kernel;
  grid.kernel.run_thread();
  running = Running::runtime;
  settle_stores();
  ++grid.advances;
  grid.instructions += threads_instructions();
  if (std::exchange(self.has_waited, false)) block.waited[number] = nullptr;
  if (instructions > grid.most_instructions || self.has_extras) [[unlikely]]
    end_unusual_thread(self);
}

void run_threads() {
  for (Thread& self = *this_gpu_thread;;) {
    if (observer.kernel_rounding) [[unlikely]]
      std::fesetround(*observer.kernel_rounding);
    while (this_block->ready.empty() && this_block->started < this_grid->block_threads) run_new_thread(self);
    if (Thread* next = choose()) {
      the<Pool>().idle.push_back(&self);
      switch_to(*next);
    }
  }
}

[[gnu::noinline]] Thread& take_idle() {
  Pool& pool = the<Pool>();
  if (pool.idle.empty()) {
    Thread& added = pool.threads.emplace_back();
    if (!added.fiber.map_stack()) {
      stop(1, "out of host memory for the stacks of " + std::to_string(pool.threads.size()) + " GPU threads");
    }
    added.fiber.restart(run_threads);
    return added;
  }
  return take_last(pool.idle);
}

// After a fault or a failed trial, threads are stuck in the middle of the kernel.
void abandon_threads() {
  Pool& pool = the<Pool>();
  for (Thread& thread : pool.threads) {
    if (!thread.has_waited) continue;
    thread.stored_extras = {};
    thread.has_waited = thread.has_extras = false;
    thread.fiber.restart(run_threads);
    pool.idle.push_back(&thread);
  }
  this_grid->live.clear();
}

void begin_block_again() {
  Grid& grid = *this_grid;
  const Block& block = *this_block;
  --grid.started;
  grid.next_index = block.index;
  grid.sampled_blocks -= block.sampled_warp != kNoWarp ? 1 : 0;
  grid.instructions = block.instructions_before;
  grid.work.stalled = block.stalled_before;
  abandon_threads();
  begin_block();
}

LaunchEffects run_all_threads(Operation& operation, const Kernel& kernel, const Shape& shape) {
  Grid grid{operation,
            kernel,
            shape,
            *cards()[operation.device],
            std::uint64_t{shape.grid.x} * shape.grid.y * shape.grid.z,
            indices_in(shape.block)};
  this_grid = &grid;
  this_gpu_thread = &the<Pool>().host;
  grid.work.blocks = static_cast<double>(grid.blocks);
  grid.work.block_threads = static_cast<double>(grid.threads.size());
  block_size = shape.block;
  grid_size = shape.grid;
  std::memcpy(current_place.arguments, kernel.arguments, kernel.argument_bytes);
  double_cost = grid.card.sm.double_cost;
  const std::uint64_t host_instructions = instructions;
  catch_crashes();
  const Progress progress;
  BlockOrder::begin_launch(grid.blocks);
  begin_shared_memory();
  begin_block();
  const int host_rounding = std::fegetround();
  if (observer.at_kernel != nullptr) observer.at_kernel();
  for (switch_to(take_idle()); undo_failed_trial(); switch_to(take_idle())) begin_block_again();
  std::fesetround(host_rounding);
  if (observer.at_kernel != nullptr) observer.at_kernel();

  turn_end = kNoKernel;
  double_cost = 1;
  instructions = host_instructions;
  grid.work.instructions = static_cast<double>(grid.instructions);
  finish_second_runs();
  end_undefined_values();
  if (operation.fault != cudaSuccess) abandon_threads();
  std::vector<Footprint> footprints = end_accesses(grid.work);
  end_trials();
  end_signals(grid.work);
  end_shared_memory();
  forget_accesses();
  this_grid = nullptr;
  return {grid.work, std::move(footprints)};
}

}  // namespace

KernelWork run_grid(Operation& operation, const Kernel& kernel, const Shape& shape) {
  return run_or_repeat(operation, kernel, shape, [&] { return run_all_threads(operation, kernel, shape); });
}

void suspend() {
  settle_stores();
  Thread& self = *this_gpu_thread;
  Block& block = *this_block;
  put_away(self);
  if (!self.has_waited) {
    self.has_waited = true;
    block.waited[self.number] = &self;
  }
  Thread* next = choose();
  if (next == nullptr) next = &take_idle();
  if (next != &self) switch_to(*next);
  become(self.number, self.instructions, self.step);
}

void let_go(Block& block, Thread* const* first, Thread* const* end) {
  if (++block.syncs % kSyncsInTurn == 0) {
    block.paused.insert(block.paused.end(), first, end);
  } else {
    block.ready.insert(block.ready.end(), std::reverse_iterator(end), std::reverse_iterator(first));
  }
}

void leave_threads() {
  running = Running::runtime;
  threads_instructions();  // leaves none over for the next kernel
  this_gpu_thread->has_waited = true;
  switch_to(the<Pool>().host);
  __builtin_unreachable();
}

void abort_kernel(cudaError_t fault) {
  leave_patterns();
  this_grid->operation.fault = fault;
  leave_threads();
}

MomentPtr this_threads_moment() {
  if (!is_debugged()) return nullptr;
  const auto bytes_of = [](const uint3& index) { return Range{address_of(&index), address_of(&index + 1)}; };
  return remember_moment(this_gpu_thread->fiber.stack().end, {bytes_of(thread_index), bytes_of(block_index)});
}

void refuse_host_call(const char* name) {
  stop(1, std::string(name) + " was called by host code, which nvcc would not compile");
}

std::string describe_thread(std::uint64_t block, unsigned thread) {
  const auto text = [](std::uint64_t number, uint3 size) {
    if (size.y == 1 && size.z == 1) return std::to_string(number);
    return '(' + std::to_string(number % size.x) + ',' + std::to_string(number / size.x % size.y) +
           (size.z > 1 ? ',' + std::to_string(number / size.x / size.y) : "") + ')';
  };
  return "thread " + text(thread, block_size) + " of block " + text(block, grid_size);
}

std::string describe_thread() {
  return describe_thread(block_of(thread_now.stamp), thread_of(thread_now.stamp));
}

std::string describe_running(Site site) {
  return this_grid->operation.describe(site) + ", " + describe_thread() + ',';
}

void give_up(Site site, const std::string& what, const std::string& fix) {
  diagnose("unsupported", describe_running(site) + ' ' + what, fix);
  stop(1, "the run ends here");
}

void trap() {
  require_kernel("__trap");
  abort_kernel(cudaErrorLaunchFailure);
}

void stall(double nanoseconds) {
  require_kernel("__nanosleep");
  const RunningAs as(Running::runtime);
  this_gpu_thread->extras().stalled += nanoseconds / 1000;
}

long long thread_cycles() {
  require_kernel("clock64");
  const RunningAs as(Running::runtime);
  this_gpu_thread->extras().stalled +=
      thread_time() / 64;  // so that a thread that spins on the clock needs few turns
  return static_cast<long long>(thread_time() * this_grid->card.sm.ghz * 1000);
}

}  // namespace gpusim
