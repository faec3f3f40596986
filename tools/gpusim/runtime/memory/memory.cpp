#include "memory/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <span>

#include "lines.h"
#include "memory/watch.h"
#include "ordering/early_accesses.h"

// With these, AddressSanitizer guards the margins in a program built with --unchecked.
// NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer chooses these names
extern "C" [[gnu::weak]] void __asan_poison_memory_region(const volatile void*, size_t);
extern "C" [[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, size_t);
// NOLINTEND(bugprone-reserved-identifier)

namespace gpusim {
namespace {

constexpr size_t kWideMargin = 64 << 10;
constexpr size_t kMostWithWideMargins = 1024;  // later allocations get a page, to spare the address space
constexpr size_t kMostMargin = 16 << 20;
constexpr size_t kFreedKept = 256;
constexpr size_t kFreedBytesKept = 128 << 20;  // of address space only
constexpr size_t kLargePage = 2 << 20;
constexpr size_t kMostPoisonedManaged = 1 << 30;  // a larger allocation may be meant to stay untouched

void tell_sanitizer(Range range, bool usable) {
  const auto tell = usable ? __asan_unpoison_memory_region : __asan_poison_memory_region;
  if (tell != nullptr && !checked) tell(pointer_to(range.begin), range.size());
}

// Watches the part that host code must keep out of.
void guard(const Allocation& allocation, int by) {
  if (allocation.on_host() && !allocation.freed) {
    watch::change(allocation.range, &watch::Reasons::pinned, by);
    the<SharedAccesses>().remove(allocation.range);
  }
  if ((allocation.space == Space::pinned || allocation.space == Space::managed) && !allocation.freed) {
    watch::change({allocation.with_margins.begin, allocation.range.begin}, true, by);
    watch::change({allocation.range.end, allocation.with_margins.end}, true, by);
  } else if (allocation.space != Space::registered && allocation.space != Space::shared) {
    watch::change(allocation.with_margins, true, by);
  }
}

std::span<std::uint32_t> words_around(Range range) {
  return {reinterpret_cast<std::uint32_t*>(pointer_to(range.begin / 4 * 4)),
          (range.end + 3) / 4 - range.begin / 4};
}

void notice_hosts_stores(Allocation& managed, Range part) {
  const std::span words = words_around(part);
  for (auto first = words.begin(); first != words.end();) {
    const auto end = std::find(first, words.end(), kManagedPoison);
    managed.written.add(
        managed.range.common({address_of(std::to_address(first)), address_of(std::to_address(end))}));
    first = std::find_if(end, words.end(), [](std::uint32_t word) { return word != kManagedPoison; });
  }
}

}  // namespace

void prefer_large_pages(Range range) {
  if (range.size() < 2 * kLargePage) return;
  const Address begin = range.begin & -watch::kPage;
  madvise(pointer_to(begin), range.end - begin, MADV_HUGEPAGE);
}

void Allocation::poison() {
  if (written.exists()) written.remove(range);
  if (unpoisoned.empty()) {
    std::memset(pointer_to(range.begin), kPoison, range.size());
  } else {
    unpoisoned.assign(unpoisoned.size(), true);
  }
}

void Allocation::prepare(Range part, bool overwrites_all) {
  part = part.common(range);
  if (part.empty()) return;
  if (space == Space::managed && written.exists() && !overwrites_all && !written.has_all(part))
    notice_hosts_stores(*this, part);
  if (unpoisoned.empty()) return;
  for (Address at = part.begin & -kLargePage; at < part.end; at += kLargePage) {
    auto is_due = unpoisoned[at / kLargePage - range.begin / kLargePage];
    const Range page = range.common({at, at + kLargePage});
    if (is_due && !(overwrites_all && page.common(part) == page))
      std::memset(pointer_to(page.begin), kPoison, page.size());
    is_due = false;
  }
}

bool Allocation::half_set(Range value) const {
  const auto cut = cuts.upper_bound(value.begin);
  return cut != cuts.end() && *cut < value.end && written.has_all({value.begin, *cut}) &&
         written.has_none({*cut, value.end});
}

void Allocation::switch_to(int to_device) {
  if (values.empty() || to_device == device) return;
  values[device].assign(pointer_to(range.begin), range.size());
  values[values.contains(to_device) ? to_device : -1].copy(pointer_to(range.begin), range.size());
  device = to_device;
}

void Allocation::lose_value(int on_device) {
  switch_to(-2);  // no device's, so that this one's value can be dropped
  values.erase(on_device);
}

std::string Allocation::describe(Address address) const {
  static constexpr std::array kNames = {"device memory", "a device variable", "shared memory",
                                        "pinned memory", "registered memory", "managed memory"};
  return "byte " + std::to_string(static_cast<std::ptrdiff_t>(address - range.begin)) + " of the " +
         std::to_string(range.size()) + " bytes of " + (freed ? "freed " : "") +
         kNames[static_cast<size_t>(space)] + (site != nullptr ? " from " + lines_to(site) : "");
}

size_t Memory::host_room() const {
  // Half of the machine, so that a program that asks for a whole card gets an error and not the OOM killer.
  static const auto most = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2);
  return most - used_;
}

Allocation* Memory::allocate(Space space, size_t bytes, int device, Site site) {
  if (bytes > host_room()) return nullptr;
  const size_t margin = allocations_.size() < kMostWithWideMargins ? kWideMargin : watch::kPage;
  const size_t rounded = (bytes + margin - 1) / margin * margin;
  // Three times the size catches an offset into floats that was given in bytes.
  const size_t whole = margin + rounded + std::min(3 * rounded, kMostMargin);
  Address begin = 0;
  do {  // the addresses of memory that was freed while registered are set aside
    void* mapping =
        mmap(nullptr, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    begin = address_of(mapping);
  } while (overlaps_any({begin, begin + whole}));
  Allocation& allocation = allocations_[begin + whole] = {.space = space,
                                                          .range = {begin + margin, begin + margin + bytes},
                                                          .with_margins = {begin, begin + whole},
                                                          .device = device,
                                                          .site = site,
                                                          .serial = ++made_};
  prefer_large_pages(allocation.range);
  if (space == Space::managed && checked && bytes <= kMostPoisonedManaged) {
    std::ranges::fill(words_around(allocation.range), kManagedPoison);
    allocation.written = ByteSet(allocation.range);
  }
  if (space == Space::device) {
    // Without the hooks, nothing tells when a kernel gets to a page.
    if (checked && bytes > kLargePage) allocation.unpoisoned.resize(bytes / kLargePage + 2);
    allocation.poison();
    allocation.written = ByteSet(allocation.range);
    used_on_device_[device] += bytes;
  }
  used_ += bytes;
  guard(allocation, +1);
  tell_sanitizer({begin, allocation.range.begin}, false);
  tell_sanitizer({allocation.range.end, begin + whole}, false);
  return &allocation;
}

Allocation& Memory::adopt(Space space, Range range, int device, Site site) {
  Allocation& allocation = allocations_[range.end] = {.space = space,
                                                      .range = range,
                                                      .with_margins = range,
                                                      .device = device,
                                                      .site = site,
                                                      .serial = ++made_};
  if (space == Space::shared) allocation.written = ByteSet(range);
  guard(allocation, +1);
  return allocation;
}

void Memory::release(Allocation& allocation) {
  guard(allocation, -1);
  if (allocation.range == allocation.with_margins) {
    allocations_.erase(allocation.range.end);
    return;
  }
  used_ -= allocation.range.size();
  if (allocation.space == Space::device) used_on_device_[allocation.device] -= allocation.range.size();
  allocation.freed = true;
  allocation.written = {};
  allocation.managed.reset();
  guard(allocation, +1);
  madvise(pointer_to(allocation.with_margins.begin), allocation.with_margins.size(), MADV_DONTNEED);
  tell_sanitizer(allocation.range, false);
  freed_.push_back(allocation.with_margins.end);
  freed_bytes_ += allocation.with_margins.size();
  for (; freed_.size() > kFreedKept || (freed_.size() > 1 && freed_bytes_ > kFreedBytesKept);
       freed_.pop_front()) {
    const auto oldest = allocations_.extract(freed_.front());
    const Range whole = oldest.mapped().with_margins;
    guard(oldest.mapped(), -1);
    tell_sanitizer(whole, true);
    munmap(pointer_to(whole.begin), whole.size());
    freed_bytes_ -= whole.size();
  }
}

std::vector<Allocation*> Memory::lost_by_reset(int device) {
  std::vector<Allocation*> lost;
  for (auto& [end, allocation] : allocations_) {
    const bool owned = allocation.space != Space::shared && !allocation.is_variable() &&
                       allocation.device == device && !allocation.freed;
    if (owned || allocation.space == Space::symbol) lost.push_back(&allocation);
  }
  return lost;
}

Allocation* Memory::near(Address address) {
  const auto next = allocations_.upper_bound(address);
  return next != allocations_.end() && next->second.with_margins.holds(address) ? &next->second : nullptr;
}

Allocation* Memory::at(const void* pointer) {
  Allocation* found = near(address_of(pointer));
  return found != nullptr && !found->freed && found->range.holds(address_of(pointer)) ? found : nullptr;
}

bool Memory::overlaps_any(Range range) {
  const auto next = allocations_.upper_bound(range.begin);
  return next != allocations_.end() && next->second.with_margins.begin < range.end;
}

}  // namespace gpusim
