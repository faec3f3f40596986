#include "ordering/host.h"

#include "api/managed.h"
#include "failures.h"
#include "lines.h"
#include "memory/held.h"
#include "memory/unwritten.h"
#include "memory/uses.h"
#include "memory/watch.h"
#include "ordering/early_accesses.h"
#include "report.h"
#include "threads/host_functions.h"
#include "threads/turns.h"

namespace gpusim {

void check_host_access(Range range, Access access, Site site, const char* by, bool is_volatile) {
  const Lock lock;
  if (range.begin < kNearNull) return name_ignored_failures();  // it is about to crash
  Allocation* allocation = the<Memory>().near(range.begin);
  if (allocation != nullptr && allocation->managed)
    allocation->managed->pages.each_in(range, [&](Page& page) { note_unwritten(*allocation, page, access); });
  if (access != Access::read || std::string_view(by) == "the host") follow_values(range, access, site);
  const auto what = [&](Address address) {
    return by + (" at " + lines_to(site)) + ' ' + verb(access) + ' ' + allocation->describe(address);
  };
  if (allocation != nullptr && !allocation->host_may_use()) {
    if (!is_new("host-access", site)) return;
    diagnose("host-access", what(range.begin),
             allocation->space == Space::symbol
                 ? "reach a device variable with cudaMemcpyToSymbol and cudaMemcpyFromSymbol"
                 : "host code cannot use a device pointer, so move the data with cudaMemcpy");
  } else if (allocation != nullptr && allocation->space != Space::registered &&
             (allocation->freed || !allocation->range.holds(range.begin, range.size()))) {
    if (!is_new("out-of-bounds", site)) return;
    const bool runs_over = !allocation->freed && allocation->range.holds(range.begin);
    diagnose("out-of-bounds", what(runs_over ? allocation->range.end : range.begin),
             allocation->freed ? "free it after its last use"
                               : "check the index, and that the size was given in bytes");
  } else if (is_volatile) {
    the<Races>().check_host(range, access, site, by);
  } else if (!host_function_touches(range, access,
                                    allocation != nullptr ? allocation->space : Space::pageable, site)) {
    the<Races>().check_host(range, access, site, by);
    if (the<EarlyAccesses>().is_open()) the<EarlyAccesses>().add({range, access, site, by});
    if (watch::is_shared(range.begin, site)) note_shared_access(range, access, site, by);
  }
  if (allocation != nullptr && allocation->managed) migrate_for_host(*allocation, range, access, site, by);
}

void check_host_string(const char* text, Site site, const char* by) {
  const auto first = reinterpret_cast<Address>(text);
  if (!takes_turns() || text == nullptr || !watch::is_on(first, Access::read)) return;
  check_host_access({first, first + 1}, Access::read, site, by);
  const Lock lock;
  check_library_use({first, first + 1}, site, by);
}

bool check_host_free(Address address, Site site) {
  const Lock lock;
  const Allocation* allocation = the<Memory>().near(address);
  if (allocation == nullptr || allocation->space == Space::registered) return true;
  if (is_new("host-access", site)) {
    diagnose("host-access",
             "free or delete at " + lines_to(site) + " is given " + allocation->describe(address),
             allocation->on_host() ? "use cudaFreeHost" : "use cudaFree");
  }
  return false;
}

void host_frees(Range block, Site site) {
  const Lock lock;
  // Memory that has been unregistered is the program's to free, as pinned memory is cudaFreeHost's.
  the<Races>().forget(block, [](const Footprint& footprint) {
    return footprint.space == Space::registered && the<Memory>().near(footprint.range.begin) == nullptr;
  });
  if (this_host_thread().host_function == nullptr) {
    the<Races>().check_host(block, Access::write, site, "freeing");
    if (the<EarlyAccesses>().is_open()) {
      the<EarlyAccesses>().remove(block);  // a host function may be given it next
      the<EarlyAccesses>().add({block, Access::write, site, "freeing", 0, true});
    }
  }
  the<Races>().forget(block);
  the<Unwritten>().remove(block);
  Held::host_frees(block, site);
}

void poll_host_memory(Range range) {
  const Lock lock;
  const Allocation* allocation = the<Memory>().near(range.begin);
  if (allocation == nullptr || !allocation->host_may_use()) return;
  while (const Operation* writer = the<Races>().writer_of_flag(range)) {
    if (writer->is_host_function) return;  // it signals as any thread does
    const TaskPtr task = writer->task;     // other threads may drop the operation meanwhile
    if (task->done) {
      the<Streams>().learn_of(*writer);
    } else {
      catch_up();
      wait_until_done(task);
      spend(host_cost::kSeeFlag);
    }
  }
}

}  // namespace gpusim
