#include "analysis/chart.h"

#include <algorithm>
#include <set>

#include "analysis/text.h"
#include "analysis/usage.h"

namespace timeline {
namespace {

using trace::Range;

// The records whose `key` is in [from, to).
template <class R>
std::span<const R> between(const std::vector<R>& sorted, Time R::* key, Time from, Time to) {
  return {std::ranges::lower_bound(sorted, from, {}, key), std::ranges::lower_bound(sorted, to, {}, key)};
}

Operations issued_in(const trace::Process& process, const Range& range) {
  return between(process.operations, &Operation::issued, range.start, range.end);
}

Time last_end(Operations operations) {
  return std::ranges::max_element(operations, {}, &Operation::end)->end;
}

// Whether the work issued in `range` was over by `deadline`. A wait counts as proof, since the clocks of a
// real GPU and its host can differ by microseconds.
bool is_settled(const trace::Process& process, const Range& range, Time deadline) {
  const Operation& last = issued_in(process, range).back();
  return last.end <= range.end || !between(process.waits, &Wait::start, last.issued, deadline).empty();
}

// A nested range is worth a chart if it holds a job of its own, not one step of the outer range's job.
bool is_whole_job(const trace::Process& process, const Range& range) {
  const Operations work = issued_in(process, range);
  return is_settled(process, range, range.end) &&
         std::ranges::any_of(work, [&](const Operation& op) { return op.kind != work.front().kind; });
}

std::vector<Range> charted_ranges(const trace::Process& process) {
  std::vector<Range> chosen;
  std::size_t outer = 0;
  std::string first_name;
  for (const Range& range : process.ranges) {
    if (issued_in(process, range).empty()) continue;
    if (!chosen.empty() && range.end <= chosen[outer].end) {
      if (range.thread == chosen[outer].thread && is_whole_job(process, range)) chosen.push_back(range);
    } else if (!chosen.empty() &&
               (range.start < chosen[outer].end || !is_settled(process, chosen[outer], range.start))) {
      chosen[outer].end = range.end;
      chosen[outer].name = range.name == first_name ? first_name : first_name + " ... " + range.name;
    } else {
      outer = chosen.size();
      first_name = range.name;
      chosen.push_back(range);
    }
  }
  return chosen;
}

// A marked loop gives thousands of ranges. The last of each name is the one most likely to be warm.
void thin_out(std::vector<Range>& ranges) {
  if (ranges.size() <= kMaxCharts) return;
  std::set<std::string> seen;
  std::vector<Range> kept;
  for (auto range = ranges.rbegin(); range != ranges.rend() && kept.size() < kMaxCharts; ++range) {
    if (seen.insert(range->name).second) kept.push_back(*range);
  }
  ranges.assign(kept.rbegin(), kept.rend());
}

// The host's page faults after the last kernel are its way of downloading.
Range whole_run(const trace::Process& process) {
  const Operations all = process.operations;
  Time end = std::max(last_end(all), all.back().issued + 1);
  for (const Wait& wait : process.waits) end = std::max(end, wait.faulted_bytes > 0 ? wait.end : 0);
  return {.start = all.front().issued, .end = end, .name = "whole run"};
}

// Start-up is all before the first operation, and any memsets and warm-up kernels that a long pause parts
// from the rest.
Range without_start_up(const trace::Process& process) {
  const Operations all = process.operations;
  Range run = whole_run(process);
  for (std::size_t i = 1; i < all.size() && !is_transfer(all[i - 1]) && all[i - 1].faulted_bytes == 0; ++i) {
    const Time pause = all[i].issued - all[i - 1].end;
    if (pause > run.end - all[i].issued && pause > all[i - 1].end - run.start) run.start = all[i].issued;
  }
  return run;
}

std::vector<const Operation*> outside_of(const std::vector<Range>& ranges, Operations all) {
  std::vector<const Operation*> outside;
  auto range = ranges.begin();
  for (const Operation& op : all) {
    while (range != ranges.end() && range->end <= op.issued) ++range;
    if (range == ranges.end() || op.issued < range->start) outside.push_back(&op);
  }
  return outside;
}

void sort_records(trace::Process& process) {
  std::ranges::sort(process.operations, {},
                    [](const Operation& op) { return std::pair(op.issued, op.start); });
  std::ranges::sort(process.waits, {}, &Wait::start);
  std::ranges::sort(process.ranges, {}, [](const Range& r) { return std::pair(r.start, -r.end); });
}

Chart chart_of(const trace::Process& process, const Range& range) {
  const Operations work = issued_in(process, range);
  const Time start = std::min(range.start, std::ranges::min_element(work, {}, &Operation::start)->start);
  const Time end = std::max(range.end, last_end(work));
  return {range.name, start, end, work, between(process.waits, &Wait::start, range.start, end), &process};
}

}  // namespace

trace::Device Chart::device(std::uint32_t id) const {
  const auto found = std::ranges::find(process->devices, id, &trace::Device::id);
  return found != process->devices.end() ? *found : trace::Device{.id = id, .name = "unknown device"};
}

Charts make_charts(trace::Process& process, const std::string& wanted) {
  if (process.operations.empty()) return {};
  sort_records(process);
  std::vector<Range> ranges = charted_ranges(process);
  Charts charts{.shown = {}, .by_range = !ranges.empty()};
  if (ranges.empty()) ranges.push_back(without_start_up(process));
  charts.outside = outside_of(ranges, process.operations);
  std::erase_if(ranges, [&](const Range& range) { return !contains(range.name, wanted); });
  charts.left_out = ranges.size();
  thin_out(ranges);
  charts.left_out -= ranges.size();
  for (const Range& range : ranges) charts.shown.push_back(chart_of(process, range));
  return charts;
}

Charts make_whole_chart(trace::Process& process) {
  if (process.operations.empty()) return {};
  sort_records(process);
  return {{chart_of(process, whole_run(process))}};
}

Time host_work_outside(const Chart& chart) {
  Intervals outside;
  for (const trace::HostWork& work : chart.process->host_work) {
    if (work.start < chart.start) outside.add(work.start, std::min(work.end, chart.start));
    if (work.end > chart.end) outside.add(std::max(work.start, chart.end), work.end);
  }
  return outside.length();
}

}  // namespace timeline
