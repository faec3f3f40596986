#include <cmath>

#include "api/call.h"
#include "api/managed.h"
#include "memory/unwritten.h"
#include "time/recorder.h"

namespace gpusim {
namespace {

constexpr size_t kMostFollowed =
    1 << 20;  // following the host as it fills a larger allocation takes too long

struct AllManaged : std::vector<std::pair<std::weak_ptr<Managed>, Range>> {};

unsigned attachment_of(const Managed& managed) {
  const bool lapsed = managed.attachment == cudaMemAttachSingle && managed.only_stream->destroyed();
  return lapsed ? managed.usual_attachment : managed.attachment;
}

// A graph's nodes run in no stream of the program's.
bool may_use(const Operation& kernel, const Managed& managed) {
  if (attachment_of(managed) == cudaMemAttachSingle)
    return kernel.graph != 0 || managed.only_stream->issued.lane == kernel.tick.lane;
  return attachment_of(managed) == cudaMemAttachGlobal || has_page_faults(card_of(kernel.device));
}

void check_attachment(const Operation& kernel, const Footprint& footprint, const Allocation& allocation) {
  const Managed& managed = *allocation.managed;
  if (may_use(kernel, managed) || !is_new("race", kernel.site, managed.attached_at)) return;
  const Address address = footprint.range.begin;
  diagnose("race",
           kernel.describe(footprint.site_at(address)) + ' ' + verb(footprint.access) + ' ' +
               allocation.describe(address) + ", which " + lines_to(managed.attached_at) + " attached to " +
               (attachment_of(managed) == cudaMemAttachHost
                    ? "the host"
                    : "stream " + std::to_string(managed.only_stream->number)) +
               " alone",
           "attach it to this kernel's stream first, or to all streams with cudaMemAttachGlobal");
}

// A card without page faults takes all that the kernel could touch, before it starts.
size_t claim_all(const OperationPtr& kernel) {
  size_t moved = 0;
  for (const auto& [weak, range] : the<AllManaged>()) {
    const std::shared_ptr<Managed> managed = weak.lock();
    if (!managed || !may_use(*kernel, *managed)) continue;
    moved += managed->pages.bring(range, kernel->device, Access::write);
    managed->claimed_by[kernel->tick.lane] = kernel;
  }
  return moved;
}

void check_claims(const Allocation& allocation, Address address, Access access, Site site, const char* by) {
  for (const auto& [lane, kernel] : allocation.managed->claimed_by) {
    if (the<Streams>().is_awaited(kernel->tick) || !is_new("race", site, kernel->site)) continue;
    diagnose("race",
             by + (" at " + lines_to(site)) + ' ' + verb(access) + ' ' + allocation.describe(address) +
                 " while " + kernel->describe() + " may be running, and the " + card_of(kernel->device).name +
                 " lets the host touch no managed memory then" + the<Streams>().describe_luck(*kernel),
             "call cudaDeviceSynchronize first, or attach the memory to another stream");
  }
}

// Advice can leave a page where it is, to be reached over the link.
bool stays_away(const Page& page, int device) {
  if (page.read_mostly || page.holders.has(device) || page.holders.count() == 0 || page.preferred == device)
    return false;
  return page.accessed_by.has(device) || (page.preferred == kHost && page.holders.has(kHost));
}

double fault_time(size_t bytes, double link_gbs) {
  return std::ceil(static_cast<double>(bytes) / managed_cost::kPageBytes) * managed_cost::kFaultPage +
         transfer_time(static_cast<double>(bytes), link_gbs);
}

}  // namespace

void make_managed(Allocation& allocation, unsigned flags) {
  allocation.managed = std::make_shared<Managed>(allocation.range, flags);
  allocation.managed->attached_at = allocation.site;
  AllManaged& all = the<AllManaged>();
  if (all.size() == all.capacity())
    std::erase_if(all, [](const auto& entry) { return entry.first.expired(); });
  all.emplace_back(allocation.managed, allocation.range);
}

void migrate_for_kernel(const OperationPtr& kernel, trace::Operation& record) {
  if (the<AllManaged>().empty()) return;
  const Card& card = card_of(kernel->device);
  size_t without_faults = has_page_faults(card) ? 0 : claim_all(kernel), faulted = 0;
  for (const Races::Entry entry : kernel->footprints) {
    const Footprint& footprint = entry.footprint();
    if (footprint.space != Space::managed) continue;
    const Allocation& allocation = *the<Memory>().near(footprint.range.begin);
    check_attachment(*kernel, footprint, allocation);
    allocation.managed->pages.each_in(footprint.range, [&](Page& page) {
      const Range reached = page.range.common(footprint.range);
      if (!ByteSet::first_common(footprint.bytes, {}, reached)) return;
      if (stays_away(page, kernel->device)) {
        without_faults += reached.size();
      } else {
        faulted += Pages::bring(page, kernel->device, footprint.access);
      }
    });
  }
  const double faulting = fault_time(faulted, card.link.up_gbs);
  Cost& cost = kernel->task->cost;
  cost = stretched(
      cost, cost.time + faulting + transfer_time(static_cast<double>(without_faults), card.link.up_gbs));
  record.faulted_bytes = faulted;
  record.fault_time = trace_time(faulting);
}

void note_unwritten(Allocation& allocation, const Page& page, Access access) {
  const bool starts_filling = access != Access::read && page.holders.count() == 0;
  if (page.holders.has(kHost) || (starts_filling && allocation.range.size() > kMostFollowed)) return;
  for (const Gap& gap : gaps_in(allocation, page.range))
    the<Unwritten>().add(
        {gap.range, the<Unwritten>().keep({nullptr, nullptr, allocation.site, true, false})});
}

void migrate_for_host(Allocation& allocation, Range range, Access access, Site site, const char* by) {
  const double link_gbs = card_of(allocation.device).link.down_gbs;
  check_claims(allocation, range.begin, access, site, by);
  const size_t moved = allocation.managed->pages.bring(range, kHost, access);
  if (moved == 0) return;
  const double now = host_time(), time = fault_time(moved, link_gbs);
  record(trace::Wait{.thread = thread_number(),
                     .start = trace_time(now),
                     .end = trace_time(now + time),
                     .name = "page faults",
                     .faulted_bytes = moved},
         site);
  spend(time);
}

}  // namespace gpusim
