// All the memory that CUDA knows of. Device memory is ordinary memory with an unused margin on either side.

#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "gpusim/types.h"
#include "memory/byte_set.h"

namespace gpusim {

enum class Space {
  device,
  symbol,
  shared,
  pinned,
  registered,
  managed,
  pageable
};  // no Allocation is pageable

inline constexpr unsigned char kPoison = 0xFF;  // in memory without a value: NaN as a float or a double
// Managed memory has this NaN in each word instead. The host's stores are not followed, so it has to be a
// value that programs do not write.
inline constexpr std::uint32_t kManagedPoison = 0x7FF7A5C1;

// A page fault costs several times as much as filling the page, and a large array has many.
void prefer_large_pages(Range range);

struct Managed;
struct MemoryPool;

struct Allocation {
  Space space = Space::device;
  Range range{};
  Range with_margins{};
  int device = 0;  // for a symbol, the device whose value it now holds
  unsigned flags = 0;
  Site site = nullptr;
  bool freed = false;
  bool address_given_out = false;       // of a symbol: the host has been told where it is on the device
  ByteSet written{};                    // of device, managed and shared memory: the bytes that hold a value
  std::vector<bool> unpoisoned{};       // its large pages that nothing has touched yet
  std::map<int, std::string> values{};  // a writable symbol's value on each device; -1 has the initial one
  std::set<Address> cuts{};             // where a memset or a tiny copy ended inside a word
  std::uint64_t serial = 0;             // tells it from others that have had its addresses
  std::uint64_t writes = 0;             // by operations
  MemoryPool* pool = nullptr;
  bool of_graph = false;               // it keeps its addresses when it is freed, for the graph's next launch
  std::shared_ptr<Managed> managed{};  // null once it is freed

  bool host_may_use() const { return on_host() || space == Space::managed; }
  bool is_variable() const {
    return space == Space::symbol || (space == Space::managed && range == with_margins);
  }
  bool on_host() const { return space == Space::pinned || space == Space::registered; }
  bool read_only() const { return space == Space::registered && (flags & cudaHostRegisterReadOnly) != 0; }
  void poison();
  // Brings the bytes of a part, and `written`, up to date. Call it before looking at either.
  void prepare(Range part, bool overwrites_all = false);
  bool half_set(Range value) const;  // it was written as far as a cut and no further, so this is no padding
  void lose_value(int on_device);
  void switch_to(int to_device);  // each device has its own instance of a symbol

  // "byte 12 of the 4096 bytes of device memory from file.cu:7"
  std::string describe(Address address) const;
};

class Memory {
 public:
  Allocation* allocate(Space space, size_t bytes, int device, Site site);  // null if the host cannot hold it
  Allocation& adopt(Space space, Range range, int device, Site site);      // memory that the program owns
  void release(Allocation& allocation);
  std::vector<Allocation*> lost_by_reset(int device);  // symbols too, which lose only their value

  // Also finds an allocation by its margins, and for a while after it was freed.
  Allocation* near(Address address);
  Allocation* at(const void* pointer);  // a live one that holds this very byte
  bool overlaps_any(Range range);

  size_t used_on(int device) { return used_on_device_[device]; }
  size_t host_room() const;
  const std::map<Address, Allocation>& all() const { return allocations_; }  // with some that were freed

 private:
  std::map<Address, Allocation> allocations_;  // by the end of the margins
  std::deque<Address> freed_;
  size_t freed_bytes_ = 0;
  std::map<int, size_t> used_on_device_;
  size_t used_ = 0;
  std::uint64_t made_ = 0;
};

}  // namespace gpusim
