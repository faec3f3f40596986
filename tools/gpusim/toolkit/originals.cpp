// Under the linker script, each __real_ function is the library's own, looked up as the program is loaded.

#include <dlfcn.h>

using Function = void();

#define GPUSIM_ORIGINAL(name)                                       \
  [[gnu::used]] static Function* find_##name() {                    \
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, #name)); \
  }                                                                 \
  [[gnu::ifunc("find_" #name), gnu::visibility("hidden")]] void __real_##name();

extern "C" {
#include "wrapped.inc"
}

// The runtime cannot be part of a shared library. The linker then stops at this variable, and prints its
// name.
[[gnu::tls_model("local-exec")]] thread_local int reason asm(
    "CUDA_in_a_shared_library_is_not_simulated__make_the_library_STATIC");
extern "C" int* gpusim_only_in_a_program() { return &reason; }
