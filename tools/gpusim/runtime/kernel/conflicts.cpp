#include "kernel/conflicts.h"

#include <cstring>

#include "kernel/patterns.h"
#include "kernel/threads.h"
#include "lines.h"
#include "report.h"

namespace gpusim {
namespace {

struct Conflict {
  Shadow* shadow;
  Address address;
  Stamp earlier, later;
  bool same_warp;
  MomentPtr moment{};  // of the later access, if it is judged afterwards
};

struct StoreInDoubt {
  Conflict conflict;
  std::array<char, Shadow::kWidestWord> before;
  size_t bytes;
};

struct Conflicts {
  std::map<std::pair<Site, Access>, Instruction> instructions;
  std::vector<Instruction*> by_number;
  Instruction unknown;  // stands for all beyond those that a stamp can number
  std::vector<StoreInDoubt> stores;
  std::map<std::tuple<Stamp, Stamp, bool>, Conflict> open;  // one for each pair of instructions
};

Instruction& instruction_of(Stamp stamp) {
  const Stamp number = stamp & kInstructionBits;
  return number == 0 ? the<Conflicts>().unknown : *the<Conflicts>().by_number[number - 1];
}

std::string fix_for(const Conflict& conflict, const Instruction& earlier, const Instruction& later) {
  const bool same_block = block_of(conflict.earlier) == block_of(conflict.later);
  const auto either = [&](Access access) { return earlier.access == access || later.access == access; };
  if (earlier.access == Access::atomic && later.access == Access::atomic) {
    return "an atomic that ends in _block is atomic only within one block, so use the plain form";
  }
  std::string order =
      same_block
          ? "put __syncthreads() between the two, where every thread of the block reaches it"
          : "blocks run in any order and __syncthreads holds only one, so do the second in a later launch; a "
            "flag, a ticket or a lock needs an atomic, and __threadfence() between the data and that atomic";
  if (conflict.same_warp)
    order += " (a warp does not run in lockstep, even with volatile; within one, __syncwarp() will do)";
  if (either(Access::atomic)) return order;
  if (!either(Access::read)) {
    return "give each thread an element of its own, let one thread write, or use an atomic; if they are "
           "meant to "
           "take turns, " +
           order;
  }
  return order +
         "; if threads update one value, use an atomic such as atomicAdd; if each should have its own, check "
         "the index";
}

// One mistake shows between many pairs of lines, so a kernel gets one message for each allocation.
void report_conflict(const Conflict& conflict) {
  if (std::exchange(conflict.shadow->raced, true)) return;
  const Instruction &earlier = instruction_of(conflict.earlier), &later = instruction_of(conflict.later);
  if (!is_new("race", std::min(earlier.site, later.site), std::max(earlier.site, later.site))) return;
  const auto who = [](Stamp stamp) { return describe_thread(block_of(stamp), thread_of(stamp)); };
  const auto does = [](const Instruction& instruction) {
    return instruction.access == Access::atomic ? "atomically updates" : verb(instruction.access);
  };
  diagnose("race",
           this_grid->operation.describe(later.site) + ", " + who(conflict.later) + ", " + does(later) +
               " what " + who(conflict.earlier) + ' ' + does(earlier) + " at " +
               (earlier.site != nullptr ? lines_to(earlier.site) : "an unknown line") +
               ", and nothing orders the two: " + conflict.shadow->allocation.describe(conflict.address),
           fix_for(conflict, earlier, later), conflict.moment);
}

bool is_peek_and_atomic(const Instruction& read, const Instruction& atomic) {
  return read.access == Access::read && atomic.access == Access::atomic && atomic.atomic != Atomic::counts;
}

void found_conflict(Conflict conflict) {
  if (conflict.shadow->raced) return;
  conflict.earlier = Pattern::resolve(conflict.earlier, conflict.address);
  const Instruction &earlier = instruction_of(conflict.earlier), &later = instruction_of(conflict.later);
  if ((earlier.is_volatile && later.access == Access::atomic) ||
      (later.is_volatile && earlier.access == Access::atomic))
    return;
  if ((earlier.is_volatile && later.is_volatile) || is_peek_and_atomic(earlier, later) ||
      is_peek_and_atomic(later, earlier)) {
    const auto [entry, is_first] =
        the<Conflicts>().open.try_emplace({earlier.number, later.number, conflict.same_warp}, conflict);
    if (is_first && !conflict.moment) entry->second.moment = this_threads_moment();
  } else {
    report_conflict(conflict);
  }
}

// Volatile is right for a flag, and wrong for data that counts on lockstep or lacks a fence.
bool is_good_practice(const Conflict& conflict) {
  const Instruction &earlier = instruction_of(conflict.earlier), &later = instruction_of(conflict.later);
  const Instruction& read = earlier.access == Access::read ? earlier : later;
  if (!read.is_volatile) return read.peeks;
  if (earlier.awaited || later.awaited) return true;
  if (!conflict.same_warp && (earlier.signals || later.signals)) return true;
  if (read.access != Access::read) return this_grid->polls > 0;
  // A flag that ends a search may be seen late, or not at all.
  return read.polls || (conflict.shadow->allocation.space != Space::shared && !read.reads_many &&
                        (read.rereads || earlier.reports || later.reports));
}

// The running thread's access to one word.
class WordCheck {
 public:
  WordCheck(Shadow& shadow, Address address, Instruction& instruction)
      : shadow_(shadow),
        address_(address),
        instruction_(instruction),
        patch_(shadow.open_patch(address)),
        word_(shadow.word_at(address)),
        stamp_(thread_now.stamp | instruction.number) {
    if (!patch_.has(Patch::latest(instruction.access))) patch_.add_plane(Patch::latest(instruction.access));
  }

  void read() {
    // A rival write stored the same value, so either will do. Those of the warp's other lanes are forgotten.
    const Stamp write = latest(Access::write), other = rival(Access::write);
    if (unordered(write, Access::write) &&
        (other == 0 || (unordered(other, Access::write) && !thread_now.same_warp(write)))) {
      found_conflict(with(write));
    }
    must_follow(Access::atomic);
    remember<Access::read>(patch_, word_, stamp_ | (write != 0 ? kAfterWrite : 0));
  }

  void write() {
    Stamp other = 0;
    for (const Stamp write : {latest(Access::write), rival(Access::write)}) {
      if (unordered(write, Access::write) &&
          (other == 0 || thread_now.distance(write) > thread_now.distance(other)))
        other = write;
    }
    for (const Stamp read : {latest(Access::read), rival(Access::read)}) {
      if (!unordered(read, Access::read)) continue;
      other != 0 && (read & kAfterWrite) != 0 ? doubt(read) : found_conflict(with(read));
    }
    if (other != 0) doubt(other);
    // An atomic follows all those before it, so the thread that draws the last ticket may reset the counter.
    if (unordered(latest(Access::atomic), Access::atomic)) must_follow(Access::atomic);
    patch_.set(Patch::latest(Access::write), word_, stamp_);
    if (other != rival(Access::write)) patch_.set(Patch::rival(Access::write), word_, other);
  }

  void atomic() {
    const Stamp read = latest(Access::read);
    if (read != 0 && thread_now.distance(read) == 0 && instruction_.atomic != Atomic::counts)
      instruction_of(read).peeks = true;
    must_follow(Access::write);
    must_follow(Access::read);
    if (has_block_atomics) [[unlikely]] {
      for (const Stamp other : {latest(Access::atomic), rival(Access::atomic)}) {
        const bool narrow = instruction_.scope == Scope::block || instruction_of(other).scope == Scope::block;
        if (narrow && !thread_now.same_block(other) && unordered(other, Access::atomic))
          report_conflict(with(Pattern::resolve(other, address_)));
      }
    }
    remember<Access::atomic>(patch_, word_, stamp_);
  }

 private:
  Stamp latest(Access access) const { return patch_.at(Patch::latest(access), word_); }
  Stamp rival(Access access) const { return patch_.at(Patch::rival(access), word_); }
  Conflict with(Stamp earlier) const {
    shadow_.disputed_in = thread_now.block;
    return {&shadow_, address_, earlier, stamp_, thread_now.same_warp(earlier)};
  }

  static bool unordered(Stamp earlier, Access access) {
    return !thread_now.settled(earlier) &&
           !this_block->order.follows(earlier, access, this_gpu_thread->stored_extras.knowledge);
  }
  [[gnu::always_inline]] void must_follow(Access access) const {
    if (latest(access) == 0) return;
    for (const Stamp earlier : {latest(access), rival(access)}) {
      if (unordered(earlier, access)) found_conflict(with(earlier));
    }
  }
  void doubt(Stamp earlier) const {
    StoreInDoubt& store =
        the<Conflicts>().stores.emplace_back(StoreInDoubt{with(earlier), {}, shadow_.word_bytes()});
    std::memcpy(store.before.data(), pointer_to(address_), store.bytes);
    store.conflict.moment = this_threads_moment();
    stores_in_doubt = true;
  }

  Shadow& shadow_;
  Address address_;
  Instruction& instruction_;
  Patch& patch_;
  unsigned word_;
  Stamp stamp_;
};

}  // namespace

Instruction& instruction_like(const Instruction& description) {
  Conflicts& all = the<Conflicts>();
  const auto [entry, is_first] =
      all.instructions.try_emplace({description.site, description.access}, description);
  if (is_first && all.by_number.size() < kInstructionBits) {
    all.by_number.push_back(&entry->second);
    entry->second.number = all.by_number.size();
  }
  has_block_atomics = has_block_atomics || description.scope == Scope::block;
  return entry->second;
}

void check_conflicts(Shadow& shadow, Range range, Instruction& instruction) {
  for (Address address = range.begin; address < range.end; address += shadow.word_bytes()) {
    WordCheck check(shadow, address, instruction);
    instruction.access == Access::read    ? check.read()
    : instruction.access == Access::write ? check.write()
                                          : check.atomic();
  }
}

template <Access kAccess>
[[gnu::flatten]] void keep_rival(Patch& patch, unsigned word, Stamp latest, const Now& now) {
  constexpr unsigned kPlane = Patch::rival(kAccess);
  const Stamp rival = patch.at(kPlane, word), far = now.distance(rival);
  if (far > now.distance(latest) && !now.settled(rival)) {
    // Within the warp, an older access may be behind a __syncwarp that a newer one is not.
    if (far >> kWarpShift != 0 || now.time_of(rival) >= now.time_of(latest)) return;
  }
  if (!patch.has(kPlane)) [[unlikely]]
    return patch.set(kPlane, word, latest);
  (*patch.planes[kPlane])[word] = latest;
}
template void keep_rival<Access::read>(Patch&, unsigned, Stamp, const Now&);
template void keep_rival<Access::atomic>(Patch&, unsigned, Stamp, const Now&);

void judge_stores() {
  stores_in_doubt = false;
  for (const StoreInDoubt& store : the<Conflicts>().stores) {
    if (std::memcmp(store.before.data(), pointer_to(store.conflict.address), store.bytes) != 0)
      found_conflict(store.conflict);
  }
  the<Conflicts>().stores.clear();
}

void end_conflicts() {
  judge_stores();
  for (const auto& [instructions, conflict] : the<Conflicts>().open) {
    Instruction &earlier = instruction_of(conflict.earlier), &later = instruction_of(conflict.later);
    if (earlier.polls) later.awaited = true;
    if (later.polls) earlier.awaited = true;
  }
  for (const auto& [instructions, conflict] : the<Conflicts>().open) {
    if (!is_good_practice(conflict)) report_conflict(conflict);
  }
  the<Conflicts>() = {};
  has_block_atomics = false;
}

}  // namespace gpusim
