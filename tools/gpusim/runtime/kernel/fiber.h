// A stack of its own for a GPU thread, so that it can wait while the others catch up.

#pragma once

#include <ucontext.h>

#include <memory>

#include "memory/byte_set.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier): AddressSanitizer, where it is linked in, has this
extern "C" [[gnu::weak]] void __sanitizer_start_switch_fiber(void** save, const void* bottom, size_t size);

namespace gpusim {

class Fiber {
 public:
  static constexpr size_t kStackBytes = 576
                                        << 10;  // a card gives a thread 512 KiB, and the runtime needs some

  Fiber() = default;  // stands for the host thread that launches, until it is given a stack
  Fiber(const Fiber&) = delete;

  bool map_stack();               // false if the host has no room
  void restart(void (*entry)());  // `entry` must not return
  Range stack() const { return stack_; }
  bool overflowed_at(Address address) const;

  [[gnu::always_inline]] void prefetch() const {
    __builtin_prefetch(paused_.stack);
    __builtin_prefetch(static_cast<char*>(paused_.stack) + 64);
    __builtin_prefetch(static_cast<char*>(paused_.stack) + 128);
  }

  // Returns when another fiber switches to this one.
  [[gnu::always_inline]] void switch_to(Fiber& next) {
    if (next.paused_.code != nullptr && __sanitizer_start_switch_fiber == nullptr) [[likely]] {
      return jump(&paused_, &next.paused_);
    }
    switch_with_care(next);
  }

 private:
  struct Paused {
    void *stack, *frame;
    void (*code)();
  };

  // swapcontext makes a system call, and longjmp spoils the prediction of the returns that follow it.
  [[gnu::always_inline]] static void jump(Paused* from, Paused* to) {
#if defined(__x86_64__)
    asm volatile(
        "lea 1f(%%rip), %%rax; mov %%rsp, (%0); mov %%rbp, 8(%0); mov %%rax, 16(%0);"
        "mov (%1), %%rsp; mov 8(%1), %%rbp; jmp *16(%1); 1:"
        : "+D"(from), "+S"(to)
        :
        : "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15", "xmm0", "xmm1",
          "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13",
          "xmm14", "xmm15", "memory", "cc");
#elif defined(__aarch64__)
    register Paused* x0 asm("x0") = from;
    register Paused* x1 asm("x1") = to;
    asm volatile(  // hint 36 marks a place that may be jumped to
        "adr x16, 1f\n mov x2, sp\n stp x2, x29, [%0]\n str x16, [%0, 16]\n"
        "ldp x2, x29, [%1]\n ldr x16, [%1, 16]\n mov sp, x2\n br x16\n 1: hint 36"
        : "+r"(x0), "+r"(x1)
        :
        : "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",
          "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x30", "v0",
          "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13", "v14", "v15",
          "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29",
          "v30", "v31", "memory", "cc");
#else
#error "The simulator knows x86-64 and 64-bit Arm."
#endif
  }
  void switch_with_care(Fiber& next);
  static void start();

  Paused paused_{};
  Range stack_;
  void (*entry_)() = nullptr;
  std::unique_ptr<ucontext_t> context_ = std::make_unique<ucontext_t>();
};

}  // namespace gpusim
