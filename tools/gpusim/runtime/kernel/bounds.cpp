#include "kernel/bounds.h"

#include <link.h>
#include <sys/mman.h>

#include <cstring>

#include "kernel/accesses.h"
#include "kernel/threads.h"
#include "lines.h"
#include "memory/pool.h"
#include "memory/watch.h"
#include "report.h"

namespace gpusim {

extern Place current_place asm("gpusim_place");

namespace {

struct ConstantSymbols : std::set<Address> {};

// What a kernel may read although CUDA was not told of it: literals, constant tables, its own arguments.
struct Constants : std::vector<Range> {
  Constants() {
    push_back({address_of(&current_place), address_of(&current_place + 1)});
    for (const uint3* index : {&threadIdx, &blockIdx, &blockDim, &gridDim})  // clang hooks these reads too
      push_back({address_of(index), address_of(index + 1)});
    dl_iterate_phdr(
        [](dl_phdr_info* object, size_t, void* self) {
          for (int i = 0; i < object->dlpi_phnum; ++i) {
            const auto& segment = object->dlpi_phdr[i];
            if (segment.p_type != PT_GNU_RELRO &&
                (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0))
              continue;
            const Address begin = object->dlpi_addr + segment.p_vaddr;
            static_cast<Constants*>(self)->push_back({begin, begin + segment.p_memsz});
          }
          return 0;
        },
        this);
  }
};

// A constant that the host points a kernel to is the host's, and not one of the kernel's own.
bool is_an_argument(Address address) {
  for (size_t at = 0; at + sizeof address <= this_grid->kernel.argument_bytes; at += sizeof address) {
    if (std::memcmp(current_place.arguments + at, &address, sizeof address) == 0) return true;
  }
  return false;
}

void report_access(const char* kind, Access access, Site site, const std::string& memory, const char* fix) {
  diagnose(kind, describe_running(site) + ' ' + verb(access) + ' ' + memory, fix);
}

void report_dynamic_shared(size_t offset, Access access, Site site) {
  report_access("out-of-bounds", access, site,
                "byte " + std::to_string(offset) + " of dynamic shared memory, but the launch asked for " +
                    std::to_string(this_grid->shape.shared_bytes) + " bytes",
                "give the extern __shared__ array's size, in bytes, as the launch's third parameter");
}

constexpr const char* kBoundsFix =
    "check the index against the element count, and that sizes and pitches were given in bytes";

constexpr const char* kAlignmentFix =
    "keep each offset in bytes a multiple of the size of the type that is read or written there";

// The address is in no allocation and no margin.
[[noreturn]] void report_stray(Address address, Access access, Site site, const Allocation* left) {
  unsigned char resident = 0;
  if (const size_t offset = address - address_of(dynamic_shared); offset < kMostDynamicShared) {
    report_dynamic_shared(offset, access, site);
  } else if (left != nullptr) {
    report_access("out-of-bounds", access, site, left->describe(address), kBoundsFix);
  } else if (mincore(pointer_to(address / watch::kPage * watch::kPage), 1, &resident) != 0) {
    report_access("out-of-bounds", access, site,
                  address < (1 << 20) ? "through a null pointer" : "memory that was never allocated",
                  "pass a pointer that cudaMalloc has filled in, and check the index");
  } else {
    report_access(
        "host-access", access, site, "pageable host memory",
        "pass a pointer from cudaMalloc, or from cudaHostAlloc for zero copy, and mark a global variable "
        "__device__");
  }
  abort_kernel(cudaErrorIllegalAddress);
}

void require_writable(const Allocation& allocation, Address address, Site site) {
  if (allocation.read_only()) {
    report_access("out-of-bounds", Access::write, site, allocation.describe(address) + ", which is read-only",
                  "register it without cudaHostRegisterReadOnly");
  } else if (allocation.space == Space::symbol &&
             (allocation.values.empty() || the<ConstantSymbols>().contains(allocation.range.begin))) {
    report_access(
        "out-of-bounds", Access::write, site,
        allocation.describe(address) + ", which is read-only for kernels",
        "make it a __device__ variable that is not const, or set it from the host with cudaMemcpyToSymbol");
  } else {
    return;
  }
  abort_kernel(cudaErrorIllegalAddress);
}

}  // namespace

bool may_access(const Allocation& allocation, Range range, Access access, Site site) {
  const int device = this_grid->operation.device;
  if (allocation.freed || !allocation.range.holds(range.begin, range.size())) {
    if (allocation.range.begin == address_of(dynamic_shared)) {
      report_dynamic_shared(allocation.range.size(), access, site);
    } else if (is_new("out-of-bounds", site)) {
      const bool runs_over = !allocation.freed && allocation.range.holds(range.begin);
      report_access("out-of-bounds", access, site,
                    allocation.describe(runs_over ? allocation.range.end : range.begin),
                    allocation.freed ? "free it after its last use" : kBoundsFix);
    }
    if (!allocation.with_margins.holds(range.begin, range.size())) abort_kernel(cudaErrorIllegalAddress);
    return false;
  }
  if (allocation.space == Space::device && allocation.device != device &&
      !(allocation.pool != nullptr ? allocation.pool->peers.contains(device)
                                   : the<Peers>().contains({device, allocation.device}))) {
    report_access(
        "wrong-device", access, site,
        allocation.describe(range.begin) + ", which is on device " + std::to_string(allocation.device) +
            " while the kernel runs on device " + std::to_string(device),
        allocation.pool != nullptr
            ? "let this device use the pool with cudaMemPoolSetAccess"
            : "call cudaSetDevice before each cudaMalloc and each launch, so that a kernel gets its own "
              "device's memory");
    abort_kernel(cudaErrorIllegalAddress);
  }
  if (access != Access::read) require_writable(allocation, range.begin, site);
  return true;
}

Range constant_around(Range range, Access access, Site site, const Allocation* left) {
  const auto constant =
      std::ranges::find_if(the<Constants>(), [&](Range r) { return r.holds(range.begin, range.size()); });
  if (constant == the<Constants>().end() || access != Access::read || is_an_argument(range.begin)) {
    report_stray(range.begin, access, site, left);
  }
  return *constant;
}

void check_alignment(Address address, size_t alignment, Access access, Site site) {
  const Allocation* allocation = address % alignment != 0 ? the<Memory>().near(address) : nullptr;
  if (allocation == nullptr) return;
  report_access("out-of-bounds", access, site,
                "a value that must lie on a multiple of " + std::to_string(alignment) +
                    " bytes at the misaligned " + allocation->describe(address),
                kAlignmentFix);
  abort_kernel(cudaErrorMisalignedAddress);
}

void check_cast(const volatile void* pointer, size_t alignment, bool is_followed) {
  const Address address = address_of(pointer);
  if (address % alignment == 0 || running == Running::runtime) return;
  const Site site = __builtin_return_address(0);
  const bool in_kernel = running == Running::kernel;
  if (in_kernel) fail_if_on_trial();
  const Lock lock;
  const Allocation* allocation = the<Memory>().near(address);
  if (allocation == nullptr || (!in_kernel && allocation->host_may_use())) return;
  if (!is_new("unsupported", site)) return;
  diagnose(
      is_followed ? "out-of-bounds" : "unsupported",
      "the cast at " + lines_to(site) + " points to a value that must lie on a multiple of " +
          std::to_string(alignment) + " bytes at the misaligned " + allocation->describe(address) +
          (is_followed ? ""
                       : ". A card faults if a kernel uses that pointer, which under clang++ cannot be seen"),
      kAlignmentFix);
}

void report_local_atomic(Site site) {
  diagnose("out-of-bounds",
           describe_running(site) + " uses an atomic on a local variable, which a card refuses",
           "a local belongs to one thread; make it __shared__ or put it in device memory");
  abort_kernel(cudaErrorIllegalAddress);
}

void report_beyond_local(Access access, Site site) {
  report_access("out-of-bounds", access, site,
                "outside the local array or variable that its pointer leads to",
                "check the index against the array's size");
  abort_kernel(cudaErrorIllegalAddress);
}

void report_index(std::int64_t index, const char* array_type, Site site) {
  diagnose("out-of-bounds",
           describe_running(site) + " uses the index " + std::to_string(index) + " in an array of type " +
               array_type,
           "check the index against the array's size");
  abort_kernel(cudaErrorIllegalAddress);
}

bool declare_symbol(const volatile void* variable, size_t bytes, bool writable) {
  const Lock lock;
  const Range range{address_of(variable), address_of(variable) + bytes};
  if (the<Memory>().overlaps_any(range)) return true;
  Allocation& symbol = the<Memory>().adopt(Space::symbol, range, 0, __builtin_return_address(0));
  if (writable) symbol.values[-1].assign(pointer_to(range.begin), bytes);
  return true;
}

bool declare_constant(const volatile void* variable) {
  const Lock lock;
  the<ConstantSymbols>().insert(address_of(variable));
  return true;
}

}  // namespace gpusim
