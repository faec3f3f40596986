#include "kernel/crashes.h"

#include <csignal>

#include "kernel/threads.h"
#include "lines.h"
#include "report.h"

namespace gpusim {
namespace {

constexpr std::array kCrashSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
std::array<struct sigaction, NSIG> earlier_handlers;

// A call through a bad pointer leaves no frame to walk, but only the address to return to.
Site crash_site(const siginfo_t& info, const mcontext_t& machine) {
#ifdef __x86_64__
  const auto at = static_cast<Address>(machine.gregs[REG_RIP]);
  const auto* return_address = reinterpret_cast<const Site*>(pointer_to(machine.gregs[REG_RSP]));
#else
  const Address at = machine.pc;
  const auto* return_address = reinterpret_cast<const Site*>(&machine.regs[30]);
#endif
  if (info.si_signo != SIGSEGV || address_of(info.si_addr) != at) return innermost_own_site();
  return line_of(*return_address).empty() ? nullptr : *return_address;
}

void on_crash(int signal, siginfo_t* info, void* context) {
  if (turn_end == kNoKernel) {
    sigaction(signal, &earlier_handlers[signal], nullptr);
    if (info->si_code <= 0) raise(signal);  // a real crash comes again by itself
    return;
  }
  running = Running::runtime;
  fail_if_on_trial();
  // Walking a stack that has been overwritten may crash in turn.
  static bool walking = false;
  const Site site = std::exchange(walking, true)
                        ? nullptr
                        : crash_site(*info, static_cast<ucontext_t*>(context)->uc_mcontext);
  walking = false;
  const std::string who = describe_running(site);
  if (signal == SIGFPE) {
    diagnose("crash",
             who +
                 " divides an integer by zero, or the least one by -1, where a GPU would go on with a "
                 "meaningless result",
             "check the divisor first");
  } else if (signal == SIGILL) {
    diagnose("crash", who + " reaches code that cannot be run",
             "check that each function returns a value, and that no pointer is null");
  } else if (this_gpu_thread->fiber.overflowed_at(address_of(info->si_addr))) {
    diagnose("crash", who + " runs out of stack, of which a GPU thread has at most 512 KiB",
             "check that the recursion ends, or make it a loop, and keep large arrays in device memory");
  } else {
    diagnose("crash", who + " uses or jumps to an address that leads nowhere",
             "check its pointers, and the indices of its local arrays");
  }
  abort_kernel(cudaErrorIllegalAddress);
}

}  // namespace

void catch_crashes() {
  use_signal_stack();  // the thread's own may be what has run out
  static bool installed = false;
  if (std::exchange(installed, true)) return;
  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags =
      SA_SIGINFO | SA_ONSTACK | SA_NODEFER;  // the handler does not return, to unblock the signal
  for (const int signal : kCrashSignals) sigaction(signal, &action, &earlier_handlers[signal]);
}

}  // namespace gpusim
