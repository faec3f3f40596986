#include "memory/unwritten.h"

#include <bit>

#include "memory/watch.h"

namespace gpusim {
namespace {

using watch::page_around;

void watch_page(Range page, int by) {
  watch::change(page, true, by);
  watch::on_heap += by;
}

// Appends the runs that the set has, or lacks, by halving the range until each part is all of one kind.
void append_runs(const ByteSet& set, Range range, bool had, const Origin* origin, std::vector<Gap>& runs) {
  if (had ? set.has_none(range) : set.has_all(range)) return;
  if (!(had ? set.has_all(range) : set.has_none(range))) {
    const Address middle = range.begin + range.size() / 2;
    append_runs(set, {range.begin, middle}, had, origin, runs);
    append_runs(set, {middle, range.end}, had, origin, runs);
  } else if (!runs.empty() && runs.back().range.end == range.begin && runs.back().origin == origin) {
    runs.back().range.end = range.end;
  } else {
    runs.push_back({range, origin});
  }
}

}  // namespace

std::vector<Gap> gaps_in(Allocation& allocation, Range range) {
  allocation.prepare(range);
  std::vector<Gap> gaps;
  if (!allocation.written.exists() || allocation.written.has_all(range)) return gaps;
  for (Address at = range.begin; at < range.end; at = page_around(at).end)
    append_runs(allocation.written, page_around(at).common(range), false, nullptr, gaps);
  return gaps;
}

bool holds_poison(Range range, const Origin& origin) {
  const auto poison =
      std::bit_cast<std::array<char, 4>>(origin.managed ? kManagedPoison : kPoison * 0x01010101U);
  return std::all_of(pointer_to(range.begin), pointer_to(range.end),
                     [&](char byte) { return std::ranges::find(poison, byte) != poison.end(); });
}

void Unwritten::add(Gap gap) {
  for (Address at = gap.range.begin; at < gap.range.end; at = page_around(at).end) {
    const Range whole = page_around(at);
    Page& page = pages_[whole.begin];
    if (page.empty()) watch_page(whole, +1);
    auto layer = std::ranges::find(page, gap.origin, &Page::value_type::first);
    if (layer == page.end()) layer = page.emplace(layer, gap.origin, ByteSet(whole));
    layer->second.add(whole.common(gap.range));
  }
}

void Unwritten::remove(Range range) {
  auto page = pages_.lower_bound(page_around(range.begin).begin);
  while (page != pages_.end() && page->first < range.end) {
    const Range whole = page_around(page->first);
    for (auto& [origin, bytes] : page->second) bytes.remove(whole.common(range));
    std::erase_if(page->second, [&](const auto& layer) { return layer.second.has_none(whole); });
    if (page->second.empty()) watch_page(whole, -1);
    page = page->second.empty() ? pages_.erase(page) : std::next(page);
  }
}

std::vector<Gap> Unwritten::in(Range range) const {
  std::vector<Gap> gaps;
  auto page = pages_.lower_bound(page_around(range.begin).begin);
  for (; page != pages_.end() && page->first < range.end; ++page) {
    for (const auto& [origin, bytes] : page->second)
      append_runs(bytes, page_around(page->first).common(range), true, origin, gaps);
  }
  std::erase_if(gaps, [](const Gap& gap) { return !holds_poison(gap.range, *gap.origin); });
  return gaps;
}

void Unwritten::copy(Address to, Range from) {
  const std::vector<Gap> gaps = in(from);
  remove({to, to + from.size()});
  for (const Gap& gap : gaps) add(gap.moved(to - from.begin));
}

}  // namespace gpusim
