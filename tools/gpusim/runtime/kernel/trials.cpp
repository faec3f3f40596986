#include "kernel/trials.h"

#include <cstring>
#include <deque>
#include <optional>
#include <set>
#include <unordered_map>

#include "kernel/patterns.h"
#include "kernel/threads.h"
#include "kernel/trial_waits.h"

namespace gpusim {
namespace {

// Recording a block costs as much as checking a few, so short runs and small grids go without.
constexpr std::uint64_t kInstructionsBeforeTrials = 1'000'000, kLeastBlocks = 16;
constexpr size_t kMostAccessesKept = 8 << 20, kMostListed = 2 << 20;
constexpr size_t kMostTableForThread =
    1024;  // bytes. Look-ups in a table cost a little for each of its words

// A kernel whose branches or plain writes hang on its data fails every trial. So trials are paid for in
// credit, of which a block that is checked in full earns one.
constexpr int kCreditForSuccess = 64, kCostOfFailure = 256;
constexpr int kFirstCredit = 3 * kCostOfFailure, kMostCredit = 64 * kCostOfFailure;

struct History {
  std::unordered_map<std::uint64_t, const Pattern*> patterns;  // by digest
  std::uint64_t instructions = 0;                              // in earlier launches
  int credit = kFirstCredit;

  // The accesses to tables that have differed in shape from one pattern to another. They are taken for
  // look-ups once the credit has run out.
  std::map<std::pair<Site, std::uint64_t>, std::uint64_t> shapes;  // by site and bytes
  std::set<Site> shapeless, look_ups;
};

struct Trials {
  std::map<void (*)(), History> kernels;
  std::deque<Pattern> patterns;
  size_t accesses_kept = 0;

  // Of the latest trial.
  std::uint64_t serial = 0;
  std::vector<Visit> visits;
  struct Visited {
    std::uint64_t serial;
    size_t place;
  };
  std::unordered_map<Address, Visited> visited;  // by site and access
  std::vector<Trial::Overwritten> overwritten;
  std::vector<LookUp> look_ups;
  bool failed = false;
  std::optional<std::uint64_t> unmatched;  // its digest, if it ran to its end and failed
  Pattern recorded;                        // as that block is run again
};

bool is_large_launch() { return checked && this_grid->blocks >= kLeastBlocks; }
History& kernels_history() { return the<Trials>().kernels[this_grid->kernel.run_thread]; }

template <class Entry>
void make_room(std::vector<Entry>& list, Entry*& next, Entry*& end) {
  if (next != end) return;
  const size_t used = list.size();
  if (used >= kMostListed) fail_if_on_trial();
  list.resize(std::max<size_t>(2 * used, 1024));
  next = list.data() + used;
  end = list.data() + list.size();
}

void keep_old_value(Range range) {
  for (Address at = range.begin; at < range.end; at += sizeof trial.next->value) {
    make_room(the<Trials>().overwritten, trial.next, trial.room_end);
    Trial::Overwritten& old = *trial.next++;
    old = {at, std::min(sizeof old.value, range.end - at), {}};
    std::memcpy(&old.value, pointer_to(at), old.bytes);
  }
}

// Memory gets its poison late (Allocation::prepare), but that must not be after a write.
void prepare_for_writing(Reach& reach, Range range) {
  constexpr Address kStep = 2 << 20;
  if (reach.prepared.holds(range.begin, range.size())) return;
  const Range old = reach.prepared;
  reach.prepared = old.hull(reach.allowed.common({range.begin & -kStep, (range.end + kStep) & -kStep}));
  Allocation& allocation = reach.shadow->allocation;
  allocation.prepare({reach.prepared.begin, old.empty() ? reach.prepared.end : old.begin});
  if (!old.empty()) allocation.prepare({old.end, reach.prepared.end});
}

void stop_following() {
  Trials& trials = the<Trials>();
  for (const Visit& visit : trials.visits) trial.slot(visit.site).site = nullptr;
  if (trial.checking == Checking::in_full_and_recorded) trials.recorded = {};
  trial.checking = Checking::in_full;
  is_in_step = false;
}

Visit first_visit(Range range, Access access, Site site, size_t place) {
  Reach* reach = known_reach(range, access, site);
  const bool looks_up =
      place < LookUp::kVisits && reach != nullptr && reach->is_table() &&
      kernels_history().look_ups.contains(site) &&
      reach->allowed.size() / kMostTableForThread <= this_grid->blocks * this_grid->block_threads;
  if (looks_up) reach->shadow->begin_look_ups();
  return {site, access, range.begin, reach, looks_up};
}

// On trial. `origin` ends in the number of its Visit.
void follow_look_up(Range range, Address origin) {
  if (range.begin % range.size() != 0) fail_if_on_trial();
  make_room(the<Trials>().look_ups, trial.next_look_up, trial.look_ups_end);
  trial.add_look_up(range.begin, origin);
}

void notice_look_ups(History& history, const Pattern& pattern, std::span<const Visit> visits) {
  for (size_t i = 0; i < visits.size(); ++i) {
    const auto shape = pattern.shape_of(i, visits[i]);
    if (shape &&
        history.shapes.try_emplace({visits[i].site, shape->bytes}, shape->hash).first->second != shape->hash)
      history.shapeless.insert(visits[i].site);
  }
  if (history.credit > 0 || history.look_ups == history.shapeless) return;
  history.look_ups = history.shapeless;
  history.credit = kFirstCredit;
}

// The first block finds out where the instructions go. Order between blocks, by fences or by waiting, is
// beyond a pattern.
bool may_try_block(const History& history) {
  const Grid& grid = *this_grid;
  return history.credit > 0 && history.instructions + grid.instructions >= kInstructionsBeforeTrials &&
         grid.started > 1 && grid.live.size() == 1 && !grid.has_fenced && !has_block_atomics &&
         !is_debugged();
}

}  // namespace

bool follow_access(Range range, Access access, Site site, bool varies) {
  const RunningAs as(Running::runtime);
  if (this_gpu_thread->fiber.stack().holds(range.begin)) return access != Access::atomic;
  const bool on_trial = trial.checking == Checking::on_trial;
  if (on_trial && !is_in_step) get_in_step();
  Trials& trials = the<Trials>();
  const Address key = address_of(site) * 4 + static_cast<Address>(access);
  Trials::Visited& visited = trials.visited[key];
  if (visited.serial != trials.serial) {
    if (!on_trial) return stop_following(), false;
    visited = {trials.serial, trials.visits.size()};
    trials.visits.push_back(first_visit(range, access, site, visited.place));
  }
  const Visit& visit = trials.visits[visited.place];
  if (visit.reach == nullptr || !visit.reach->allowed.holds(range.begin, range.size()))
    return leave_patterns(), false;
  // Shared memory is in one place for all blocks. Those that use it differently get a pattern each.
  const bool is_shared = visit.reach->shadow != nullptr && visit.reach->sample == nullptr;
  const Address origin = visit.looks_up ? mixed(0, key) * LookUp::kVisits + visited.place
                                        : (is_shared ? 0 : visit.first) - mixed(0, key);
  if (visit.looks_up && on_trial) {
    follow_look_up(range, origin);
  } else {
    trial.add(visit.looks_up ? origin : range.begin - origin);
  }
  if (varies) trial.add_event(range.size());

  if (!on_trial) {
    trials.recorded.add(visited.place, visit, range);
    if (trials.accesses_kept + trials.recorded.accesses_kept() > kMostAccessesKept) stop_following();
    return false;
  }
  if (access != Access::read) {
    prepare_for_writing(*visit.reach, range);
    keep_old_value(range);
  }
  const Range usable = access == Access::read ? visit.reach->allowed : visit.reach->prepared;
  if (!varies)
    trial.slot(site) = {visit.looks_up ? Trial::as_look_up(site) : site, origin, usable.begin,
                        usable.size() - range.size() + 1};
  return true;
}

void choose_checking() {
  if (!is_large_launch()) return;
  Trials& trials = the<Trials>();
  History& history = kernels_history();
  trial.digest = 0;
  if (std::exchange(trials.failed, false)) {
    if (!trials.unmatched) return;
    trial.checking = Checking::in_full_and_recorded;
    trials.recorded = Pattern(trials.visits);
  } else if (may_try_block(history)) {
    trial.checking = Checking::on_trial;
    trial.next = trials.overwritten.data();
    trial.next_look_up = trials.look_ups.data();
    ++trials.serial;
    trials.visits.clear();
    trials.unmatched.reset();
    begin_trial_waits();
  } else if (history.credit <= 0) {
    ++history.credit;
  }
}

void judge_block() {
  if (trial.checking == Checking::in_full) return;
  Trials& trials = the<Trials>();
  History& history = kernels_history();
  if (trial.checking == Checking::on_trial) {
    const auto pattern = history.patterns.find(trial.digest);
    const std::span<const LookUp> look_ups(trials.look_ups.data(), trial.next_look_up);
    if (pattern == history.patterns.end() || !pattern->second->fits(trials.visits, look_ups)) {
      trials.unmatched = trial.digest;
      fail_if_on_trial();
    }
    pattern->second->apply(trials.visits, look_ups);
    history.credit = std::min(history.credit + kCreditForSuccess, kMostCredit);
  } else if (trials.unmatched == trial.digest && trials.recorded.finish(trials.visits)) {
    trials.accesses_kept += trials.recorded.accesses_kept() + trials.visits.size();
    notice_look_ups(history, trials.recorded, trials.visits);
    history.patterns[trial.digest] = &trials.patterns.emplace_back(std::move(trials.recorded));
  }
  stop_following();
}

void fail_if_on_trial() {
  if (trial.checking != Checking::on_trial) return;
  running = Running::runtime;
  the<Trials>().failed = true;
  stop_following();
  leave_threads();
}

void leave_patterns() {
  if (trial.checking == Checking::in_full) return;
  const RunningAs as(Running::runtime);
  fail_if_on_trial();
  stop_following();
}

void fail_if_astray() {
  if (instructions > 2 * this_grid->most_instructions) leave_patterns();
}

bool undo_failed_trial() {
  Trials& trials = the<Trials>();
  if (!trials.failed) return false;
  while (trial.next != trials.overwritten.data()) {
    const Trial::Overwritten& old = *--trial.next;
    std::memcpy(pointer_to(old.address), &old.value, old.bytes);
  }
  kernels_history().credit -= kCostOfFailure;
  return true;
}

void end_trials() {
  if (!is_large_launch()) return;
  Trials& trials = the<Trials>();
  kernels_history().instructions += this_grid->instructions;
  Pattern::end_launch();
  if (trials.accesses_kept < kMostAccessesKept / 2) return;
  trials.kernels.clear();
  trials.patterns.clear();
  trials.accesses_kept = 0;
}

}  // namespace gpusim
