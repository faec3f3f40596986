#include "heap.h"

#include <atomic>
#include <map>
#include <utility>

#include "memory/byte_set.h"
#include "observer.h"

namespace checker {
namespace {

struct Block {
  std::size_t bytes;
  gpusim::Site site;
};
using Blocks = std::map<gpusim::Address, Block>;

Blocks* known = nullptr;           // never destroyed, since frees go on to the very end
std::atomic_flag taken;            // the simulator would take a mutex for one of the program's
thread_local bool inside = false;  // so that the map's own allocations are passed over

void with_blocks(const auto& act) {
  if (std::exchange(inside, true)) return;
  const gpusim::RunningAs as(gpusim::Running::runtime);
  while (taken.test_and_set()) continue;
  if (known == nullptr) known = new Blocks;
  act(*known);
  taken.clear();
  inside = false;
}

void remember(void* block, std::size_t bytes, gpusim::Site site) {
  if (gpusim::running == gpusim::Running::host)
    with_blocks([&](Blocks& blocks) { blocks[gpusim::address_of(block)] = {bytes, site}; });
}

void forget(void* block) {
  with_blocks([&](Blocks& blocks) { blocks.erase(gpusim::address_of(block)); });
}

}  // namespace

void watch_heap(bool on) {
  gpusim::observer.at_free = forget;
  gpusim::observer.at_allocation = on ? remember : nullptr;
}

Holdings heap_holdings() {
  Holdings held;
  with_blocks([&](const Blocks& blocks) {
    for (const auto& [address, block] : blocks) {
      held.bytes += static_cast<long long>(block.bytes);
      held.allocations.emplace(address, block.site);
    }
  });
  return held;
}

}  // namespace checker

// The C++ library frees some of the program's strings itself, out of the linker's sight.
extern "C" void __real_free(void* block);  // NOLINT(bugprone-reserved-identifier)

[[gnu::weak]] void operator delete(void* block) noexcept {  // NOLINT(misc-new-delete-overloads)
  checker::forget(block);
  __real_free(block);
}

[[gnu::weak]] void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
