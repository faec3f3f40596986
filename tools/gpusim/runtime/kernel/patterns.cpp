#include "kernel/patterns.h"

#include "kernel/signals.h"
#include "kernel/threads.h"

namespace gpusim {
namespace {

// The blocks of this launch that a pattern was applied to.
struct Applied {
  struct Use {
    const Pattern* pattern;
    Stamp block;
    size_t look_ups;  // its share of FirstLookUps
  };
  struct Move {
    const Reach* reach;
    Address by;
  };
  std::vector<Use> uses;
  std::vector<Move> moves;  // for each of their parts that has words
  std::map<std::pair<Address, Stamp>, Stamp> resolved;
};

// Of each word, in this launch. Its block has ended, so any later access of another kind races with it.
struct FirstLookUps : std::vector<LookUp> {};

Range moved_by(Range range, Address distance) { return {range.begin + distance, range.end + distance}; }

// A look-up is one word wide. Returns how many were the first.
size_t apply_look_ups(std::span<const Visit> visits, std::span<const LookUp> look_ups) {
  std::vector<LookUp>& firsts = the<FirstLookUps>();
  const size_t earlier = firsts.size();
  size_t kept = earlier;
  firsts.insert(firsts.end(), look_ups.begin(), look_ups.end());
  for (const Visit& visit : visits) {
    if (visit.looks_up) visit.reach->shadow->begin_look_ups();  // a watch for loops may have ended them
  }
  for (const LookUp look_up : look_ups) {
    Reach& reach = *visits[look_up.visit].reach;
    if (visits[look_up.visit].access == Access::atomic) count_atomic(look_up.address);
    reach.note({look_up.address, look_up.address + reach.shadow->word_bytes()}, 0);
    firsts[kept] = look_up;
    kept += reach.shadow->look_up(look_up.address) ? 1 : 0;
  }
  firsts.resize(kept);
  return kept - earlier;
}

}  // namespace

Pattern::Pattern(std::span<const Visit> visits) {
  for (const Visit& visit : visits) parts_.push_back({.first = visit.first, .looks_up = visit.looks_up});
}

void Pattern::add(size_t number, const Visit& visit, Range range) {
  Part& part = parts_[number];
  part.hull = part.hull.hull(range);
  part.bytes += range.size();
  part.sizes |= range.size();
  if (visit.reach->sample == nullptr) return;
  part.shape += mixed(Address{this_gpu_thread->number} << 48, range.begin - part.first);
  bool was_written = true;
  for (Address at = range.begin; was_written && at < range.end; at += visit.reach->shadow->word_bytes())
    was_written = visit.reach->shadow->was_written(at);
  log_.push_back({range.begin, static_cast<std::uint32_t>(range.size()), static_cast<std::uint16_t>(number),
                  static_cast<std::uint16_t>(this_gpu_thread->number % 1024), was_written});
}

bool Pattern::finish(std::span<const Visit> visits) {
  if (parts_.size() > UINT16_MAX) return false;
  for (size_t i = 0; i < parts_.size(); ++i) {
    Part& part = parts_[i];
    const Reach* reach = visits[i].reach;
    if (part.sizes > UINT32_MAX) return false;
    if (reach->shadow == nullptr) continue;
    part.is_shared = reach->sample == nullptr;
    part.word_bytes = part.is_shared ? 0 : reach->shadow->word_bytes();
    part.is_disputed = reach->shadow->disputed_in == thread_now.block;
    part.found_no_value = reach->found_no_value;
  }
  std::ranges::copy_if(log_, std::back_inserter(atomics_), [&](const Entry& entry) {
    return visits[entry.part].access == Access::atomic && !visits[entry.part].looks_up;
  });
  gather_words();
  return true;
}

std::optional<Pattern::Shape> Pattern::shape_of(size_t number, const Visit& visit) const {
  const Part& part = parts_[number];
  if (!visit.reach->is_table() || part.sizes != part.word_bytes) return std::nullopt;
  return Shape{part.bytes, part.shape};
}

void Pattern::gather_words() {
  std::vector<std::unordered_map<Address, size_t>> places(parts_.size());  // in a part's words, by index
  for (const Entry& entry : log_) {
    Part& part = parts_[entry.part];
    if (part.looks_up) continue;
    const int shift = std::countr_zero(part.word_bytes);
    const Address offset = entry.address - part.hull.begin;
    for (Address word = offset >> shift; word < (offset + entry.bytes) >> shift; ++word) {
      const auto [place, is_first] = places[entry.part].try_emplace(word / 64, part.words.size());
      if (is_first) part.words.push_back({word / 64, 0, 0});
      part.words[place->second].touched |= std::uint64_t{1} << word % 64;
      if (!entry.was_written) part.words[place->second].need_values |= std::uint64_t{1} << word % 64;
    }
  }
}

// Moved to where the visit went, and cut to the shadow's own rows of 64 words.
template <class Test>
bool Pattern::all_words(const Part& part, const Visit& visit, Test test) {
  if (part.words.empty()) return true;
  const Address first = (part.hull.begin + visit.first - part.first) >> std::countr_zero(part.word_bytes);
  const unsigned shift = first % 64;
  return std::ranges::all_of(part.words, [&](const Words& words) {
    const Words low{first / 64 + words.index, words.touched << shift, words.need_values << shift};
    if (low.touched != 0 && !test(low)) return false;
    if (shift == 0 || words.touched >> (64 - shift) == 0) return true;
    return test(Words{low.index + 1, words.touched >> (64 - shift), words.need_values >> (64 - shift)});
  });
}

// A mistake that the launch has shown already need not be looked for again.
bool Pattern::fits_alone(const Part& part, const Visit& visit) {
  const Reach& reach = *visit.reach;
  if (part.looks_up) return reach.is_table() && part.sizes == reach.shadow->word_bytes();
  const Address distance = visit.first - part.first;
  const size_t alignment = std::max(part.word_bytes, std::min<size_t>(part.sizes & -part.sizes, 16));
  if (!reach.allowed.holds(part.hull.begin + distance, part.hull.size()) || (distance & (alignment - 1)) != 0)
    return false;
  if (reach.shadow == nullptr) return !part.is_shared && part.word_bytes == 0;
  Shadow& shadow = *reach.shadow;
  if ((part.is_disputed && !shadow.raced) || (part.found_no_value && !reach.found_no_value)) return false;
  if (reach.sample == nullptr) return part.is_shared;
  const bool needs_values = visit.access != Access::write && !reach.found_no_value;
  return part.word_bytes == shadow.word_bytes() && all_words(part, visit, [&](const Words& words) {
           return (shadow.raced || shadow.is_clear_for(visit.access, words.index, words.touched)) &&
                  (!needs_values || shadow.had_values(words.index, words.need_values));
         });
}

// Two instructions that have moved by different distances must have kept clear of each other, then and now.
bool Pattern::fits_beside_others(size_t writer, std::span<const Visit> visits) const {
  const Range hull = parts_[writer].hull;
  const Address distance = visits[writer].first - parts_[writer].first;
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Address others = visits[i].first - parts_[i].first;
    if (others == distance || parts_[i].looks_up) continue;
    if (!hull.common(parts_[i].hull).empty() ||
        !moved_by(hull, distance).common(moved_by(parts_[i].hull, others)).empty())
      return false;
  }
  return true;
}

bool Pattern::fits(std::span<const Visit> visits, std::span<const LookUp> look_ups) const {
  if (visits.size() != parts_.size()) return false;
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (!fits_alone(parts_[i], visits[i])) return false;
    if (visits[i].access != Access::read && !visits[i].looks_up && !fits_beside_others(i, visits))
      return false;
  }
  const auto may_lack_values = [](const Visit& visit) {
    return visit.looks_up && !visit.reach->found_no_value && !visit.reach->shadow->had_all_values;
  };
  return std::ranges::none_of(visits, may_lack_values) || std::ranges::all_of(look_ups, [&](LookUp look_up) {
           Shadow& shadow = *visits[look_up.visit].reach->shadow;
           const Address word = look_up.address / shadow.word_bytes();
           return !may_lack_values(visits[look_up.visit]) ||
                  shadow.had_values(word / 64, std::uint64_t{1} << word % 64);
         });
}

void Pattern::apply(std::span<const Visit> visits, std::span<const LookUp> look_ups) const {
  Applied& applied = the<Applied>();
  applied.uses.push_back({this, thread_now.block, apply_look_ups(visits, look_ups)});
  for (size_t i = 0; i < parts_.size(); ++i) {
    const Part& part = parts_[i];
    const Visit& visit = visits[i];
    Reach& reach = *visit.reach;
    if (part.word_bytes != 0) applied.moves.push_back({&reach, visit.first - part.first});
    reach.note(part.looks_up ? reach.reached : moved_by(part.hull, visit.first - part.first), part.bytes);
    all_words(part, visit, [&](const Words& words) {
      return reach.shadow->touch(visit.access, words.index, words.touched), true;
    });
  }
  for (const Entry& entry : atomics_)
    count_atomic(entry.address + visits[entry.part].first - parts_[entry.part].first);
  if (this_block->sampled_warp != kNoWarp) sample(visits, look_ups);
}

void Pattern::sample(std::span<const Visit> visits, std::span<const LookUp> look_ups) const {
  std::array<Lane, 32>& lanes = this_block->sampled_lanes;
  std::array<std::vector<Address>, 32> looked_up;  // by each lane, the last first
  for (auto look_up = look_ups.rbegin(); look_up != look_ups.rend(); ++look_up) {
    if (look_up->thread / 32U == this_block->sampled_warp)
      looked_up[look_up->thread % 32].push_back(look_up->address);
  }
  for (const Entry& entry : log_) {
    if (entry.thread / 32U != this_block->sampled_warp || lanes[entry.thread % 32].warp < 0) continue;
    const Visit& visit = visits[entry.part];
    Address address = entry.address + visit.first - parts_[entry.part].first;
    if (visit.looks_up) {
      address = looked_up[entry.thread % 32].back();
      looked_up[entry.thread % 32].pop_back();
    }
    visit.reach->sample->add(lanes[entry.thread % 32], visit.site, {address, address + entry.bytes});
  }
}

Stamp Pattern::resolve(Stamp stamp, Address address) {
  if (!is_stand_in(stamp)) return stamp;
  Applied& applied = the<Applied>();
  Stamp& real = applied.resolved[{address, stamp}];
  const Applied::Move* moves = applied.moves.data();
  const LookUp* look_ups = the<FirstLookUps>().data();
  for (auto use = applied.uses.begin(); real == 0 && use != applied.uses.end(); ++use) {
    const Pattern& pattern = *use->pattern;
    for (size_t i = 0; i < pattern.parts_.size(); ++i) {
      const Part& part = pattern.parts_[i];
      if (part.word_bytes == 0) continue;
      const auto [reach, by] = *moves++;
      if (reach->instruction->access != access_of_stand_in(stamp)) continue;
      const std::optional<Stamp> thread = part.looks_up
                                              ? pattern.looker_up_of(address, i, {look_ups, use->look_ups})
                                              : pattern.toucher_of(address - by, i);
      if (thread) real = use->block | *thread << kThreadShift | reach->number;
    }
    look_ups += use->look_ups;
  }
  return real;
}

std::optional<Stamp> Pattern::toucher_of(Address address, size_t part) const {
  if (!parts_[part].hull.holds(address)) return std::nullopt;
  for (const Entry& entry : log_) {
    if (entry.part == part && address - entry.address < entry.bytes) return entry.thread;
  }
  return std::nullopt;
}

std::optional<Stamp> Pattern::looker_up_of(Address address, size_t part,
                                           std::span<const LookUp> look_ups) const {
  for (const LookUp look_up : look_ups) {
    if (look_up.visit == part && address - look_up.address < parts_[part].word_bytes) return look_up.thread;
  }
  return std::nullopt;
}

void Pattern::end_launch() {
  the<Applied>() = {};
  the<FirstLookUps>().clear();
}

}  // namespace gpusim
