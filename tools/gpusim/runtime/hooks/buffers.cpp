// Library functions that touch the program's buffers without being instrumented. The linker's --wrap sends
// calls here; CMakeLists.txt lists the names.

#include <malloc.h>
#include <sys/types.h>

#include <cstdio>
#include <istream>

#include "hooks/hooks.h"
#include "hooks/host_code.h"
#include "memory/heap.h"
#include "memory/unwritten.h"
#include "memory/uses.h"
#include "observer.h"

using namespace gpusim;

namespace {

// Whether this is host code, and the simulator may be keeping track of something in its ordinary memory.
bool heap_matters() {
  if (running != Running::host && running != Running::host_function) return false;
  const RunningAs as(Running::runtime);
  return watch::on_heap != 0 || watch::everything;
}

template <class Act>
void if_watched(const void* pointer, size_t bytes, Act act) {
  const RunningAs as(Running::runtime);
  const Range range{address_of(pointer), address_of(pointer) + bytes};
  if (bytes == 0 || !is_watched(range, Access::write)) return;
  const Lock lock;
  act(range);
}

void on_copy(void* to, const void* from, size_t bytes, Site site) {
  on_bytes(from, bytes, Access::read, site, "a host copy");
  on_bytes(to, bytes, Access::write, site, "a host copy");
  if (heap_matters())
    if_watched(from, bytes, [&](Range range) { the<Unwritten>().copy(address_of(to), range); });
}

void on_use(const void* from, size_t bytes, Site site, const char* by) {
  on_bytes(from, bytes, Access::read, site, by);
  if (heap_matters()) if_watched(from, bytes, [&](Range range) { check_library_use(range, site, by); });
}

void* allocated(void* block, size_t bytes, Site site) {
  if (block == nullptr) return nullptr;
  const Range range{reinterpret_cast<Address>(block), reinterpret_cast<Address>(block) + bytes};
  prefer_large_pages(range);
  if (takes_turns()) note_heap_block(range.begin, bytes);
  forget_shared_accesses(range);  // a library may have freed it unseen
  if (observer.at_allocation != nullptr) observer.at_allocation(block, bytes, site);
  return block;
}

bool may_free(void* pointer, Site site) {
  if (!on_free(pointer, site)) return false;
  if (takes_turns()) forget_heap_block(reinterpret_cast<Address>(pointer));
  if (has_had_threads && takes_turns())
    forget_shared_accesses({address_of(pointer), address_of(pointer) + malloc_usable_size(pointer)});
  if (observer.at_free != nullptr) observer.at_free(pointer);
  if (!heap_matters()) return true;
  const Lock lock;
  look_at_last_store();
  if_watched(pointer, malloc_usable_size(pointer), [&](Range block) { host_frees(block, site); });
  return true;
}

}  // namespace

// GPUSIM_WRAP(result, name, (parameters), (arguments), checks) checks, and then calls the real function.
#define GPUSIM_WRAP(Result, name, parameters, arguments, ...) \
  extern "C" Result __real_##name parameters;                 \
  extern "C" Result __wrap_##name parameters {                \
    __VA_ARGS__;                                              \
    return __real_##name arguments;                           \
  }
#define READS(pointer, bytes, by) on_use(pointer, bytes, GPUSIM_CALLER, by)
#define WRITES(pointer, bytes, by) on_bytes(pointer, bytes, Access::write, GPUSIM_CALLER, by)
#define WRITES_FILE(pointer, bytes, by) \
  READS(pointer, bytes, by), count_file_call(static_cast<long>(bytes), true)
#define FREES(pointer) \
  if (!may_free(pointer, GPUSIM_CALLER)) return

// clang-format off
GPUSIM_WRAP(void*, memcpy, (void* to, const void* from, size_t n), (to, from, n),
            on_copy(to, from, n, GPUSIM_CALLER))
GPUSIM_WRAP(void*, memmove, (void* to, const void* from, size_t n), (to, from, n),
            on_copy(to, from, n, GPUSIM_CALLER))
GPUSIM_WRAP(void*, memset, (void* to, int value, size_t n), (to, value, n), WRITES(to, n, "a host fill"))
GPUSIM_WRAP(int, memcmp, (const void* a, const void* b, size_t n), (a, b, n),
            READS(a, n, "a host comparison"), READS(b, n, "a host comparison"))

GPUSIM_WRAP(size_t, fwrite, (const void* from, size_t size, size_t n, FILE* file), (from, size, n, file),
            WRITES_FILE(from, size * n, "fwrite"))
GPUSIM_WRAP(ssize_t, write, (int file, const void* from, size_t n), (file, from, n),
            before_file_call(file, true), WRITES_FILE(from, n, "write"), count_host_time(host_cost::kSystemCall))
GPUSIM_WRAP(ssize_t, pwrite, (int file, const void* from, size_t n, off_t at), (file, from, n, at),
            WRITES_FILE(from, n, "pwrite"), count_host_time(host_cost::kSystemCall))
GPUSIM_WRAP(void*, _ZNSo5writeEPKcl, (void* stream, const char* from, long n), (stream, from, n),
            WRITES_FILE(from, n, "ostream::write"))
// A stream's << for a string, as inlined and not.
GPUSIM_WRAP(void*, _ZSt16__ostream_insertIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_PKS3_l,
            (void* stream, const char* text, long n), (stream, text, n),
            check_host_string(n > 0 ? text : nullptr, GPUSIM_CALLER, "printing"))
GPUSIM_WRAP(void*, _ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc, (void* stream, const char* text),
            (stream, text), check_host_string(text, GPUSIM_CALLER, "printing"))

GPUSIM_WRAP(void, free, (void* p), (p), FREES(p))
GPUSIM_WRAP(void*, realloc, (void* p, size_t n), (p, n), may_free(p, GPUSIM_CALLER))
GPUSIM_WRAP(int, munmap, (void* p, size_t n), (p, n), forget_shared_accesses({address_of(p), address_of(p) + n}))
GPUSIM_WRAP(void, _ZdlPv, (void* p), (p), FREES(p))  // the forms of delete
GPUSIM_WRAP(void, _ZdaPv, (void* p), (p), FREES(p))
GPUSIM_WRAP(void, _ZdlPvm, (void* p, size_t n), (p, n), FREES(p))
GPUSIM_WRAP(void, _ZdaPvm, (void* p, size_t n), (p, n), FREES(p))
GPUSIM_WRAP(void, _ZdlPvmSt11align_val_t, (void* p, size_t n, size_t align), (p, n, align), FREES(p))
// clang-format on

#define GPUSIM_WRAP_ALLOCATION(name, parameters, arguments, bytes)   \
  extern "C" void* __real_##name parameters;                         \
  extern "C" void* __wrap_##name parameters {                        \
    return allocated(__real_##name arguments, bytes, GPUSIM_CALLER); \
  }

// clang-format off
GPUSIM_WRAP_ALLOCATION(malloc, (size_t n), (n), n)
GPUSIM_WRAP_ALLOCATION(calloc, (size_t count, size_t size), (count, size), count * size)
GPUSIM_WRAP_ALLOCATION(aligned_alloc, (size_t align, size_t n), (align, n), n)
GPUSIM_WRAP_ALLOCATION(_Znwm, (size_t n), (n), n)  // the forms of new
GPUSIM_WRAP_ALLOCATION(_Znam, (size_t n), (n), n)
// clang-format on

// Input is checked afterwards, for the bytes that really arrived: at the end of a file that is none.
#define GPUSIM_WRAP_INPUT(Result, name, parameters, arguments, by, arrived, ...) \
  extern "C" Result __real_##name parameters;                                    \
  extern "C" Result __wrap_##name parameters {                                   \
    __VA_ARGS__;                                                                 \
    const auto got = __real_##name arguments;                                    \
    WRITES(to, arrived, by);                                                     \
    count_file_call(static_cast<long>(arrived), false);                          \
    return got;                                                                  \
  }

// clang-format off
GPUSIM_WRAP_INPUT(size_t, fread, (void* to, size_t size, size_t n, FILE* file), (to, size, n, file),
                  "fread", got * size, )
GPUSIM_WRAP_INPUT(ssize_t, read, (int file, void* to, size_t n), (file, to, n), "read", got > 0 ? got : 0,
                  before_file_call(file, false), count_host_time(host_cost::kSystemCall))
GPUSIM_WRAP_INPUT(ssize_t, pread, (int file, void* to, size_t n, off_t at), (file, to, n, at),
                  "pread", got > 0 ? got : 0, count_host_time(host_cost::kSystemCall))
GPUSIM_WRAP_INPUT(void*, _ZNSi4readEPcl, (std::istream* stream, char* to, long n), (stream, to, n),
                  "istream::read", stream->gcount(), )
// clang-format on

// Newer clangs call these in place of the C library's.
// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chooses these names
extern "C" [[gnu::alias("__wrap_memcpy")]] void* __tsan_memcpy(void*, const void*, size_t);
extern "C" [[gnu::alias("__wrap_memmove")]] void* __tsan_memmove(void*, const void*, size_t);
extern "C" [[gnu::alias("__wrap_memset")]] void* __tsan_memset(void*, int, size_t);
// NOLINTEND(bugprone-reserved-identifier)
