// Memory that the host may read, and that holds downloaded or managed bytes which nothing has written.
// Copying them is harmless, and using them is a mistake.

#pragma once

#include <map>
#include <set>
#include <vector>

#include "memory/memory.h"

namespace gpusim {

// Where such bytes came from.
struct Origin {
  const char* call;  // that downloaded them, if one did
  Site call_site, allocation_site;
  bool managed;
  bool after_cut;  // they are the rest of a value that was only half set

  auto operator<=>(const Origin&) const = default;
};

struct Gap {
  Range range;
  const Origin* origin = nullptr;  // null while it is on the device

  Gap moved(Address by) const { return {{range.begin + by, range.end + by}, origin}; }
};

// The runs within `range` that the allocation's `written` lacks, in order.
std::vector<Gap> gaps_in(Allocation& allocation, Range range);

// Library code writes without being seen, so bytes count as unwritten only while they look it.
bool holds_poison(Range range, const Origin& origin);

class Unwritten {
 public:
  const Origin* keep(const Origin& origin) { return &*origins_.insert(origin).first; }
  void add(Gap gap);
  void remove(Range range);
  std::vector<Gap> in(Range range) const;

  // What host code copies stays unwritten in its new place.
  void copy(Address to, Range from);

 private:
  using Page = std::vector<std::pair<const Origin*, ByteSet>>;
  std::map<Address, Page> pages_;  // by where they begin; each is watched
  std::set<Origin> origins_;
};

}  // namespace gpusim
