#include "kernel/accesses.h"

#include <utility>

#include "kernel/bounds.h"
#include "kernel/second_run.h"
#include "kernel/threads.h"
#include "report.h"

namespace gpusim {
namespace {

// A read of memory that nothing has written. It is named at the end, unless it turns out to be half of a
// race.
struct EmptyRead {
  Address address;
  Stamp stamp;
  bool half_set;
  MomentPtr moment;
};

struct Launch {
  std::map<Address, Shadow> shadows;
  std::map<std::tuple<Address, Access, Site>, Reach> reaches;  // by allocation, and so grouped by footprint
  std::array<Sample, 4> samples;
  std::vector<std::pair<const Reach*, EmptyRead>> empty_reads;
  bool read_empty_shared = false;
};

size_t traffic_kind(const Allocation& allocation, Access access) {
  return (allocation.on_host() ? 2 : 0) + (access == Access::read ? 0 : 1);
}

bool written_in_launch(const Shadow& shadow, Range range) {
  for (Address address = range.begin; address < range.end; address += shadow.word_bytes()) {
    if (shadow.was_written(address)) return true;
  }
  return false;
}

bool has_a_value(const Shadow& shadow, Range range) {
  const Allocation& allocation = shadow.allocation;
  return written_in_launch(shadow, range) ||
         (allocation.space != Space::shared && !allocation.written.has_none(range));
}

void check_for_value(Reach& reach, Range range, Form form) {
  const Shadow& shadow = *reach.shadow;
  Allocation& allocation = shadow.allocation;
  const bool shared = allocation.space == Space::shared;
  if (reach.found_no_value || (!shared && !allocation.written.exists())) return;
  allocation.prepare(range);
  if (written_in_launch(shadow, range) || (!shared && allocation.written.has_all(range))) {
    reach.read_a_value = true;
    return;
  }
  const bool in_part = has_a_value(shadow, range);
  if (in_part && (form == Form::whole_object || !allocation.half_set(range))) return;
  // It may be a struct's padding, copied by itself: then it lies beside a value, and never holds one.
  const Range beside = reach.allowed.common({range.begin / 16 * 16, (range.end + 15) / 16 * 16});
  if (!in_part && form != Form::scalar && !reach.read_a_value && has_a_value(shadow, beside)) return;
  reach.found_no_value = true;
  if (shared && !std::exchange(the<Launch>().read_empty_shared, true)) {
    start_second_run(Undefined::shared, reach.site);
    fill_unwritten_shared_memory();
  }
  the<Launch>().empty_reads.emplace_back(
      &reach, EmptyRead{range.begin, thread_now.stamp, in_part, this_threads_moment()});
}

void report_empty_read(const Reach& reach, const EmptyRead& read) {
  const Allocation& allocation = reach.shadow->allocation;
  // Threads past the data's edge may compute with a tile's empty places, and drop the result.
  if (allocation.space == Space::shared && !results_depend_on(Undefined::shared)) return;
  if (reach.shadow->raced || !is_new("uninitialized", reach.site)) return;
  thread_now.stamp = read.stamp;
  diagnose("uninitialized",
           describe_running(reach.site) + " reads " + allocation.describe(read.address) +
               (read.half_set ? ", a value of which only the first bytes were set"
                              : ", which nothing has written"),
           read.half_set ? "cudaMemset and cudaMemcpy count bytes, so give sizeof the whole value"
           : allocation.space == Space::shared ? "write it first, in each block, and put __syncthreads "
                                                 "between one thread's write and another's read"
                                               : "upload or cudaMemset it first, and check that the copy's "
                                                 "size is in bytes and its offset is right",
           read.moment);
}

Reach* look_up_reach(Range range, const Instruction& description, const Reach* before) {
  const Site site = description.site;
  const Access access = description.access;
  Allocation* allocation = the<Memory>().near(range.begin);
  if (allocation != nullptr && !may_access(*allocation, range, access, site)) return nullptr;
  const Allocation* left =
      before != nullptr && before->shadow != nullptr ? &before->shadow->allocation : nullptr;
  const Range allowed =
      allocation != nullptr ? allocation->range : constant_around(range, access, site, left);
  const auto [entry, is_first] =
      the<Launch>().reaches.try_emplace({allowed.begin, access, site}, Reach{site, allowed});
  Reach& reach = entry->second;
  if (is_first) {
    reach.instruction = &instruction_like(description);
    reach.number = reach.instruction->number;
  }
  if (is_first && allocation != nullptr) {
    allocation->switch_to(this_grid->operation.device);
    reach.shadow = &shadow_of(*allocation);
    reach.shadow->expect(access);
    if (allocation->space != Space::shared)
      reach.sample = &the<Launch>().samples[traffic_kind(*allocation, access)];
  }
  return kernel_accesses.slot(site, access) = &reach;
}

}  // namespace

Shadow& shadow_of(Allocation& allocation) {
  return the<Launch>().shadows.try_emplace(allocation.range.begin, allocation).first->second;
}

Reach* find_reach(Range range, const Instruction& description, Form form) {
  if (this_gpu_thread->fiber.stack().holds(range.begin)) {
    if (description.access == Access::atomic) report_local_atomic(description.site);
    return nullptr;
  }
  // The compiler may join two accesses of 8 bytes into one.
  if (const size_t alignment = std::min<size_t>(range.size(), 8);
      form != Form::whole_object && (range.begin & (alignment - 1)) != 0) {
    check_alignment(range.begin, alignment, description.access, description.site);
  }
  Reach* reach = kernel_accesses.slot(description.site, description.access);
  if (reach != nullptr && reach->site != description.site) reach = nullptr;
  if (reach == nullptr || !reach->allowed.holds(range.begin, range.size()))
    reach = look_up_reach(range, description, reach);
  return reach != nullptr && reach->shadow != nullptr ? reach : nullptr;
}

Reach* known_reach(Range range, Access access, Site site) {
  Reach* reach = kernel_accesses.slot(site, access);
  if (reach != nullptr && reach->site == site && reach->allowed.holds(range.begin, range.size()))
    return reach;
  auto& reaches = the<Launch>().reaches;
  const auto after = reaches.lower_bound({range.begin + 1, Access::read, nullptr});
  if (after == reaches.begin()) return nullptr;
  const auto entry = reaches.find({std::get<Address>(std::prev(after)->first), access, site});
  return entry != reaches.end() && entry->second.allowed.holds(range.begin, range.size()) ? &entry->second
                                                                                          : nullptr;
}

void check_reached(Reach& reach, Range range, Form form) {
  Instruction& instruction = *reach.instruction;
  // A copy's read is announced after its write, and before either is made.
  if (instruction.access != Access::read) settle_stores();
  const Address sizes = range.begin | range.size();
  Shadow& shadow = *reach.shadow;
  if (const size_t word = sizes & -sizes; word < shadow.word_bytes()) {
    shadow.narrow_to(word);
    forget_quick_ways(shadow);
  }
  if (range.size() == shadow.word_bytes()) {
    reach.quick_bytes = reach.allowed.size() - range.size() + 1;
    reach.table = shadow.table();
  }
  if (instruction.access != Access::write && instruction.atomic != Atomic::exchanges)
    check_for_value(reach, range, form);
  check_conflicts(*reach.shadow, range, instruction);
  reach.note(range);
  if (!thread_is_sampled) return;
  Lane& lane = this_block->sampled_lanes[this_gpu_thread->number % 32];
  if (lane.warp >= 0 && reach.sample != nullptr) reach.sample->add(lane, reach.site, range);
  thread_is_sampled = lane.warp >= 0;
}

void forget_quick_ways(const Shadow& shadow) {
  auto& reaches = the<Launch>().reaches;
  auto entry = reaches.lower_bound({shadow.allocation.range.begin, Access::read, nullptr});
  for (; entry != reaches.end() && entry->second.shadow == &shadow; ++entry) entry->second.quick_bytes = 0;
}

void check_kernel_access(Range range, Access access, Site site, Form form) {
  const RunningAs as(Running::runtime);
  if (Reach* reach = find_reach(range, {site, access}, form)) check_reached(*reach, range, form);
}

std::uint64_t hash_of_written(bool shared, Hasher hasher) {
  std::uint64_t hash = 0;
  for (auto& [begin, shadow] : the<Launch>().shadows) {
    if ((shadow.allocation.space == Space::shared) == shared) hash += shadow.hash_of_written(hasher);
  }
  return hash;
}

std::vector<Footprint> end_accesses(KernelWork& work) {
  Launch& launch = the<Launch>();
  const std::array traffic = {&work.device_read, &work.device_written, &work.mapped_read,
                              &work.mapped_written};
  end_conflicts();
  for (const auto& [reach, read] : launch.empty_reads) report_empty_read(*reach, read);
  std::vector<Footprint> footprints;
  Footprint footprint;
  for (auto entry = launch.reaches.begin(); entry != launch.reaches.end();) {
    const Access access = std::get<Access>(entry->first);
    const Reach& reach = entry++->second;
    kernel_accesses.slot(reach.site, access) = nullptr;
    if (reach.sample == nullptr) {
      if (reach.shadow != nullptr) work.shared_traffic += static_cast<double>(reach.bytes);
      continue;
    }
    KernelWork::Traffic& moved = *traffic[traffic_kind(reach.shadow->allocation, access)];
    moved.bytes += static_cast<double>(reach.bytes);
    footprint.sites.emplace_back(reach.site, reach.reached);
    if (entry != launch.reaches.end() && entry->second.shadow == reach.shadow &&
        std::get<Access>(entry->first) == access)
      continue;

    ByteSet::Builder touched = reach.shadow->bytes_touched(access);
    moved.distinct += static_cast<double>(touched.bytes());
    if (const Allocation& memory = reach.shadow->allocation;
        memory.space == Space::device && memory.device != this_grid->operation.device)
      work.peer_bytes += static_cast<double>(touched.bytes());
    if (access != Access::read) reach.shadow->note_values();
    footprint.range = touched.hull();
    footprint.bytes = touched.finish();
    footprint.access = access;
    footprint.space = reach.shadow->allocation.space;
    if (touched.bytes() > 0) footprints.push_back(std::move(footprint));
    footprint = {};
  }
  for (size_t i = 0; i < traffic.size(); ++i) {
    const bool mapped = traffic[i] == &work.mapped_read || traffic[i] == &work.mapped_written;
    launch.samples[i].estimate(*traffic[i], mapped);
  }
  return footprints;
}

void forget_accesses() {
  Shadow::end_launch();
  the<Launch>() = {};
}

}  // namespace gpusim
