#include "ordering/early_accesses.h"

#include "kernel/grid.h"
#include "memory/watch.h"
#include "threads/turns.h"

namespace gpusim {
namespace {

constinit std::uint64_t sealed_accesses = 0;

}  // namespace

// Of two that are alike, the later races with more.
void AccessLog::keep(EarlyAccess& access) {
  if (access.range.empty()) return;
  const auto [first, end] = kept_.with_range(access.range);
  const auto alike = std::find_if(first, end, [&](const auto& entry) {
    const EarlyAccess& kept = entry.second;
    return kept.access == access.access && kept.thread == access.thread && kept.frees == access.frees;
  });
  if (alike != end) {
    alike->second = access;
  } else {
    if (++count_ > most_) kept_ = {}, count_ = 1;
    kept_.insert(access.range, access);
  }
  access = {};
}

void AccessLog::add(const EarlyAccess& access) {
  for (EarlyAccess& run : growing_) {
    if (run.site != access.site || run.access != access.access || run.thread != access.thread) continue;
    if (access.frees || access.range.begin > run.range.end || access.range.end < run.range.begin) continue;
    run.range = run.range.hull(access.range);
    return;
  }
  EarlyAccess& place = growing_[runs_++ % growing_.size()];
  keep(place);
  place = access;
  place.number = sealed_accesses + 1;
}

void AccessLog::remove(Range range) {
  if (empty()) return;
  end_runs();
  kept_.each_overlapping(range, [&](auto entry) { kept_.erase(entry), --count_; });
}

void AccessLog::clear() { *this = AccessLog(most_); }

void AccessLog::end_runs() {
  for (EarlyAccess& run : growing_) keep(run);
}

void AccessLog::each_after(std::uint64_t number, Range range,
                           const std::function<void(const EarlyAccess&)>& visit) {
  if (empty()) return;
  end_runs();
  kept_.each_overlapping(range, [&](auto entry) {
    if (entry->second.number > number) visit(entry->second);
  });
}

void EarlyAccesses::open() {
  ++waiting_functions_;
  watch::everything = checked;
}

void EarlyAccesses::close() {
  if (--waiting_functions_ > 0) return;
  watch::everything = false;
  clear();
}

void note_shared_access(Range range, Access access, Site site, const char* by) {
  const RunningAs as(Running::runtime);
  const std::uint64_t so_far = instructions;
  const HostThread& self = this_host_thread();
  if (!self.away) the<SharedAccesses>().add({range, access, site, by, self.number});
  instructions = so_far;
}

void forget_shared_accesses(Range range) {
  if (!has_had_threads || !takes_turns()) return;
  const Lock lock;
  the<SharedAccesses>().remove(range);
}

std::uint64_t seal_accesses() {
  the<EarlyAccesses>().end_runs();
  the<SharedAccesses>().end_runs();
  return ++sealed_accesses;
}

}  // namespace gpusim
