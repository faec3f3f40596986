#include "kernel/accesses.h"

#include <link.h>
#include <sys/mman.h>

#include <cstring>
#include <utility>

#include "kernel/grid.h"
#include "memory/watch.h"
#include "report.h"

namespace gpusim {

extern Place current_place asm("gpusim_place");

namespace {

constexpr unsigned kMostSampledAccesses = 96;  // for one thread
constexpr size_t kRunBytes = 1024;

Operation* launched = nullptr;

struct Launch {
  size_t argument_bytes = 0;
  std::map<std::tuple<Address, Access, Site>, Reach> reaches;  // by allocation, and so grouped by footprint
  std::array<Sample, 4> samples;
};

// What a kernel may read although CUDA was not told of it: literals, constant tables, its own arguments.
struct Constants : std::vector<Range> {
  Constants() {
    push_back({address_of(&current_place), address_of(&current_place + 1)});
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
  for (size_t at = 0; at + sizeof address <= the<Launch>().argument_bytes; at += sizeof address) {
    if (std::memcmp(current_place.arguments + at, &address, sizeof address) == 0) return true;
  }
  return false;
}

size_t traffic_kind(const Allocation& allocation, Access access) {
  return (allocation.on_host() ? 2 : 0) + (access == Access::read ? 0 : 1);
}

void report(const char* kind, Access access, Site site, const std::string& memory, const char* fix) {
  diagnose(kind, launched->describe(site) + ", " + describe_thread() + ", " + verb(access) + ' ' + memory,
           fix);
}

constexpr const char* kBoundsFix =
    "check the index against the element count, and that sizes and pitches were given in bytes";

// The address is in no allocation and no margin.
[[noreturn]] void report_stray(Address address, Access access, Site site) {
  const Reach* before = kernel_accesses.slot(site, access);
  const Allocation* left = before != nullptr && before->site == site ? before->allocation : nullptr;
  unsigned char resident = 0;
  if (left != nullptr) {
    report("out-of-bounds", access, site, left->describe(address), kBoundsFix);
  } else if (address - address_of(dynamic_shared) < (48 << 10)) {
    report("out-of-bounds", access, site, "dynamic shared memory that the launch did not ask for",
           "give its size in bytes as the launch's third parameter");
  } else if (mincore(pointer_to(address / watch::kPage * watch::kPage), 1, &resident) != 0) {
    report("out-of-bounds", access, site,
           address < (1 << 20) ? "through a null pointer" : "memory that was never allocated",
           "pass a pointer that cudaMalloc has filled in, and check the index");
  } else {
    report("host-access", access, site, "pageable host memory",
           "pass a pointer from cudaMalloc, or from cudaHostAlloc for zero copy, and mark a global variable "
           "__device__");
  }
  abort_kernel(cudaErrorIllegalAddress);
}

// Whether the access is good. One that lands in a margin does no harm, so the kernel goes on, as it often
// would on a GPU.
bool check(const Allocation& allocation, Range range, Access access, Site site) {
  const int device = launched->device;
  if (allocation.freed || !allocation.range.holds(range.begin, range.size())) {
    if (is_new("out-of-bounds", site)) {
      const bool runs_over = !allocation.freed && allocation.range.holds(range.begin);
      report("out-of-bounds", access, site,
             allocation.describe(runs_over ? allocation.range.end : range.begin),
             allocation.freed ? "free it after its last use" : kBoundsFix);
    }
    if (!allocation.with_margins.holds(range.begin, range.size())) abort_kernel(cudaErrorIllegalAddress);
    return false;
  }
  if (allocation.space == Space::device && allocation.device != device &&
      !the<Peers>().contains({device, allocation.device})) {
    report("wrong-device", access, site,
           allocation.describe(range.begin) + ", which is on device " + std::to_string(allocation.device) +
               " while the kernel runs on device " + std::to_string(device),
           "call cudaSetDevice before each cudaMalloc and each launch, so that a kernel gets its own "
           "device's memory");
    abort_kernel(cudaErrorIllegalAddress);
  }
  return true;
}

void end_runs() {
  for (auto& [key, reach] : the<Launch>().reaches) reach.end_run();
}

void connect(Reach& reach, Allocation& allocation) {
  reach.allocation = &allocation;
  allocation.switch_to(launched->device);
  if (allocation.written.exists()) reach.written = &allocation.written;
  if (allocation.space == Space::shared) return;
  reach.touched = &allocation.touched[static_cast<size_t>(reach.access)];
  if (!reach.touched->exists()) *reach.touched = ByteSet(allocation.range);
  reach.sample = &the<Launch>().samples[traffic_kind(allocation, reach.access)];
}

}  // namespace

void Reach::end_run() {
  const RunningAs as(Running::runtime);
  if (!run.empty()) note(run);
  run.begin = run.end;
}

void Reach::start_run() {
  const RunningAs as(Running::runtime);
  const Range ahead = allowed.common({run.end, run.end + kRunBytes});
  if (access == Access::write || written == nullptr || written->has_all(ahead)) run_limit = ahead.end;
}

Reach* find_reach(Range range, Access access, Site site) {
  const RunningAs as(Running::runtime);
  Allocation* allocation = the<Memory>().near(range.begin);
  Range allowed;
  if (allocation != nullptr) {
    if (!check(*allocation, range, access, site)) return nullptr;
    allowed = allocation->range;
  } else {
    const auto constant =
        std::ranges::find_if(the<Constants>(), [&](Range r) { return r.holds(range.begin, range.size()); });
    if (constant == the<Constants>().end() || access != Access::read || is_an_argument(range.begin)) {
      report_stray(range.begin, access, site);
    }
    allowed = *constant;
  }
  const auto [entry, is_first] =
      the<Launch>().reaches.try_emplace({allowed.begin, access, site}, Reach{site, access, allowed});
  if (is_first && allocation != nullptr) connect(entry->second, *allocation);
  return kernel_accesses.slot(site, access) = &entry->second;
}

void found_no_value(const Reach& reach, Range range, bool whole_object) {
  const RunningAs as(Running::runtime);
  end_runs();  // the write may be in one of them
  if (!reach.written->has_none(range)) return;
  // It may be a struct's padding, copied by itself: then it lies beside a value, and never holds one.
  const Range beside = reach.allowed.common({range.begin / 16 * 16, (range.end + 15) / 16 * 16});
  if (whole_object && !reach.read_a_value && !reach.written->has_none(beside)) return;
  if (!is_new("uninitialized", reach.site)) return;
  report("uninitialized", Access::read, reach.site,
         reach.allocation->describe(range.begin) + ", which nothing has written",
         reach.allocation->space == Space::shared
             ? "write it first, and put __syncthreads between one thread's write and another's read"
             : "upload or cudaMemset it first, and check that the copy's size is in bytes and its offset is "
               "right");
}

void found_misaligned(Range range, Access access, Site site) {
  const RunningAs as(Running::runtime);
  const Allocation* allocation = the<Memory>().near(range.begin);
  if (allocation == nullptr) return;
  report("out-of-bounds", access, site,
         std::to_string(range.size()) + " bytes at the misaligned " + allocation->describe(range.begin),
         "keep each offset in bytes a multiple of the size of the type that is read or written there");
  abort_kernel(cudaErrorMisalignedAddress);
}

void sample_access(const Reach& reach, Range range) {
  const RunningAs as(Running::runtime);
  Lane& lane = *kernel_accesses.lane;
  reach.sample->add(lane, reach.site, range);
  if (++lane.accesses == kMostSampledAccesses) lane.warp = -1;
}

void begin_accesses(Operation& operation, Lane& lane, size_t argument_bytes) {
  launched = &operation;
  the<Launch>().argument_bytes = argument_bytes;
  kernel_accesses.lane = &lane;
}

void end_accesses(KernelWork& work) {
  Launch& launch = the<Launch>();
  const std::array traffic = {&work.device_read, &work.device_written, &work.mapped_read,
                              &work.mapped_written};
  end_runs();
  Footprint footprint;
  for (auto entry = launch.reaches.begin(); entry != launch.reaches.end();) {
    const Reach& reach = entry++->second;
    kernel_accesses.slot(reach.site, reach.access) = nullptr;
    if (reach.touched == nullptr) continue;
    KernelWork::Traffic& moved = *traffic[traffic_kind(*reach.allocation, reach.access)];
    moved.bytes += static_cast<double>(reach.bytes);
    footprint.range = footprint.range.hull(reach.reached);
    footprint.sites.emplace_back(reach.site, reach.reached);
    if (entry != launch.reaches.end() && entry->second.touched == reach.touched) continue;

    const bool solid = reach.touched->has_all(footprint.range);
    if (!solid) footprint.bytes = reach.touched->slice(footprint.range);
    moved.distinct +=
        static_cast<double>(solid ? footprint.range.size() : footprint.bytes.count(footprint.range));
    reach.touched->remove(footprint.range);
    footprint.access = reach.access;
    footprint.space = reach.allocation->space;
    the<Races>().add(*launched, std::exchange(footprint, {}));
  }
  for (size_t i = 0; i < traffic.size(); ++i) {
    const bool mapped = traffic[i] == &work.mapped_read || traffic[i] == &work.mapped_written;
    launch.samples[i].estimate(*traffic[i], mapped);
  }
  launch = {};
}

void note_atomic(const volatile void* address, size_t bytes, bool reads, const void* caller) {
  if (running != Running::kernel)
    stop(1, "a CUDA atomic was called by host code, which nvcc would not compile");
  fence();
  poll_in_kernel(address_of(address));
  if (!checked) return;
  const Range range{address_of(address), address_of(address) + bytes};
  if (!reads) {  // an exchange may be what first gives the memory a value
    const Reach* reach = find_reach(range, Access::atomic, caller);
    if (reach != nullptr && reach->written != nullptr) reach->written->add(range);
  }
  check_kernel_access(range, Access::atomic, caller);
}

bool declare_symbol(const volatile void* variable, size_t bytes, bool writable) {
  const Lock lock;
  const Range range{address_of(variable), address_of(variable) + bytes};
  if (the<Memory>().overlaps_any(range)) return true;
  Allocation& symbol = the<Memory>().adopt(Space::symbol, range, 0, __builtin_return_address(0));
  if (writable) symbol.values[-1].assign(pointer_to(range.begin), bytes);
  return true;
}

}  // namespace gpusim
