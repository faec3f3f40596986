// What a rewritten kernel or device variable expands to.

#pragma once

#include <type_traits>

#include "conversions.h"
#include "device_bits.h"
#include "keywords.h"
#include "launch.h"

#if !__has_builtin(__builtin_assume)
#define __builtin_assume(condition) static_cast<void>(sizeof(!(condition)))  // a hint, at no cost
#endif

namespace gpusim {

template <class Body>
void run_thread() {
  const void* arguments = place.arguments;
#ifndef GPUSIM_CHECKED
  // Where it must keep null checks, as for -fsanitize=undefined, g++ 12 takes pointers that are copied out of
  // a global to point nowhere, and drops the writes through them.
  asm("" : "+r"(arguments));
#endif
  // Each thread has its own copy of the arguments, made as CUDA makes it: without running a constructor.
  if constexpr (std::is_trivially_copyable<Body>::value) {
    Body body = *static_cast<const Body*>(arguments);
    body();
  } else {
    alignas(Body) unsigned char body[sizeof(Body)];
    __builtin_memcpy(body, arguments, sizeof(Body));
    (*reinterpret_cast<Body*>(body))();
  }
}

constexpr unsigned launch_bounds(unsigned max_threads = 0, unsigned = 0, unsigned = 0) { return max_threads; }

// Each __shared__ variable in a kernel's body adds itself to the kernel's total as the program starts.
template <class Tag>
inline size_t static_shared_bytes = 0;
template <class Tag, size_t kBytes, int kWhich>
inline const bool counted_shared = (static_shared_bytes<Tag> += kBytes) != 0;

#pragma push_macro("__builtin_memset")  // checked.h's would hide the array from the optimizer
#undef __builtin_memset
template <class T>
[[gnu::always_inline]] inline void leave_unset([[maybe_unused]] T& variable,
                                               [[maybe_unused]] Position line = __builtin_LINE()) {
#if defined(GPUSIM_CHECKED) && defined(__OPTIMIZE__)
  using Number = typename std::remove_all_extents<T>::type;
  if constexpr (std::is_arithmetic<T>::value) {
    using Held = typename std::conditional<std::is_floating_point<T>::value, T, long long>::type;
    variable = static_cast<T>(from_bits<Held>(unset_bits(line)));
  } else if constexpr (std::is_arithmetic<Number>::value) {
    const int highest = static_cast<int>(unset_bits(line) >> 56);
    __builtin_memset(&variable, std::is_same<Number, bool>::value ? highest != 0 : highest, sizeof variable);
  } else if constexpr (std::is_class<Number>::value && !std::is_const<Number>::value) {
    if constexpr (std::is_trivially_default_constructible<Number>::value && !std::is_empty<Number>::value)
      __builtin_memset(static_cast<void*>(__builtin_addressof(variable)), spare_byte(unset_bits(line)),
                       sizeof variable);
  }
#endif
}
#pragma pop_macro("__builtin_memset")

// For an array whose size is no constant, which is refused in better words.
inline void leave_unset(const void*) {}

// The compilers would check &array[i] as they check array[i]. What is done through such an address comes to
// the access hooks.
template <class T, size_t kSize>
[[gnu::always_inline]] constexpr T* unbounded(T (&array)[kSize]) {
  return array;
}
template <class T>
[[gnu::always_inline]] constexpr T&& unbounded(T&& other) {
  return static_cast<T&&>(other);
}

// clang++ tells the hooks nothing of the alignment of a struct that is copied whole, so a cast has to. Only
// the widest need it.
template <class T, class = void>
struct IsWide : std::false_type {};
template <class T>
struct IsWide<T, typename std::enable_if<(sizeof(T) > 0 && alignof(T) >= 16)>::type> : std::true_type {};

template <bool kIsFollowed, class T>
[[gnu::always_inline]] constexpr T* checked_cast(T* pointer) {
  if constexpr (IsWide<T>::value) {
    if (!__builtin_is_constant_evaluated()) check_cast(pointer, alignof(T), kIsFollowed);
  }
  return pointer;
}

constexpr bool on_device() { return !__builtin_is_constant_evaluated() && in_kernel(); }

template <class Tag, class Body>
[[gnu::always_inline]] inline void launch(const char* name, unsigned max_threads, const Body& body) {
  static_assert(sizeof(Body) <= sizeof(Place::arguments), "a kernel's arguments must fit in 32 KiB");
  launch({name, max_threads, run_thread<Body>, &body, sizeof(Body), static_shared_bytes<Tag>,
          callers_address()});
}

// How a kernel is called with an array of its arguments' addresses. Braces fix the order of evaluation.
template <class... Parameters>
struct CallOf {
  CallOf(const void* kernel, Parameters*... arguments) { ((void (*)(Parameters...))kernel)(*arguments...); }
  static void* next(void**& arguments) { return *arguments++; }
  static void run(const void* kernel, void** arguments) {
    (void)CallOf{kernel, static_cast<Parameters*>(next(arguments))...};
    (void)arguments;
  }
};
template <class Parameter>
using Passed = typename std::conditional<std::is_reference<Parameter>::value, void*, Parameter>::type;

template <class Tag, class... Parameters>
[[gnu::noinline]] void describe(const char* name, unsigned max_threads) {
  static constexpr size_t kBytes[] = {sizeof(Passed<Parameters>)..., 0};
  answer(name, max_threads, static_shared_bytes<Tag>, kBytes, CallOf<Passed<Parameters>...>::run);
}

template <class T>
[[gnu::always_inline]] inline bool declare_symbol(T& variable) {
  return declare_symbol(&variable, sizeof(T), !std::is_const<T>::value);
}

}  // namespace gpusim
