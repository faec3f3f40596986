#include "kernel/fiber.h"

#include <sys/mman.h>
#include <unistd.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizer chooses this name
extern "C" [[gnu::weak]] void __sanitizer_finish_switch_fiber(void* saved, const void** bottom, size_t* size);

namespace gpusim {
namespace {

// With a stack it makes an odd number of pages, or all stacks would compete for a few entries of the TLB.
size_t guard_bytes() { return (64 << 10) + getpagesize(); }

#ifdef __x86_64__
constexpr Address kPushedByCall = 8;
#else
constexpr Address kPushedByCall = 0;
#endif

Fiber* leaving = nullptr;
Fiber* entering = nullptr;

Range finish_switch(void* saved, Range left) {
  if (__sanitizer_finish_switch_fiber == nullptr) return left;
  const void* bottom = nullptr;
  size_t size = 0;
  __sanitizer_finish_switch_fiber(saved, &bottom, &size);
  return {address_of(bottom), address_of(bottom) + size};
}

}  // namespace

bool Fiber::map_stack() {
  void* mapping = mmap(nullptr, guard_bytes() + kStackBytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  const Address bottom = address_of(mapping) + guard_bytes();
  if (mapping == MAP_FAILED || mprotect(pointer_to(bottom), kStackBytes, PROT_READ | PROT_WRITE) != 0)
    return false;
  // The tops are staggered, or those of a whole block would compete for the same few lines of the cache.
  static size_t mapped = 0;
  stack_ = {bottom, bottom + kStackBytes - mapped++ * 320 % (32 << 10)};
  return true;
}

void Fiber::restart(void (*entry)()) {
  entry_ = entry;
  paused_ = {};
  getcontext(context_.get());
  context_->uc_stack = {.ss_sp = pointer_to(stack_.begin), .ss_flags = 0, .ss_size = stack_.size()};
  makecontext(context_.get(), start, 0);
}

bool Fiber::overflowed_at(Address address) const {
  return Range{stack_.begin - guard_bytes(), stack_.begin}.holds(address);
}

void Fiber::start() {
  leaving->stack_ = finish_switch(nullptr, leaving->stack_);
  entering->entry_();
}

// For a fiber's first turn, and for AddressSanitizer, which is told of each change of stack.
__attribute__((no_sanitize("address", "thread"))) void Fiber::switch_with_care(Fiber& next) {
  leaving = this;
  entering = &next;
  void* saved = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr) {
    __sanitizer_start_switch_fiber(&saved, pointer_to(next.stack_.begin), next.stack_.size());
  }
  if (next.paused_.code == nullptr) {
    // As after a call, and clear of what this function keeps below its stack pointer.
    const Address stack = (reinterpret_cast<Address>(&saved) - 1024) / 16 * 16 - kPushedByCall;
    next.paused_ = {pointer_to(stack), nullptr, [] { setcontext(entering->context_.get()); }};
  }
  jump(&paused_, &next.paused_);
  leaving->stack_ = finish_switch(saved, leaving->stack_);
}

}  // namespace gpusim
