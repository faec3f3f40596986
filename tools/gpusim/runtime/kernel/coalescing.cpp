#include "kernel/coalescing.h"

#include <tuple>
#include <utility>

namespace gpusim {

constexpr unsigned kMostSampledAccesses = 96;  // for one thread
constexpr Address kFetchedTogether = 128;

void Sample::add(Lane& lane, Site site, Range range) {
  const int warp = lane.warp;
  if (++lane.accesses == kMostSampledAccesses) lane.warp = -1;
  bytes_ += static_cast<double>(range.size());
  size_t& latest = latest_[lane.number];
  if (latest != 0) {
    // The C++ compiler splits a float4 into four accesses, where a GPU makes one.
    Request& last = requests_[latest - 1];
    if (last.warp == warp && last.site != site && last.range.common(range).empty() &&
        last.range.begin / 16 == range.begin / 16) {
      last.range = last.range.hull(range);
      return;
    }
  }
  auto& turns = turns_[{warp, lane.number}];
  auto turn = std::ranges::find(turns, site, &Turn::site);
  if (turn == turns.end()) turn = turns.insert(turn, {site, 0, 0});
  if (std::exchange(turn->address, range.begin) / kFetchedTogether == range.begin / kFetchedTogether)
    ++following_;
  requests_.push_back({warp, site, turn->count++, range});
  latest = requests_.size();
}

void Sample::estimate(KernelWork::Traffic& traffic, bool mapped) {
  const Address size = mapped ? 32 : 128;
  if (requests_.empty()) {  // only threads outside the sample made these accesses
    traffic.requests = traffic.bytes / 4;
    traffic.pieces = traffic.bytes / static_cast<double>(size);
    return;
  }
  // Each instruction asks for its own lines, but a sector that the fields of a struct share travels once.
  const auto together = [&](const Request& r) {
    return std::tuple(r.warp, mapped ? 0 : address_of(r.site), r.turn);
  };
  std::ranges::sort(requests_, {}, [&](const Request& r) { return std::pair(together(r), r.range.begin); });
  Address count = 0, counted_to = 0;
  for (size_t i = 0; i < requests_.size(); ++i) {
    if (i > 0 && together(requests_[i]) != together(requests_[i - 1])) counted_to = 0;
    const Address end = std::max(counted_to, (requests_[i].range.end + size - 1) / size);
    count += end - std::max(counted_to, requests_[i].range.begin / size);
    counted_to = end;
  }
  const double scale = traffic.bytes / bytes_;
  traffic.requests = static_cast<double>(requests_.size()) * scale;
  traffic.pieces = static_cast<double>(count) * scale;
  traffic.following = following_ / static_cast<double>(requests_.size());
}

}  // namespace gpusim
