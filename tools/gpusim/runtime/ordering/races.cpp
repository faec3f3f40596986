#include "ordering/races.h"

#include "lines.h"
#include "memory/watch.h"
#include "ordering/early_accesses.h"
#include "ordering/streams.h"
#include "report.h"
#include "threads/turns.h"

namespace gpusim {
namespace {

constexpr int kRepeatsCompared = 4;

bool conflict(Access a, Access b) { return a != b || a == Access::write; }

void watch_host_pages(const Footprint& footprint, int by) {
  if (footprint.space == Space::device || footprint.space == Space::symbol) return;  // always watched
  watch::change(footprint.range, footprint.access != Access::read, by);
  if (footprint.space != Space::pinned && footprint.space != Space::managed) watch::on_heap += by;
}

void report_race(const std::string& who_does, Address address, const Footprint& earlier,
                 const std::string& fix) {
  const Allocation* allocation = the<Memory>().near(address);
  diagnose("race",
           who_does + " memory that " + earlier.owner->describe(earlier.site_at(address)) +
               (earlier.owner->allocates         ? " may not have allocated yet"
                : earlier.access == Access::read ? " may still be reading"
                                                 : " may still be writing") +
               (allocation != nullptr ? ": " + allocation->describe(address) : "") +
               the<Streams>().describe_luck(*earlier.owner),
           fix);
}

std::string stream_fix(const Operation& earlier, const Operation& later) {
  if (earlier.graph != 0 && earlier.graph == later.graph) {
    return "make one node depend on the other; in a capture, put both in one stream or join their streams "
           "with an event";
  }
  if (earlier.looks_synchronous) {
    return std::string("this ") + earlier.name +
           " returns before the device has finished it, and this stream does "
           "not wait for that device's default stream, so call cudaDeviceSynchronize after it";
  }
  return "put both in one stream, or record an event after the earlier one and call cudaStreamWaitEvent "
         "before the later; if they were meant to work on different parts, check the offsets";
}

void check_against_host(const Footprint& footprint, Range range, Access access, Site site, const char* by,
                        const char* fix = nullptr) {
  const auto address = ByteSet::first_common(footprint.bytes, {}, footprint.range.common(range));
  if (!address || !is_new("race", site, footprint.owner->site)) return;
  // Freeing a result after reading it too early is the same mistake.
  if (!is_new("race with the host", footprint.owner->site) && std::string_view(by) == "freeing") return;
  report_race(
      by + (" at " + lines_to(site)) + ' ' + verb(access), *address, footprint,
      fix != nullptr ? fix
      : !footprint.owner->late && the<Streams>().is_known_to_any(footprint.owner->tick)
          ? "another thread has waited for that work, but this one has not heard from it since; wait "
            "here too, or for that thread, with a join, a mutex or an atomic"
          : "wait for that work first, with cudaDeviceSynchronize, with cudaStreamSynchronize, or with "
            "cudaEventSynchronize on an event recorded after it");
}

void check_against_early_accesses(const Footprint& footprint) {
  const Operation& operation = *footprint.owner;
  the<EarlyAccesses>().each_after(operation.heard.accesses, footprint.range, [&](const EarlyAccess& early) {
    if (conflict(early.access, footprint.access) && (!early.frees || early.range.holds(operation.argument)))
      check_against_host(footprint, early.range, early.access, early.site, early.by);
  });
}

void check_against_other_threads(Operation& operation, const Footprint& footprint) {
  const HostThread& self = this_host_thread();
  the<SharedAccesses>().each_after(self.knows.accesses, footprint.range, [&](const EarlyAccess& early) {
    if (early.thread == self.number || !conflict(early.access, footprint.access)) return;
    Footprint owned = footprint;
    owned.owner = &operation;
    check_against_host(
        owned, early.range, early.access, early.site, early.by,
        "another thread issues that work, and nothing orders the two; let one thread wait for the "
        "other, with a join, a mutex or an atomic, and wait for the work before using its results");
  });
}

// Each device has its own instance of a symbol.
bool on_other_instances(const Footprint& footprint, const Operation& a, const Operation& b) {
  return footprint.space == Space::symbol && a.device != b.device;
}

}  // namespace

Site Footprint::site_at(Address address) const {
  for (const auto& [site, reached] : sites) {
    if (reached.holds(address)) return site;
  }
  return nullptr;
}

template <class Visit>
void Races::each_rival(Range range, Access access, const Operation* after, Visit visit) {
  const auto search = [&](Intervals<Trail*>::Entry listed) {
    Trail* trail = listed->second;
    if (!conflict(std::get<Access>(trail->key), access) ||
        (after != nullptr && after->follows(trail->latest)))
      return;
    trail->footprints.each_overlapping(range, [&](Intervals<Footprint>::Entry place) {
      if (after == nullptr || !after->follows(place->second.owner->tick)) visit(Entry{trail, place});
    });
  };
  list_for(Access::write).each_overlapping(range, search);
  if (access != Access::read) list_for(Access::read).each_overlapping(range, search);
}

void Races::check(Operation& operation, const Footprint& footprint) {
  if (!operation.late && !operation.is_host_function) check_against_other_threads(operation, footprint);
  each_rival(footprint.range, footprint.access, &operation, [&](Entry entry) {
    const Footprint& earlier = entry.footprint();
    const Operation& other = *earlier.owner;
    if (on_other_instances(footprint, operation, other)) return;
    // CUDA may well run host functions one at a time.
    if (footprint.space == Space::pageable && operation.is_host_function && other.is_host_function) return;
    const auto address =
        ByteSet::first_common(earlier.bytes, footprint.bytes, earlier.range.common(footprint.range));
    if (!address || !is_new("race", operation.site, other.site)) return;
    report_race(operation.describe(footprint.site_at(*address)) + ' ' +
                    (operation.frees ? "frees" : verb(footprint.access)),
                *address, earlier, stream_fix(other, operation));
  });
}

// Whatever races with a repeat's first time races with its second, so a loop keeps only its latest.
void Races::drop_repeated(const Operation& operation, const Footprint& footprint, const Trail::Key& own) {
  std::vector<Entry> repeated;
  const auto search = [&](Trail& trail) {
    if (std::get<Access>(trail.key) != footprint.access || !operation.follows(trail.latest)) return;
    auto [oldest, place] = trail.footprints.with_range(footprint.range);
    for (int i = 0; i < kRepeatsCompared && place != oldest; ++i) {
      const Footprint& earlier = (--place)->second;
      if (earlier.owner != &operation && !on_other_instances(footprint, operation, *earlier.owner) &&
          earlier.bytes == footprint.bytes)
        repeated.push_back({&trail, place});
    }
  };
  if (const auto found = trails_.find(own); found != trails_.end()) search(found->second);
  auto [oldest, listed] =
      list_for(footprint.access).with_range(footprint.range);  // each turn in a new stream
  for (int i = 0; i < kRepeatsCompared && listed != oldest; ++i) {
    if ((--listed)->second->key != own) search(*listed->second);
  }
  disown(repeated);
}

void Races::add(Operation& operation, Footprint footprint) {
  check(operation, footprint);
  footprint.owner = &operation;
  if (operation.late) check_against_early_accesses(footprint);
  watch_host_pages(footprint, +1);
  const Range range = footprint.range;
  Allocation* allocation = the<Memory>().near(range.begin);
  if (allocation != nullptr && footprint.access != Access::read) ++allocation->writes;
  const Trail::Key key{operation.tick.lane, footprint.access,
                       allocation != nullptr ? allocation->range.begin : 0};
  drop_repeated(operation, footprint, key);
  const auto [found, is_first] = trails_.try_emplace(key, Trail{key});
  Trail& trail = found->second;
  trail.latest.lane = operation.tick.lane;
  trail.latest.count = std::max(trail.latest.count, operation.tick.count);
  if (const Range hull = trail.hull.hull(range); is_first || hull != trail.hull) {
    if (!is_first) list_for(footprint.access).erase(trail.listed);
    trail.hull = hull;
    trail.listed = list_for(footprint.access).insert(hull, &trail);
  }
  footprint.place_in_owner = operation.footprints.size();
  operation.footprints.push_back({&trail, trail.footprints.insert(range, std::move(footprint))});
}

void Races::erase(Entry entry) {
  Trail& trail = *entry.trail;
  watch_host_pages(entry.footprint(), -1);
  trail.footprints.erase(entry.place);
  if (!trail.footprints.empty()) return;
  list_for(std::get<Access>(trail.key)).erase(trail.listed);
  trails_.erase(Trail::Key(trail.key));
}

void Races::disown(const std::vector<Entry>& entries) {
  for (const Entry entry : entries) {
    std::vector<Entry>& owned = entry.footprint().owner->footprints;
    const size_t place = entry.footprint().place_in_owner;
    owned[place] = owned.back();
    owned[place].place->second.place_in_owner = place;
    owned.pop_back();
    erase(entry);
  }
}

void Races::forget(Operation& operation) {
  for (const Entry entry : operation.footprints) erase(entry);
  operation.footprints = {};
}

void Races::forget(Range range, const std::function<bool(const Footprint&)>& chosen) {
  std::vector<Entry> entries;
  each_rival(range, Access::write, nullptr, [&](Entry entry) {
    if (!chosen || chosen(entry.footprint())) entries.push_back(entry);
  });
  disown(entries);
}

void Races::check_host(Range range, Access access, Site site, const char* by) {
  each_rival(range, access, nullptr, [&](Entry entry) {
    const Footprint& earlier = entry.footprint();
    if (!the<Streams>().is_awaited(earlier.owner->tick)) check_against_host(earlier, range, access, site, by);
  });
}

const Operation* Races::writer_of_flag(Range range) {
  const Operation* writer = nullptr;
  each_rival(range, Access::read, nullptr, [&](Entry entry) {
    const Footprint& footprint = entry.footprint();
    const bool flag = footprint.owner->signals || footprint.range.size() <= sizeof(std::uint64_t);
    if (flag && !the<Streams>().is_awaited(footprint.owner->tick) &&
        ByteSet::first_common(footprint.bytes, {}, footprint.range.common(range)))
      writer = footprint.owner;
  });
  return writer;
}

}  // namespace gpusim
