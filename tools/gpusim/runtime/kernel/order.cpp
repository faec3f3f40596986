#include "kernel/order.h"

#include <algorithm>
#include <bit>

#include "kernel/threads.h"

namespace gpusim {
namespace {

// A key is the bits of a thread, a warp or a block from a stamp, with these in place of the instruction.
constexpr Stamp kOfThread = 0, kOfWarp = 1, kOfBlock = 2, kInBlockOnly = 4;

constexpr int kStepsInSearch = 2048;

struct Publications {
  struct Entry {
    Stamp time;  // accesses before it are covered
    Heard number;
  };
  std::unordered_map<Stamp, std::vector<Entry>> by_key;

  void add(Stamp key, Stamp time, Heard number) {
    std::vector<Entry>& entries = by_key[key];
    entries.insert(std::ranges::upper_bound(entries, time, {}, &Entry::time), {time, number});
  }
  bool covers(Stamp key, Stamp time, Heard known, int& steps) const {
    const auto found = by_key.find(key);
    if (found == by_key.end()) return false;
    const auto first = std::ranges::upper_bound(found->second, time, {}, &Entry::time);
    return std::any_of(first, found->second.end(),
                       [&](const Entry& entry) { return includes(known, entry.number, steps); });
  }
};
int block_shift = 0;

Stamp publication_key(Stamp stamp, Stamp of) {
  const int shift = of == kOfThread ? kThreadShift : of == kOfWarp ? kWarpShift : kTimeShift;
  return (stamp & thread_now.who) >> shift << shift | of;
}

}  // namespace

std::uint64_t block_of(Stamp stamp) { return stamp >> block_shift; }

void BlockOrder::begin_launch(std::uint64_t blocks) {
  block_shift = 64 - std::min(static_cast<int>(std::bit_width(blocks)), 31);
  thread_now.who = ~Stamp{0} << block_shift | Stamp{1023} << kThreadShift;
  if (std::exchange(publications_, 0) == 0) return;
  the<Publications>() = {};
  forget_publications();
}

void BlockOrder::begin(std::uint64_t block) {
  first_ = block << block_shift;
  time_ = 1;
  now_ = first_ | time_ << kTimeShift;
  barrier_time_ = 0;
  of_any_ = of_all_ = {};
  warps_.clear();
  fences_.clear();
  fences_before_barrier_.clear();
  in_block_.clear();
}

void BlockOrder::tick() {
  now_ += Stamp{1} << kTimeShift;
  if (++time_ >> (block_shift - kTimeShift) == 0) return;
  give_up(nullptr, "has passed more barriers and fences than can be counted in a grid this large",
          "launch fewer blocks");
}

void BlockOrder::barrier() {
  tick();
  barrier_time_ = time_;
  of_all_ = of_any_;
  for (const auto& [who, fence] : fences_) fences_before_barrier_[who] = fence;
  fences_.clear();
  enter();
}

BlockOrder::Warp& BlockOrder::warp_at(unsigned warp) {
  if (warp >= warps_.size()) warps_.resize(warp + 1);
  return warps_[warp];
}

void BlockOrder::sync_lanes(unsigned warp, unsigned lanes, bool whole_warp) {
  tick();
  Warp& state = warp_at(warp);
  if (whole_warp) {
    state.synced = time_;
    return;
  }
  state.partly.resize(32);
  LaneTimes joined{};
  for (const unsigned lane : Lanes{lanes}) {
    for (unsigned other = 0; other < 32; ++other)
      joined[other] = std::max(joined[other], state.partly[lane][other]);
    joined[lane] = time_;
  }
  for (const unsigned lane : Lanes{lanes}) state.partly[lane] = joined;
}

void BlockOrder::meet_lanes(unsigned warp, unsigned lanes) {
  tick();
  Warp& state = warp_at(warp);
  for (const unsigned lane : Lanes{lanes}) state.met[lane] = time_;
}

// What `other` did before this time comes before what `thread` does now.
Stamp BlockOrder::synced_with(unsigned thread, unsigned other) const {
  if (thread == other) return ~Stamp{0};
  if (thread / 32 != other / 32 || thread / 32 >= warps_.size()) return 0;
  const Warp& warp = warps_[thread / 32];
  return std::max(warp.synced, warp.partly.empty() ? 0 : warp.partly[thread % 32][other % 32]);
}

void BlockOrder::fence(bool across_blocks) {
  const unsigned thread = thread_of(thread_now.stamp);
  tick();
  fences_[{thread, across_blocks}] = {time_, barrier_time_, warp_at(thread / 32).synced};
  thread_now.stamp = stamp(thread);
}

bool BlockOrder::has_fenced(Knowledge knowledge) const {
  return knowledge.carried != 0 || of_all_.carried != 0;
}

void BlockOrder::publish(const Fences::value_type& entry, Knowledge& knowledge) {
  const auto [thread, across_blocks] = entry.first;
  const Fence& fence = entry.second;
  const Heard number = knowledge.carried = new_publication(knowledge.carried);
  ++publications_;
  const auto cover = [&, wide = across_blocks](unsigned whom, Stamp of, Stamp time) {
    if (time <= 1) return;
    const Stamp key = publication_key(stamp(whom), of);
    the<Publications>().add(wide ? key : key | kInBlockOnly, time, number);
    if (!wide) in_block_.emplace_back(key, time);
  };
  cover(thread, kOfThread, fence.time);
  cover(thread, kOfWarp, fence.warp_time);
  cover(thread, kOfBlock, fence.barrier_time);
  if (!warps_[thread / 32].partly.empty()) {
    for (unsigned other = thread / 32 * 32; other / 32 == thread / 32; ++other) {
      cover(other, kOfThread, std::min(synced_with(thread, other), fence.time));
    }
  }
  if (!across_blocks || std::max(knowledge.known, of_all_.known) == 0) return;
  for (const auto& [key, time] : in_block_) the<Publications>().add(key, time, number);
  in_block_.clear();
}

void BlockOrder::acquire(Knowledge& knowledge, Address flag) {
  if (publications_ == 0) return;
  const Heard heard = heard_from(flag);
  knowledge.join({heard, heard});
  of_any_.join({heard, heard});
}

void BlockOrder::release(Knowledge& knowledge, Address flag) {
  if (!any_fences()) return;
  for (const auto& entry : fences_before_barrier_) publish(entry, knowledge);
  if (!fences_before_barrier_.empty()) of_all_.carried = both(of_all_.carried, knowledge.carried);
  fences_before_barrier_.clear();
  const unsigned thread = thread_of(thread_now.stamp);
  auto entry = fences_.lower_bound({thread / 32 * 32, false});
  while (entry != fences_.end() && entry->first.first / 32 == thread / 32) {
    const bool is_before = entry->second.time < synced_with(thread, entry->first.first);
    if (is_before) publish(*entry, knowledge);
    entry = is_before ? fences_.erase(entry) : std::next(entry);
  }
  knowledge.join(of_all_);
  of_any_.join(knowledge);
  if (knowledge.carried != 0) pass_on(flag, knowledge.carried);
}

bool BlockOrder::follows(Stamp earlier, Access access, Knowledge knowledge) const {
  if (thread_now.settled(earlier)) return true;
  const Stamp time = thread_now.time_of(earlier);
  const unsigned thread = thread_of(thread_now.stamp), other = thread_of(earlier);
  if (thread_now.same_warp(earlier) && thread / 32 < warps_.size()) {
    const LaneTimes& met = warps_[thread / 32].met;
    if (time < synced_with(thread, other)) return true;
    // On trial, lanes need not meet in a shuffle.
    if (access == Access::read && time < std::min(met[thread % 32], met[other % 32]))
      return leave_patterns(), true;
  }
  int steps = kStepsInSearch;
  for (const Heard known : {knowledge.known, of_all_.known}) {
    if (known == 0) continue;
    for (const Stamp of : {kOfThread, kOfWarp, kOfBlock}) {
      const Stamp key = publication_key(earlier, of);
      if (the<Publications>().covers(key, time, known, steps) ||
          (thread_now.same_block(earlier) &&
           the<Publications>().covers(key | kInBlockOnly, time, known, steps)))
        return true;
    }
  }
  return false;
}

}  // namespace gpusim
