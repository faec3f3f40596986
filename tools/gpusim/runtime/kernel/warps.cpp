#include "kernel/warps.h"

#include "kernel/trial_waits.h"
#include "kernel/undefined.h"
#include "lines.h"
#include "report.h"

namespace gpusim {
namespace {

constexpr std::uint64_t kMeetingInstructions = 2;

const char* name_of(Meeting meeting) {
  static constexpr std::array kNames = {
      "__syncwarp",       "__shfl_sync",       "__shfl_up_sync",    "__shfl_down_sync",  "__shfl_xor_sync",
      "__ballot_sync",    "__all_sync",        "__any_sync",        "__uni_sync",        "__match_any_sync",
      "__match_all_sync", "__reduce_add_sync", "__reduce_min_sync", "__reduce_max_sync", "__reduce_and_sync",
      "__reduce_or_sync", "__reduce_xor_sync"};
  return kNames[static_cast<size_t>(meeting)];
}

std::string describe_request(const Request& request) {
  std::array<char, 16> mask{};
  std::snprintf(mask.data(), mask.size(), "0x%08x", request.mask);
  return std::string(name_of(request.meeting)) + " with the mask " + mask.data();
}

std::string describe_in_block(unsigned thread) { return describe_thread(block_of(thread_now.block), thread); }

constexpr const char* kMaskFix =
    "let every lane in the mask make the same call with the same mask: move it out of the branch, or take "
    "the "
    "mask from a __ballot_sync before the branch";

[[noreturn]] void report_meeting(const Thread& thread, const std::string& fault, const char* fix) {
  if (is_new("barrier", thread.waits_at)) {
    diagnose("barrier",
             this_grid->operation.describe(thread.waits_at) + ", " + describe_in_block(thread.number) +
                 ", calls " + describe_request(thread.request) + fault,
             fix);
  }
  abort_kernel(cudaErrorIllegalInstruction);
}

[[noreturn, gnu::noinline]] void report_request(const Thread& thread) {
  if ((thread.request.mask >> thread.number % 32 & 1) == 0) {
    report_meeting(thread, ", which leaves out its own lane, " + std::to_string(thread.number % 32),
                   "the mask has one bit for each lane that makes the call; 0xffffffff is the whole warp");
  }
  report_meeting(thread, " and a width of " + std::to_string(thread.request.width),
                 "give a width of 1, 2, 4, 8, 16 or 32");
}

[[gnu::noinline]] void report_two_barriers(const Thread& first, Site site) {
  if (!is_new("barrier", this_grid->operation.site)) return;
  diagnose(
      "barrier",
      describe_running(site) + " waits at a barrier while " + describe_in_block(first.number) +
          " waits at another, at " + lines_to(first.waits_at),
      "all of a block's threads must reach the same __syncthreads, so move it out of the branch, and give "
      "every thread the same number of turns of a loop that holds it");
}

bool is_a_width(int width) { return width == 32 || (width > 0 && width < 32 && (width & (width - 1)) == 0); }

[[gnu::always_inline]] inline unsigned source_of(const Request& request, unsigned lane) {
  const auto width = static_cast<unsigned>(request.width), other = static_cast<unsigned>(request.lane) % 32;
  const unsigned first = lane & ~(width - 1), end = first + width;
  if (request.meeting == Meeting::shuffle) return first + (other & (width - 1));
  if (request.meeting == Meeting::shuffle_up) return lane >= first + other ? lane - other : lane;
  const unsigned source = request.meeting == Meeting::shuffle_down ? lane + other : lane ^ other;
  return source < end ? source : lane;
}

// Its line and column, as one number.
unsigned place_of(Position position) {
#ifdef __clang__
  return static_cast<unsigned>(position);
#else
  struct Location {
    const char *file, *function;
    unsigned line, column;
  };
  const auto* at = reinterpret_cast<const Location*>(pointer_to(position));
  return at->line << 10 | at->column % 1024;
#endif
}

// One warp of a block.
class Warp {
 public:
  Warp(Block& block, unsigned number) : block_(block), number_(number), state_(block.warps[number]) {}

  Thread& operator[](unsigned lane) const { return *block_.waited[number_ * 32 + lane]; }

  unsigned existing() const {
    const size_t lanes = this_grid->block_threads - number_ * 32;
    return lanes >= 32 ? ~0U : (1U << lanes) - 1;
  }
  unsigned live() const {
    return those(existing(), [&](unsigned lane) { return block_.waited[number_ * 32 + lane] != nullptr; });
  }
  unsigned making(const Request& request) const {
    return those(request.mask & state_.meeting, [&](unsigned lane) {
      const Request& other = (*this)[lane].request;
      return other.meeting == request.meeting && other.mask == request.mask;
    });
  }

  bool have_come(unsigned lanes) const { return (lanes & ~state_.meeting) == 0; }

  // Holds the meeting if all of `lanes` that its mask names have come.
  bool try_meeting(const Request& request, unsigned lanes) {
    lanes &= request.mask;
    if (!have_come(lanes) || making(request) != lanes) return false;
    if (request.meeting == Meeting::sync) {
      sync(lanes, request.mask & existing());
    } else {
      block_.order.meet_lanes(number_, lanes);
      request.meeting <= Meeting::shuffle_xor ? shuffle(lanes) : combine(request.meeting, lanes);
    }
    watch_for_loop(lanes);
    release(state_.meeting, lanes);
    return true;
  }

  // The lanes at the earliest call go first, as they may yet join those at a later one.
  void answer_who_is_active() {
    Bits earliest = ~Bits{0};
    for (const unsigned lane : Lanes{state_.asking})
      earliest = std::min(earliest, (*this)[lane].request.value);
    const unsigned lanes =
        those(state_.asking, [&](unsigned lane) { return (*this)[lane].request.value == earliest; });
    for (const unsigned lane : Lanes{lanes}) (*this)[lane].answer = lanes;
    release(state_.asking, lanes);
  }

 private:
  template <class Test>
  static unsigned those(unsigned lanes, Test test) {
    unsigned passed = 0;
    for (const unsigned lane : Lanes{lanes}) passed |= test(lane) ? 1U << lane : 0;
    return passed;
  }

  void release(unsigned& waiting, unsigned lanes) {
    std::array<Thread*, 32> threads;
    Thread** end = threads.data();
    for (const unsigned lane : Lanes{lanes}) *end++ = &(*this)[lane];
    waiting &= ~lanes;
    block_.in_warps -= static_cast<unsigned>(end - threads.data());
    let_go(block_, threads.data(), end);
  }

  void sync(unsigned lanes, unsigned named) {
    block_.order.sync_lanes(number_, named, named == existing());
    Knowledge all;
    for (const unsigned lane : Lanes{lanes}) {
      if ((*this)[lane].has_extras) all.join((*this)[lane].extras().knowledge);
    }
    if (all.carried == 0) return;
    for (const unsigned lane : Lanes{lanes}) (*this)[lane].extras().knowledge = all;
  }

  void shuffle(unsigned lanes) {
    for (const unsigned lane : Lanes{lanes}) {
      Thread& thread = (*this)[lane];
      const unsigned source = source_of(thread.request, lane);
      thread.answer = (lanes >> source & 1) != 0 ? (*this)[source].request.value
                                                 : answer_for_missing_lane(thread, source);
    }
  }

  // A meeting of only some lanes says nothing of the others.
  void watch_for_loop(unsigned lanes) {
    if (++state_.meetings % kWaitsBetweenLooks != 0) return;
    LoopWatch& loop = block_.warp_loops[number_];
    if (lanes != live()) loop = {};
    if (lanes == live()) loop.end_look((*this)[*Lanes{lanes}].waits_at);
  }

  void combine(Meeting meeting, unsigned lanes) {
    const auto value = [&](unsigned lane) { return static_cast<long long>((*this)[lane].request.value); };
    const auto equal_to = [&](long long wanted) {
      return those(lanes, [&](unsigned lane) { return value(lane) == wanted; });
    };
    const unsigned first = *Lanes{lanes}, ayes = lanes & ~equal_to(0);
    const auto fold = [&](auto with) {
      long long result = value(first);
      for (const unsigned lane : Lanes{lanes & (lanes - 1)}) result = with(result, value(lane));
      return result;
    };
    const long long answer = [&]() -> long long {
      switch (meeting) {
        case Meeting::all:
          return ayes == lanes ? 1 : 0;
        case Meeting::any:
          return ayes != 0 ? 1 : 0;
        case Meeting::uniform:
          return ayes == 0 || ayes == lanes ? 1 : 0;
        case Meeting::match_all:
          return equal_to(value(first)) == lanes ? lanes : 0;
        case Meeting::add:
          return fold(std::plus());
        case Meeting::min:
          return fold(std::ranges::min);
        case Meeting::max:
          return fold(std::ranges::max);
        case Meeting::bit_and:
          return fold(std::bit_and());
        case Meeting::bit_or:
          return fold(std::bit_or());
        case Meeting::bit_xor:
          return fold(std::bit_xor());
        default:
          return ayes;
      }
    }();
    for (const unsigned lane : Lanes{lanes}) {
      (*this)[lane].answer =
          meeting == Meeting::match_any ? equal_to(value(lane)) : static_cast<Bits>(answer);
    }
  }

  Block& block_;
  unsigned number_;
  Block::Warp& state_;
};

// Puts the running thread among its warp's waiting lanes.
[[gnu::always_inline]] inline Thread& arrive(unsigned Block::Warp::* waiting, const Request& request,
                                             Site site) {
  Thread& self = *this_gpu_thread;
  self.request = request;
  self.waits_at = site;
  this_block->waited[self.number] = &self;
  this_block->warps[self.number / 32].*waiting |= 1U << self.number % 32;
  ++this_block->in_warps;
  instructions += kMeetingInstructions;
  return self;
}

[[gnu::noinline]] void wait_at_barrier(Position position, Site site) {
  require_kernel("__syncthreads");
  running = Running::runtime;
  Block& block = *this_block;
  if (block.at_barrier.empty()) block.barrier = position, this_gpu_thread->waits_at = site;
  if (position != block.barrier && place_of(position) != place_of(block.barrier)) [[unlikely]]
    report_two_barriers(*block.at_barrier.front(), site);
  block.at_barrier.push_back(this_gpu_thread);
  if ((block.barriers + 1) % kWaitsBetweenLooks == 0) [[unlikely]]
    block.loop.show_running_thread();
  suspend_quickly();
  running = Running::kernel;
}

[[gnu::noinline]] Bits wait_in_meeting(Meeting meeting, unsigned mask, Bits value, int lane, int width,
                                       Site site) {
  require_kernel("a warp function");
  const RunningAs as(Running::runtime);
  if (trial.checking == Checking::on_trial && !is_in_step) get_in_step();
  Thread& self = arrive(&Block::Warp::meeting, {meeting, mask, value, lane, width}, site);
  if ((mask >> self.number % 32 & 1) == 0 || !is_a_width(width)) report_request(self);
  if ((this_block->warps[self.number / 32].meetings + 1) % kWaitsBetweenLooks == 0) [[unlikely]] {
    this_block->warp_loops[self.number / 32].show_running_thread();
  }
  Warp warp(*this_block, self.number / 32);
  if (warp.have_come(mask & warp.existing())) warp.try_meeting(self.request, warp.existing());
  suspend_quickly();
  return self.answer;
}

}  // namespace

void barrier(Position position) {
  trial.add_event(position);
  if (trial.checking == Checking::on_trial) return pass_barrier();
  wait_at_barrier(position, __builtin_return_address(0));
}

int count_at_barrier(Position position, bool counted) {
  require_kernel("__syncthreads");
  const bool on_trial = trial.checking == Checking::on_trial;
  if (on_trial && !is_in_step) get_in_step();
  trial.add_event(position);
  this_block->counting += counted ? 1 : 0;
  if (on_trial) {
    pass_barrier();
    get_in_step();
  } else {
    wait_at_barrier(position, __builtin_return_address(0));
  }
  return this_block->counted;
}

Bits meet(Meeting meeting, unsigned mask, Bits value, int lane, int width) {
  trial.add_event(std::uint64_t{mask} << 8 | static_cast<unsigned>(meeting));
  if (trial.checking == Checking::on_trial && mask == ~0U && is_a_width(width) &&
      meeting >= Meeting::shuffle && meeting <= Meeting::shuffle_xor && offer(value)) {
    instructions += kMeetingInstructions;
    return offer_of(source_of({meeting, mask, value, lane, width}, this_gpu_thread->number % 32));
  }
  return wait_in_meeting(meeting, mask, value, lane, width, __builtin_return_address(0));
}

unsigned active_lanes(Position position) {
  require_kernel("__activemask");
  leave_patterns();  // the answer hangs on the order in which threads run
  const RunningAs as(Running::runtime);
  const Request request{Meeting::ballot, 0, place_of(position), 0, 0};
  const Thread& self = arrive(&Block::Warp::asking, request, __builtin_return_address(0));
  Warp warp(*this_block, self.number / 32);
  if (this_block->warps[self.number / 32].asking == warp.existing()) warp.answer_who_is_active();
  suspend();
  return static_cast<unsigned>(self.answer);
}

bool end_short_meetings(Block& block) {
  bool ended = false;
  for (unsigned number = block.warps.size(); number-- > 0;) {
    const Block::Warp& waiting = block.warps[number];
    if ((waiting.meeting | waiting.asking) == 0) continue;
    Warp warp(block, number);
    const unsigned live = warp.live(), before = block.in_warps;
    for (const unsigned lane : Lanes{waiting.meeting}) {
      if ((waiting.meeting >> lane & 1) != 0) warp.try_meeting(warp[lane].request, live);
    }
    if (block.in_warps == before && waiting.asking != 0) warp.answer_who_is_active();
    ended = ended || block.in_warps != before;
  }
  return ended;
}

void report_stuck_meeting(Block& block) {
  unsigned number = 0;
  while (block.warps[number].meeting == 0) ++number;
  const Warp warp(block, number);
  const Thread& thread = warp[*Lanes{block.warps[number].meeting}];
  const unsigned lane = *Lanes{thread.request.mask & warp.live() & ~warp.making(thread.request)};
  const bool in_meeting = (block.warps[number].meeting >> lane & 1) != 0;
  report_meeting(thread,
                 ", and would wait for ever: lane " + std::to_string(lane) +
                     " is in that mask, but waits in " +
                     (in_meeting ? describe_request(warp[lane].request) : "__syncthreads") + " at " +
                     lines_to((in_meeting ? warp[lane] : *block.at_barrier.front()).waits_at),
                 kMaskFix);
}

void end_barrier(Block& block) {
  if (++block.barriers % kWaitsBetweenLooks == 0) block.loop.end_look(block.at_barrier.front()->waits_at);
  if (block.syncs >= block.barriers) {  // it has had meetings too
    for (size_t i = 0; i < block.warps.size(); ++i) {
      if (std::exchange(block.warps[i].meetings, 0) >= kWaitsBetweenLooks - 1) block.warp_loops[i] = {};
    }
  }
  block.order.barrier();
  block.counted = std::exchange(block.counting, 0);
  let_go(block, block.at_barrier.data(), block.at_barrier.data() + block.at_barrier.size());
  block.at_barrier.clear();
}

}  // namespace gpusim
