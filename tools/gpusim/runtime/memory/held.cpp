#include "memory/held.h"

#include "lines.h"
#include "memory/watch.h"
#include "threads/turns.h"

namespace gpusim {
namespace {

struct HeldPageable : std::set<std::pair<Address, Held*>> {};

Address bottom_of_stack() {
  thread_local const Range stack = own_stack();
  // A stack without a limit is reported as reaching down to the heap.
  return stack.end - std::min<size_t>(stack.size(), 8 << 20);
}

}  // namespace

Held::Held(Address address) : address_(address) {
  if (const Allocation* allocation = the<Memory>().near(address)) {
    serial_ = allocation->serial;
    allocated_at_ = allocation->site;
    return;
  }
  the<HeldPageable>().emplace(address, this);
  watch::change({address, address + 1}, false, +1);  // so that free and delete are looked at
  ++watch::on_heap;
}

Held::~Held() {
  if (serial_ != 0) return;
  the<HeldPageable>().erase({address_, this});
  watch::change({address_, address_ + 1}, false, -1);
  --watch::on_heap;
}

void Held::host_frees(Range block, Site site) {
  const HeldPageable& all = the<HeldPageable>();
  for (auto held = all.lower_bound({block.begin, nullptr}); held != all.end() && held->first < block.end;
       ++held) {
    if (held->second->freed_at_ != nullptr) continue;
    held->second->freed_at_ = site;
    held->second->calls_to_free_ = calls_to(site);
  }
}

bool Held::is_forgotten() const {
  const Allocation* allocation = the<Memory>().near(address_);
  return serial_ != 0 && (allocation == nullptr || allocation->serial != serial_);
}

std::string Held::describe_loss(Address frame) const {
  if (is_forgotten())
    return "memory from " + lines_to(allocated_at_) + " that has been freed or unregistered";
  if (serial_ != 0) {
    const Allocation& allocation = *the<Memory>().near(address_);
    return allocation.freed ? allocation.describe(address_) : "";
  }
  if (freed_at_ != nullptr)
    return "host memory that was freed at " + lines_to(own_call(calls_to_free_, freed_at_));
  return address_ >= bottom_of_stack() && address_ < frame
             ? "a local variable of a function that has returned"
             : "";
}

}  // namespace gpusim
