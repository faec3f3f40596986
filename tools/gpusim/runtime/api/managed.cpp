// The calls that steer managed memory.

#include "api/managed.h"

#include "api/work.h"
#include "gpusim/launch.h"

using namespace gpusim;

namespace {

Allocation& managed_at(const void* pointer) {
  Allocation* allocation = the<Memory>().near(address_of(pointer));
  if (allocation != nullptr && allocation->managed) return *allocation;
  refuse("it is given " +
             (allocation != nullptr ? allocation->describe(address_of(pointer)) : "ordinary host memory"),
         "pass memory from cudaMallocManaged, or a __managed__ variable");
}

template <class Visit>
void each_page(const void* pointer, size_t bytes, Visit visit) {
  const Allocation& allocation = managed_at(pointer);
  const Address begin = address_of(pointer);
  if (bytes == 0 || !allocation.range.holds(begin, bytes)) {
    refuse("it is given " + with_commas(bytes) + " bytes, starting at " + allocation.describe(begin),
           "give the size in bytes, and stay within the allocation");
  }
  allocation.managed->pages.each_in({begin, begin + bytes}, visit);
}

int checked_place(int place) {
  const Card& card = card_of(place == kHost ? current_device : place);
  if (has_page_faults(card)) return place;
  refuse(std::string("the ") + card.name + " cannot move managed memory by the page",
         "ask for cudaDevAttrConcurrentManagedAccess first", cudaErrorInvalidDevice);
}

int place_of(cudaMemLocation location) {
  if (location.type < cudaMemLocationTypeDevice || location.type > cudaMemLocationTypeHostNumaCurrent)
    refuse("its location has no type", "set type to cudaMemLocationTypeDevice or cudaMemLocationTypeHost");
  return location.type == cudaMemLocationTypeDevice ? location.id : kHost;
}

void prefetch(Call& call, const void* pointer, size_t bytes, int to, cudaStream_t handle) {
  Stream& stream = stream_of(handle);
  checked_place(to);
  size_t moved = 0;
  each_page(pointer, bytes, [&](Page& page) {
    if (to == kHost) note_unwritten(managed_at(pointer), page, Access::write);
    moved += Pages::bring(page, to, Access::read);
    page.last_prefetched = to;
  });
  submit(call, request::Prefetch{moved, to == kHost}, {&stream});
}

void advise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int place) {
  each_page(pointer, bytes, [&](Page& page) {
    switch (advice) {
      case cudaMemAdviseSetReadMostly:
      case cudaMemAdviseUnsetReadMostly:
        page.read_mostly = advice == cudaMemAdviseSetReadMostly;
        return;
      case cudaMemAdviseSetPreferredLocation:
      case cudaMemAdviseUnsetPreferredLocation:
        page.preferred =
            advice == cudaMemAdviseSetPreferredLocation ? checked_place(place) : cudaInvalidDeviceId;
        return;
      case cudaMemAdviseSetAccessedBy:
      case cudaMemAdviseUnsetAccessedBy:
        return page.accessed_by.set(checked_place(place), advice == cudaMemAdviseSetAccessedBy);
    }
    refuse("its advice is " + std::to_string(advice), "pass a cudaMemoryAdvise, after the size");
  });
}

std::vector<int> advice_of(const Page& page, cudaMemRangeAttribute attribute) {
  if (attribute == cudaMemRangeAttributeReadMostly) return {static_cast<int>(page.read_mostly)};
  if (attribute == cudaMemRangeAttributePreferredLocation) return {page.preferred};
  if (attribute == cudaMemRangeAttributeLastPrefetchLocation) return {page.last_prefetched};
  if (attribute != cudaMemRangeAttributeAccessedBy)
    refuse("there is no attribute " + std::to_string(attribute), "pass a cudaMemRangeAttribute");
  std::vector<int> places;
  for (int place = kHost; place < static_cast<int>(cards().size()); ++place) {
    if (page.accessed_by.has(place)) places.push_back(place);
  }
  return places;
}

}  // namespace

bool gpusim::declare_managed(const volatile void* variable, size_t bytes) {
  const Lock lock;
  const Range range{address_of(variable), address_of(variable) + bytes};
  if (the<Memory>().overlaps_any(range)) return true;
  make_managed(the<Memory>().adopt(Space::managed, range, 0, __builtin_return_address(0)),
               cudaMemAttachGlobal);
  return true;
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int to, cudaStream_t stream) {
  return api([&](Call& call) { prefetch(call, pointer, bytes, to, stream); });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation to, unsigned flags,
                                 cudaStream_t stream) {
  return api([&](Call& call) {
    require_flags(flags, 0, "0");
    prefetch(call, pointer, bytes, place_of(to), stream);
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, int place) {
  return api([&] { advise(pointer, bytes, advice, place); });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation place) {
  const bool needs_place =
      advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
  return api([&] { advise(pointer, bytes, advice, needs_place ? place_of(place) : kHost); });
}

// The answer is what all pages of the range have in common.
cudaError_t cudaMemRangeGetAttribute(void* data, size_t data_bytes, cudaMemRangeAttribute attribute,
                                     const void* pointer, size_t bytes) {
  return api([&] {
    if (data_bytes == 0 || data_bytes % sizeof(int) != 0)
      refuse("it has " + with_commas(data_bytes) + " bytes for its answer", "pass an int and its size");
    std::optional<std::vector<int>> common;
    each_page(pointer, bytes, [&](const Page& page) {
      const std::vector<int> own = advice_of(page, attribute);
      if (!common) common = own;
      std::erase_if(*common, [&](int value) { return std::ranges::count(own, value) == 0; });
    });
    common->resize(data_bytes / sizeof(int),
                   attribute == cudaMemRangeAttributeReadMostly ? 0 : cudaInvalidDeviceId);
    std::ranges::copy(*common, &out(static_cast<int*>(data)));
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void* pointer, size_t bytes, unsigned flags) {
  return api([&](Call& call) {
    Stream& stream = stream_of(handle);
    const Allocation& allocation = managed_at(pointer);
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost && flags != cudaMemAttachSingle)
      refuse("its flags are " + std::to_string(flags), "pass one cudaMemAttach flag");
    if (bytes != 0 && bytes != allocation.range.size())
      refuse(
          "it is given " + with_commas(bytes) + " of the " + with_commas(allocation.range.size()) + " bytes",
          "attach the whole allocation, or pass 0");
    if (flags == cudaMemAttachSingle && stream.number == 0)
      refuse("memory cannot be attached to the default stream alone",
             "pass a stream that cudaStreamCreate made");
    submit(call, request::Prefetch{0, false}, {&stream});
    Managed& managed = *allocation.managed;
    managed.attachment = flags;
    managed.only_stream = &stream;
    managed.attached_at = call.site;
    std::erase_if(managed.claimed_by, [&](const auto& claim) {
      return flags != cudaMemAttachGlobal && claim.first != stream.issued.lane;
    });
  });
}
