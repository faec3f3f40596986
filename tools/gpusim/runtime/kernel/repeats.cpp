#include "kernel/repeats.h"

#include <optional>

#include "api/kernel_output.h"
#include "kernel/hash.h"
#include "observer.h"
#include "report.h"

namespace gpusim {
namespace {

constexpr size_t kMostRemembered = 32;
constexpr double kLeastInstructions = 100'000;    // a shorter launch is not worth remembering
constexpr size_t kResultsKeptOnChance = 4 << 20;  // more only once a launch has met the same memory twice

// A hash of the memory that each footprint spans. It is empty if that is not known.
using State = std::vector<std::uint64_t>;

struct Key {
  void (*run_thread)();
  std::array<size_t, 9> numbers;
  std::string arguments;

  bool operator==(const Key&) const = default;
};

struct Remembered {
  Key key;
  LaunchEffects effects{};
  bool signals = false;
  State before{}, after{};
  std::vector<std::string> results{};  // for each footprint, if they are kept
};
struct RecentLaunches : std::deque<Remembered> {};

// These spare hashing device memory that nothing has written since.
struct KnownHash {
  std::uint64_t serial, writes, hash;
};
struct KnownHashes : std::map<std::pair<Address, Address>, KnownHash> {};

Key key_of(const Operation& operation, const Kernel& kernel, const Shape& shape) {
  return {kernel.run_thread,
          {shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x, shape.block.y, shape.block.z,
           shape.shared_bytes, shape.most_shared_bytes, static_cast<size_t>(operation.device)},
          {static_cast<const char*>(kernel.arguments), kernel.argument_bytes}};
}

// Empty unless the memory is all the device's own, and has values. `known` is taken on trust.
State state_of(const std::vector<Footprint>& footprints, int device, const State& known = {}) {
  KnownHashes& hashes = the<KnownHashes>();
  if (hashes.size() > 16 * kMostRemembered) hashes.clear();
  State state;
  for (const Footprint& footprint : footprints) {
    const Range range = footprint.range;
    const Allocation* memory = the<Memory>().at(pointer_to(range.begin));
    if (memory == nullptr || memory->device != device || !memory->range.holds(range.begin, range.size()))
      return {};
    KnownHash& latest = hashes[{range.begin, range.end}];
    if (!known.empty()) {
      latest = {memory->serial, memory->writes, known[state.size()]};
    } else if (memory->space != Space::device || memory->of_graph || latest.serial != memory->serial ||
               latest.writes != memory->writes) {
      if (memory->written.exists() && !memory->written.has_all(range)) return {};
      latest = {memory->serial, memory->writes, hash_of(range) + memory->serial};
    }
    state.push_back(latest.hash);
  }
  return state;
}

// An allocation's footprints follow one another.
bool reads_what_it_writes(const std::vector<Footprint>& footprints) {
  return std::ranges::count(footprints, Access::atomic, &Footprint::access) > 0 ||
         std::ranges::adjacent_find(footprints, [](const Footprint& read, const Footprint& written) {
           return !read.range.common(written.range).empty();
         }) != footprints.end();
}

bool put_results_in_place(const Remembered& earlier, const State& now) {
  const std::vector<Footprint>& footprints = earlier.effects.footprints;
  if (now.empty()) return false;
  if (now == earlier.after && (now == earlier.before || !reads_what_it_writes(footprints))) return true;
  if (now != earlier.before || earlier.results.empty()) return false;
  for (size_t i = 0; i < footprints.size(); ++i)
    earlier.results[i].copy(pointer_to(footprints[i].range.begin), earlier.results[i].size());
  return true;
}

bool is_worth_remembering(const Operation& operation, const LaunchEffects& effects) {
  // Each of these does or sees more than the footprints tell.
  if (!checked || is_debugged() || observer.hears != nullptr || operation.fault != cudaSuccess ||
      printed_by_kernel_at != nullptr) {
    return false;
  }
  double bytes = 0;
  for (const Footprint& footprint : effects.footprints) bytes += static_cast<double>(footprint.range.size());
  return effects.work.instructions >= std::max(kLeastInstructions, bytes / 4);
}

// `before` is for the footprints that the launch had last time.
void remember(Remembered& launch, const Operation& operation, LaunchEffects effects, State before) {
  if (!std::ranges::equal(effects.footprints, launch.effects.footprints, {}, &Footprint::range,
                          &Footprint::range))
    before.clear();
  const bool met_twice = before == launch.before;
  launch.after = state_of(effects.footprints, operation.device);
  launch.before = std::move(before);
  launch.effects = std::move(effects);
  launch.signals = operation.signals;
  launch.results.clear();
  if (launch.before.empty() || launch.after.empty()) return;
  const auto written = [](const Footprint& part) {
    return part.access == Access::read ? 0 : part.range.size();
  };
  size_t bytes = 0;
  for (const Footprint& footprint : launch.effects.footprints) bytes += written(footprint);
  if (bytes > kResultsKeptOnChance && !met_twice) return;
  for (const Footprint& footprint : launch.effects.footprints)
    launch.results.emplace_back(pointer_to(footprint.range.begin), written(footprint));
}

}  // namespace

KernelWork run_or_repeat(Operation& operation, const Kernel& kernel, const Shape& shape,
                         const std::function<LaunchEffects()>& run) {
  const auto leave = [&](const LaunchEffects& effects) {
    for (const Footprint& footprint : effects.footprints) the<Races>().add(operation, footprint);
    return effects.work;
  };
  RecentLaunches& recent = the<RecentLaunches>();
  Key key = key_of(operation, kernel, shape);
  const auto earlier = std::ranges::find(recent, key, &Remembered::key);
  const bool is_first = earlier == recent.end();
  State before = is_first ? State{} : state_of(earlier->effects.footprints, operation.device);
  if (!is_first && put_results_in_place(*earlier, before)) {
    operation.signals = earlier->signals;
    leave(earlier->effects);
    state_of(earlier->effects.footprints, operation.device, earlier->after);
    return earlier->effects.work;
  }
  LaunchEffects effects = run();
  const KernelWork work = leave(effects);
  if (!is_worth_remembering(operation, effects)) return work;
  if (is_first && recent.size() == kMostRemembered) recent.pop_front();
  remember(is_first ? recent.emplace_back(Remembered{std::move(key)}) : *earlier, operation,
           std::move(effects), std::move(before));
  return work;
}

}  // namespace gpusim
