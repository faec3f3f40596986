// How well a kernel's accesses coalesce, judged from the addresses that a few sampled warps use.

#pragma once

#include <array>
#include <map>
#include <vector>

#include "memory/byte_set.h"
#include "time/costs.h"

namespace gpusim {

// A thread's place in a sampled warp.
struct Lane {
  int warp = -1;  // or not sampled
  unsigned number = 0;
  unsigned accesses = 0;
};

inline constinit bool thread_is_sampled = false;  // the running one

// One for each kind of traffic: reads or writes, of device or of mapped memory.
class Sample {
 public:
  void add(Lane& lane, Site site, Range range);  // after so many, the lane is no longer sampled

  // Scales the sample up to traffic.bytes, and fills in the requests and pieces.
  void estimate(KernelWork::Traffic& traffic, bool mapped);

 private:
  struct Request {
    int warp;
    Site site;
    unsigned turn;  // how often its thread had passed this site before: equal turns run together
    Range range;
  };
  std::vector<Request> requests_;
  struct Turn {
    Site site;
    unsigned count;
    Address address;  // the latest
  };
  std::map<std::pair<int, unsigned>, std::vector<Turn>> turns_;  // by warp and lane
  std::array<size_t, 32> latest_{};                              // each lane's latest request, plus one
  double bytes_ = 0, following_ = 0;
};

}  // namespace gpusim
