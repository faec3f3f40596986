// Finds races. An operation's footprints, the exact bytes that it read and wrote, are kept until the host has
// waited for it. Whatever touches them meanwhile must be ordered after it.

#pragma once

#include <array>
#include <functional>
#include <map>
#include <vector>

#include "memory/memory.h"
#include "ordering/clock.h"
#include "ordering/intervals.h"

namespace gpusim {

struct Operation;

struct Footprint {
  Range range{};
  Access access = Access::read;
  Space space = Space::device;
  ByteSet bytes{};                              // does not exist if the range has no holes
  std::vector<std::pair<Site, Range>> sites{};  // which of a kernel's accesses reached what
  Operation* owner = nullptr;
  size_t place_in_owner = 0;

  Site site_at(Address address) const;
};

class Races {
  // One stream's footprints of one kind on one allocation. Whatever follows the latest follows them all, so a
  // long run of work that the host has not waited for is passed over in one step.
  struct Trail {
    using Key = std::tuple<std::uint32_t, Access, Address>;  // the lane, and where the allocation begins
    Key key;
    Tick latest{};
    Range hull{};
    Intervals<Trail*>::Entry listed{};
    Intervals<Footprint> footprints{};
  };

 public:
  struct Entry {
    Trail* trail;
    Intervals<Footprint>::Entry place;

    const Footprint& footprint() const { return place->second; }
  };

  // Reports each race that the footprint has with those of other operations. `add` also keeps it.
  void check(Operation& operation, const Footprint& footprint);
  void add(Operation& operation, Footprint footprint);

  // The same check for host code, which follows only what it has waited for. `by` names a library call.
  void check_host(Range range, Access access, Site site, const char* by);

  void forget(Operation& operation);
  // For memory that is freed, since its addresses may be handed out again.
  void forget(Range range, const std::function<bool(const Footprint&)>& chosen = nullptr);

  // Null unless the bytes look like a flag: they were written alone, or by a kernel that signals.
  const Operation* writer_of_flag(Range range);

 private:
  // Visits the footprints that overlap and could conflict with the access, but for those that `after`
  // follows.
  template <class Visit>
  void each_rival(Range range, Access access, const Operation* after, Visit visit);
  Intervals<Trail*>& list_for(Access access) { return listed_[access == Access::read ? 0 : 1]; }
  void drop_repeated(const Operation& operation, const Footprint& footprint, const Trail::Key& own);
  void erase(Entry entry);
  void disown(const std::vector<Entry>& entries);

  std::map<Trail::Key, Trail> trails_;
  std::array<Intervals<Trail*>, 2> listed_;  // by hull; those that read, and the rest
};

}  // namespace gpusim
