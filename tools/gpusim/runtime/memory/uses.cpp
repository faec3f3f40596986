#include "memory/uses.h"

#include <bit>
#include <utility>

#include "failures.h"
#include "lines.h"
#include "memory/unwritten.h"
#include "memory/watch.h"
#include "report.h"

namespace gpusim {
namespace {

constexpr size_t kLongestValue = 16;    // a longer access copies a struct, and no padding is this long
constexpr size_t kAccessesToCopy = 16;  // a struct's fields may all be read before any is stored
constexpr Address kNextHook = 48;       // bytes of code from one hook's call to the next in one statement
constexpr Address kLargestFrame = 8 << 20;

struct Suspect {
  const Origin* origin;
  Site site;
  size_t bytes;
  std::uint64_t deadline;
};

// It has no destructor, since static objects' destructors still make accesses after the thread's have run.
struct Suspects {
  std::array<Suspect, kAccessesToCopy + 1> oldest_first{};
  size_t count = 0;
  std::uint64_t accesses = 0;
  Range store{};      // announced by the last hook, and made since
  Address depth = 0;  // of the stack in that hook, if it was the store's own

  Suspect take(size_t i) {
    const Suspect taken = oldest_first[i];
    for (--count; i < count; ++i) oldest_first[i] = oldest_first[i + 1];
    watch::this_thread.follow_all = count > 0;
    return taken;
  }
};
thread_local constinit Suspects suspects;

struct AtThreadEnd {
  ~AtThreadEnd() { name_suspects(); }
};

// For a read inside the standard library: the calls that led there the first time.
struct CallersOfReads : std::map<Site, std::vector<Site>> {};

void remember_callers(Site site) {
  const auto [callers, is_first] = the<CallersOfReads>().try_emplace(site);
  if (is_first) callers->second = calls_to(site);
}

void name_use(const Origin& origin, Site site, const char* by) {
  if (!is_new("uninitialized", origin.call_site, origin.call == nullptr ? origin.allocation_site : nullptr))
    return;
  name_ignored_failures();  // a launch that never ran is the likeliest cause
  const std::string how = origin.call == nullptr
                              ? "they are in"
                              : origin.call + (" at " + lines_to(origin.call_site)) + " downloaded them from";
  diagnose("uninitialized",
           by + (" at " + lines_to(own_call(the<CallersOfReads>()[site], site))) + " uses " +
               (origin.after_cut ? "a value of which only the first bytes were set: "
                                 : "bytes that nothing has written: ") +
               how + (origin.managed ? " the managed" : " the device") + " memory from " +
               lines_to(origin.allocation_site),
           origin.after_cut ? "cudaMemset and cudaMemcpy count bytes, so give them the sizeof the whole value"
           : origin.managed ? "set it first, since cudaMallocManaged does not clear memory, and check that "
                              "the kernel's grid covers every element"
                            : "check that the kernel's grid covers every element, that the download has the "
                              "right pointer and size, and that pitched memory is copied with cudaMemcpy2D");
}

// Unwritten bytes beside written ones are a struct's padding, unless a memset stopped short of them.
const Origin* lacks_value(Range range) {
  const std::vector<Gap> gaps = the<Unwritten>().in(range);
  size_t lacking = 0;
  for (const Gap& gap : gaps) lacking += gap.range.size();
  if (lacking == range.size()) return gaps[0].origin;
  const bool cut_short = gaps.size() == 1 && gaps[0].origin->after_cut && gaps[0].range.end == range.end;
  return cut_short ? gaps[0].origin : nullptr;
}

// g++ announces the store of a small struct's copy just before its load.
Range store_before(Site read, size_t bytes) {
  const watch::Thread& thread = watch::this_thread;
  const bool adjacent = address_of(read) - address_of(thread.writer) < kNextHook;
  if (!adjacent || thread.written % watch::kPage + bytes > watch::kPage) return {};
  return {thread.written, thread.written + bytes};
}

void settle_last_store(Address depth) {
  const Range store = std::exchange(suspects.store, {});
  const Address stored_at = std::exchange(suspects.depth, 0);
  if (store.empty()) return;
  // A local variable cannot be looked at once its function may have returned.
  const bool may_be_gone = stored_at != 0 && stored_at != depth && store.begin - stored_at < kLargestFrame;
  for (size_t i = 0; i < suspects.count; ++i) {
    const Suspect& suspect = suspects.oldest_first[i];
    if (suspect.bytes != store.size()) continue;
    if (may_be_gone && !holds_poison(store, *suspect.origin)) return static_cast<void>(suspects.take(i));
    Range poisoned{store.end, store.end};
    while (poisoned.begin > store.begin &&
           holds_poison({poisoned.begin - 1, poisoned.begin}, *suspect.origin))
      --poisoned.begin;
    if (poisoned != store && (poisoned.empty() || !suspect.origin->after_cut)) continue;
    return the<Unwritten>().add({poisoned, suspects.take(i).origin});
  }
}

}  // namespace

void look_at_last_store() { settle_last_store(0); }

void follow_values(Range range, Access access, Site site) {
  const Address depth = address_of(__builtin_frame_address(0));
  settle_last_store(depth);
  ++suspects.accesses;
  if (suspects.count > 0 && suspects.oldest_first[0].deadline < suspects.accesses) {
    const Suspect overdue = suspects.take(0);
    name_use(*overdue.origin, overdue.site, "the host");
  }
  if (access != Access::read) {
    the<Unwritten>().remove(range);
    if (suspects.count > 0) suspects.store = range, suspects.depth = depth;
    return;
  }
  if (range.size() > kLongestValue || !std::has_single_bit(range.size())) return;
  const Origin* origin = lacks_value(range);
  if (origin == nullptr) return;
  thread_local const AtThreadEnd at_thread_end;
  remember_callers(site);
  suspects.oldest_first[suspects.count++] = {origin, site, range.size(), suspects.accesses + kAccessesToCopy};
  suspects.store = store_before(site, range.size());
  watch::this_thread.follow_all = true;
}

void check_library_use(Range range, Site site, const char* by) {
  for (const Gap& gap : the<Unwritten>().in(range)) {
    if (gap.range.size() >= kLongestValue || gap.range == range) return name_use(*gap.origin, site, by);
  }
}

void name_suspects() {
  if (suspects.count == 0) return;
  const Lock lock;
  look_at_last_store();
  while (suspects.count > 0) {
    const Suspect used = suspects.take(0);
    name_use(*used.origin, used.site, "the host");
  }
}

}  // namespace gpusim
