#include "kernel/shared_memory.h"

#include "kernel/accesses.h"
#include "kernel/second_run.h"
#include "kernel/threads.h"

namespace gpusim {

alignas(1024) unsigned char dynamic_shared[kMostDynamicShared];

namespace {

struct OutsideFunctions : std::vector<Range> {};  // shared variables that any kernel may use
struct SharedSoFar : std::vector<Shadow*> {};     // in this launch

void share(Range range, Site site) {
  Allocation& variable = the<Memory>().adopt(Space::shared, range, this_grid->operation.device, site);
  variable.poison();
  the<SharedSoFar>().push_back(&shadow_of(variable));
  fill_unwritten_shared_memory();
}

// Each thread declares each variable again.
Address& declared_lately(Address variable) {
  static constinit std::array<Address, 256> lately{};
  return lately[variable * 0x9E3779B97F4A7C15 >> 56];
}

[[gnu::noinline]] void declare(Range range, Site site) {
  if (running != Running::kernel) {
    const Lock lock;
    return the<OutsideFunctions>().push_back(range);
  }
  const RunningAs as(Running::runtime);
  if (std::ranges::none_of(the<SharedSoFar>(),
                           [&](const Shadow* known) { return known->allocation.range == range; })) {
    fail_if_on_trial();
    double& total = this_grid->work.shared_bytes;
    total += static_cast<double>(range.size());
    if (total > static_cast<double>(this_grid->shape.most_shared_bytes)) abort_kernel(cudaErrorInvalidValue);
    share(range, site);
  }
  declared_lately(range.begin) = range.begin;
}

}  // namespace

void begin_shared_memory() {
  const size_t dynamic = this_grid->shape.shared_bytes;
  if (dynamic > 0)
    share({address_of(dynamic_shared), address_of(dynamic_shared) + dynamic}, this_grid->operation.site);
  for (const Range range : the<OutsideFunctions>()) share(range, nullptr);
  this_grid->work.shared_bytes = static_cast<double>(dynamic);
}

void end_shared_memory() {
  for (Shadow* shadow : the<SharedSoFar>()) {
    declared_lately(shadow->allocation.range.begin) = 0;
    the<Memory>().release(shadow->allocation);
  }
  the<SharedSoFar>().clear();
}

void fill_unwritten_shared_memory() {
  if (!wild_value(Undefined::shared, 0)) return;
  for (const Shadow* shadow : the<SharedSoFar>()) {
    const Range range = shadow->allocation.range;
    for (Address at = range.begin; at < range.end; ++at) {
      const std::uint64_t value = wild_value(Undefined::shared, (at - range.begin) / 8).value_or(0);
      if (!shadow->was_written(at)) *pointer_to(at) = static_cast<char>(value >> at % 8 * 8);
    }
  }
}

SavedSharedMemory save_shared_memory() {
  SavedSharedMemory saved;
  for (Shadow* shadow : the<SharedSoFar>()) {
    const Range range = shadow->allocation.range;
    saved.push_back({{pointer_to(range.begin), range.size()},
                     std::make_unique<Shadow>(shadow->allocation, shadow->word_bytes())});
    saved.back().shadow->swap(*shadow);
    forget_quick_ways(*shadow);
  }
  return saved;
}

void restore_shared_memory(SavedSharedMemory& saved) {
  auto kept = saved.begin();
  for (Shadow* shadow : the<SharedSoFar>()) {
    if (kept == saved.end()) {
      shadow->allocation.poison();
      shadow->clear();
    } else {
      kept->bytes.copy(pointer_to(shadow->allocation.range.begin), kept->bytes.size());
      kept++->shadow->swap(*shadow);
      forget_quick_ways(*shadow);
    }
  }
  saved.clear();
  fill_unwritten_shared_memory();
}

bool declare_shared(const volatile void* variable, size_t bytes) {
  const Address address = address_of(variable);
  if (declared_lately(address) != address) declare({address, address + bytes}, __builtin_return_address(0));
  return true;
}

}  // namespace gpusim
