// The functions that -fsanitize=thread and -fsanitize-coverage=trace-pc make the program call. They are the
// compilers' internal interface, so the tests plant faults to prove that each compiler still reports them.

#include "hooks/hooks.h"
#include "hooks/host_code.h"
#include "kernel/signals.h"
#include "kernel/trial_waits.h"

using namespace gpusim;

namespace {

constexpr int kInstructionsInBasicBlock = 3;

// clang copies a struct's padding with a plain load of its own, where g++ copies a run of bytes or leaves it
// out.
#ifdef __clang__
constexpr Form kPlainForm = Form::scalar_or_padding;
#else
constexpr Form kPlainForm = Form::scalar;
#endif

// Flattened so that it calls no inline function, for which the linker might pick the program's hooked copy.
template <size_t kBytes, Access kAccess>
[[gnu::noinline, gnu::flatten]] void on_kernel_access(Address address, Site site) {
  if (!is_plainly_good<kBytes, kAccess>(address, site))
    check_kernel_access({address, address + kBytes}, kAccess, site, kPlainForm);
}

template <size_t kBytes, Access kAccess>
[[gnu::noinline]] void on_followed_access(Address address, Site site) {
  if (trial.checking == Checking::on_trial && !is_in_step) {
    get_in_step();
    if (trial.takes<kBytes, kAccess>(address, site)) return;
  }
  if (!follow_access({address, address + kBytes}, kAccess, site, false))
    on_kernel_access<kBytes, kAccess>(address, site);
}

template <size_t kBytes, Access kAccess>
[[gnu::always_inline]] inline void check_by_host(Address address, Site site, bool is_volatile) {
  if (running == Running::host_function || watch::wants(address, kAccess, site)) [[unlikely]] {
    check_host_access({address, address + kBytes}, kAccess, site, "the host", is_volatile);
  } else if (!is_volatile && watch::is_shared(address, site)) [[unlikely]] {
    note_shared_access({address, address + kBytes}, kAccess, site, "the host");
  }
}

// Kept apart so that the host's usual access takes no jump.
template <size_t kBytes, Access kAccess>
[[gnu::noinline]] void on_unusual_access(Address address, Site site) {
  if (running == Running::runtime) return;
  if (--host_counts.until_sample <= 0) sample_host_access(address);
  check_by_host<kBytes, kAccess>(address, site, false);
}

template <size_t kBytes, Access kAccess>
[[gnu::always_inline]] inline void on_access(const volatile void* pointer, Site site) {
  const auto address = reinterpret_cast<Address>(pointer);
  if (is_in_step && trial.takes<kBytes, kAccess>(address, site)) [[likely]] {
    ++kernel_accesses.uncounted;
    return;
  }
  const Running now = running;
  if (now == Running::kernel) {
    ++kernel_accesses.uncounted;
    if (trial.checking != Checking::in_full) {
      if (kAccess == Access::read && is_in_step && trial.takes_look_up<kBytes, Access::read>(address, site))
        return;
      return on_followed_access<kBytes, kAccess>(address, site);
    }
    if (!is_repeated<kBytes, kAccess>(address, site)) on_kernel_access<kBytes, kAccess>(address, site);
    return;
  }
  if (now != Running::host || watch::wants_all()) [[unlikely]]
    return on_unusual_access<kBytes, kAccess>(address, site);
  if (watch::is_on(address, kAccess) || host_counts.until_sample <= 1) [[unlikely]]
    return on_unusual_access<kBytes, kAccess>(address, site);
  --host_counts.until_sample;
  watch::note(address, kAccess, site);
}

// An atomic or a volatile, by which host code may hear from another thread or from the GPU.
[[gnu::always_inline]] inline void on_signal(const volatile void* pointer, size_t bytes, bool reads,
                                             bool writes, Site site) {
  if (!takes_turns()) return;
  const auto address = reinterpret_cast<Address>(pointer);
  ++instructions;
  if (reads) note_poll(site);
  if (has_had_threads) on_host_signal(address, reads, writes);
  if (reads && watch::is_on(address, Access::read)) poll_host_memory({address, address + bytes});
}

template <size_t kBytes, Access kAccess>
void on_volatile(const volatile void* pointer, Site site) {
  const auto address = reinterpret_cast<Address>(pointer);
  if (running == Running::kernel) {
    ++instructions;
    return check_volatile_access({address, address + kBytes}, kAccess, site);
  }
  if (running == Running::runtime) return;
  on_signal(pointer, kBytes, kAccess == Access::read, kAccess == Access::write, site);
  check_by_host<kBytes, kAccess>(address, site, true);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUSIM_ACCESSES(N)                                                                         \
  void __tsan_read##N(void* p) { on_access<N, Access::read>(p, GPUSIM_CALLER); }                   \
  void __tsan_write##N(void* p) { on_access<N, Access::write>(p, GPUSIM_CALLER); }                 \
  void __tsan_volatile_read##N(void* p) { on_volatile<N, Access::read>(p, GPUSIM_CALLER); }        \
  void __tsan_volatile_write##N(void* p) { on_volatile<N, Access::write>(p, GPUSIM_CALLER); }      \
  void __tsan_unaligned_read##N(void* p) { on_bytes(p, N, Access::read, GPUSIM_CALLER); }          \
  void __tsan_unaligned_write##N(void* p) { on_bytes(p, N, Access::write, GPUSIM_CALLER); }        \
  void __tsan_unaligned_volatile_read##N(void* p) { on_bytes(p, N, Access::read, GPUSIM_CALLER); } \
  void __tsan_unaligned_volatile_write##N(void* p) { on_bytes(p, N, Access::write, GPUSIM_CALLER); }

// The compiler leaves it to these hooks to do the atomic operation. The strongest order serves for all.
#define GPUSIM_CHANGES(...)                                          \
  on_signal(p, sizeof *p, true, true, GPUSIM_CALLER);                \
  const auto before = __atomic_load_n(p, __ATOMIC_RELAXED);          \
  const auto result = (__VA_ARGS__);                                 \
  if (before != __atomic_load_n(p, __ATOMIC_RELAXED)) note_change(); \
  return result
#define GPUSIM_UPDATE(BITS, T, name, builtin) \
  T __tsan_atomic##BITS##_##name(T* p, T value, int) { GPUSIM_CHANGES(builtin(p, value, __ATOMIC_SEQ_CST)); }
#define GPUSIM_COMPARE(BITS, T, name)                                                                \
  int __tsan_atomic##BITS##_compare_exchange_##name(T* p, T* expected, T value, int, int) {          \
    GPUSIM_CHANGES(                                                                                  \
        __atomic_compare_exchange_n(p, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)); \
  }
#define GPUSIM_ATOMICS(BITS, T)                                                                       \
  T __tsan_atomic##BITS##_load(T* p, int) {                                                           \
    return on_signal(p, sizeof(T), true, false, GPUSIM_CALLER), __atomic_load_n(p, __ATOMIC_SEQ_CST); \
  }                                                                                                   \
  void __tsan_atomic##BITS##_store(T* p, T value, int) {                                              \
    on_signal(p, sizeof(T), false, true, GPUSIM_CALLER), note_change(),                               \
        __atomic_store_n(p, value, __ATOMIC_SEQ_CST);                                                 \
  }                                                                                                   \
  T __tsan_atomic##BITS##_compare_exchange_val(T* p, T expected, T value, int, int) {                 \
    GPUSIM_CHANGES(__sync_val_compare_and_swap(p, expected, value));                                  \
  }                                                                                                   \
  GPUSIM_COMPARE(BITS, T, strong)                                                                     \
  GPUSIM_COMPARE(BITS, T, weak)                                                                       \
  GPUSIM_UPDATE(BITS, T, exchange, __atomic_exchange_n)                                               \
  GPUSIM_UPDATE(BITS, T, fetch_add, __atomic_fetch_add)                                               \
  GPUSIM_UPDATE(BITS, T, fetch_sub, __atomic_fetch_sub)                                               \
  GPUSIM_UPDATE(BITS, T, fetch_and, __atomic_fetch_and)                                               \
  GPUSIM_UPDATE(BITS, T, fetch_or, __atomic_fetch_or)                                                 \
  GPUSIM_UPDATE(BITS, T, fetch_xor, __atomic_fetch_xor)
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chooses these names
extern "C" {

void __tsan_init() {
  if (checked) return;
  checked = true;
  link_clock_hooks();
  link_thread_hooks();
}
void __sanitizer_cov_trace_pc() {
  instructions += kInstructionsInBasicBlock;
  if (instructions > turn_end) [[unlikely]]
    long_turn(GPUSIM_CALLER);
}

GPUSIM_ACCESSES(1)
GPUSIM_ACCESSES(2)
GPUSIM_ACCESSES(4)
GPUSIM_ACCESSES(8)
GPUSIM_ACCESSES(16)
void __tsan_read_range(void* p, size_t bytes) { on_bytes(p, bytes, Access::read, GPUSIM_CALLER); }
void __tsan_write_range(void* p, size_t bytes) { on_bytes(p, bytes, Access::write, GPUSIM_CALLER); }
void __tsan_vptr_read(void* p) { on_bytes(p, sizeof p, Access::read, GPUSIM_CALLER); }
void __tsan_vptr_update(void* p, void* /*value*/) { on_bytes(p, sizeof p, Access::write, GPUSIM_CALLER); }

GPUSIM_ATOMICS(8, std::uint8_t)
GPUSIM_ATOMICS(16, std::uint16_t)
GPUSIM_ATOMICS(32, std::uint32_t)
GPUSIM_ATOMICS(64, std::uint64_t)
void __tsan_atomic_thread_fence(int /*order*/) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int /*order*/) {}
}
// NOLINTEND(bugprone-reserved-identifier)
