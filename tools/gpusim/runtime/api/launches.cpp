#include "api/launches.h"

#include <unwind.h>

#include "api/capture.h"
#include "api/functions.h"
#include "time/recorder.h"

using namespace gpusim;

namespace {

struct Configuration {
  Shape shape;
  cudaStream_t stream;
  Site site;
};
// A stack, since working out a launch's arguments may launch another kernel.
thread_local std::array<Configuration, 16> configurations;
thread_local size_t configured = 0;

// While set, a kernel that is called leaves its arguments here and is not launched.
thread_local request::Launch* packing = nullptr;

// A kernel is loaded at its first launch on a device, which happens to wait for all the work there.
AlsoAfter load_kernel(Call& call, const Kernel& kernel) {
  struct Loaded : std::map<int, std::set<void (*)()>> {};
  auto& loaded = the<Loaded>()[current_device];
  if (!loaded.insert(kernel.run_thread).second || !loads_lazily(card_of(current_device))) return {};
  const double start = host_time();
  spend(loaded.size() == 1 ? host_cost::kLoadModule : host_cost::kLoadKernel);
  record(trace::Wait{thread_number(), trace_time(start), trace_time(host_time()), "loading a kernel"},
         call.site);
  return {.by_luck = the<Streams>().last_on(current_device)};
}

// CUDA 13 answers all of these with cudaErrorInvalidValue, and older versions with
// cudaErrorInvalidConfiguration.
void require_within(std::uint64_t count, const char* of_what, std::uint64_t most, const char* fix) {
  if (count >= 1 && count <= most) return;
  refuse(
      with_commas(count) + of_what + (count == 0 ? "; the least is 1" : "; the most is " + with_commas(most)),
      count == 0 ? "round the count of blocks up, and skip the launch when there is nothing to do" : fix);
}

void check_shape(const Card& card, const Shape& shape, unsigned launch_bound) {
  const char* const grid_fix = "use fewer blocks, and let each thread loop over several elements";
  const char* const block_fix =
      "use smaller blocks and more of them; the grid comes first in <<<grid, block>>>";
  require_within(shape.grid.x, " blocks along x", card.limits.grid[0], grid_fix);
  require_within(shape.grid.y, " blocks along y", card.limits.grid[1], grid_fix);
  require_within(shape.grid.z, " blocks along z", card.limits.grid[2], grid_fix);
  require_within(shape.block.z, " threads along a block's z", kMostBlockDepth, block_fix);
  const std::uint64_t layer = std::uint64_t{shape.block.x} * shape.block.y;
  const std::uint64_t threads = layer > UINT32_MAX ? layer : layer * shape.block.z;
  require_within(threads, " threads a block", card.limits.block_threads, block_fix);
  if (launch_bound != 0)
    require_within(threads, " threads a block", launch_bound, "keep within the kernel's __launch_bounds__");
}

request::Launch packed(const Kernel& kernel) {
  const auto* arguments = static_cast<const unsigned char*>(kernel.arguments);
  return {kernel, {arguments, arguments + kernel.argument_bytes}, {}};
}

void give_shape(request::Launch& launch, Shape shape) {
  const Card& card = card_of(current_device);
  const Kernel& kernel = launch.kernel;
  check_shape(card, shape, kernel.max_threads);
  const std::optional<size_t> allowed =
      the<KernelSettings>().empty()
          ? std::nullopt
          : settings_of(_Unwind_FindEnclosingFunction(const_cast<void*>(kernel.inside))).dynamic_shared;
  if (shape.shared_bytes > 0) {
    require_within(
        shape.shared_bytes, " bytes of dynamic shared memory a block",
        allowed.value_or(usual_dynamic_shared(kernel.static_shared_bytes)),
        "use less, or raise the limit with cudaFuncSetAttribute; the third number in <<<...>>> is this "
        "size, and the stream is the fourth");
  }
  shape.most_shared_bytes = allowed ? most_shared_on_request(card) : usual_dynamic_shared(0);
  launch.shape = shape;
}

void launch_in(Call& call, cudaStream_t handle, request::Launch launch, Shape shape) {
  call.kernel = launch.kernel.name;
  Stream& stream = stream_of(handle);
  require_device(call, stream, current_device, "the kernel", nullptr);
  try {
    give_shape(launch, shape);
  } catch (const Refusal&) {
    spoil_capture(stream);
    throw;
  }
  const AlsoAfter loading = load_kernel(call, launch.kernel);
  const OperationPtr issued = submit(call, std::move(launch), {&stream, loading});
  // CUDA offers this only for debugging, so a race that it hides is still named.
  static const char* const blocking = std::getenv("CUDA_LAUNCH_BLOCKING");
  if (issued && blocking != nullptr && *blocking == '1') call.happen_to_wait_for({issued});
}

request::Launch packed(CallAt call, const void* kernel, void** arguments) {
  const Description& described = description_of(kernel);
  for (size_t i = 0; i < described.parameter_bytes.size(); ++i) {
    if (arguments == nullptr)
      refuse("its arguments are a null pointer", "pass an array with the address of each argument");
    const Allocation* allocation = the<Memory>().near(address_of(arguments[i]));
    if (address_of(arguments[i]) >= kNearNull &&
        (allocation == nullptr || allocation->space != Space::device))
      continue;
    if (is_new("host-access", call.site)) {
      diagnose("host-access",
               "argument " + std::to_string(i + 1) + " of kernel " + described.name + " is given at " +
                   lines_to(call.site) + " as a value, where CUDA reads an address on the host",
               "put & before each argument in the array, pointers too");
    }
    throw Refusal{cudaErrorInvalidValue};
  }
  request::Launch launch{};
  packing = &launch;
  described.call(kernel, arguments);
  packing = nullptr;
  return launch;
}

}  // namespace

void gpusim::configure(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  const RunningAs as(Running::runtime);
  configurations[configured++ % configurations.size()] = {
      {grid, block, shared_bytes}, stream, __builtin_return_address(0)};
}

void gpusim::launch(const Kernel& kernel) {
  if (packing != nullptr) {
    *packing = packed(kernel);
    return;
  }
  if (configured == 0)
    stop(1, std::string("kernel ") + kernel.name +
                " was called without <<<grid, block>>>, which nvcc would not compile");
  const Configuration configuration = configurations[--configured % configurations.size()];
  discarded(
      api([&](Call& call) { launch_in(call, configuration.stream, packed(kernel), configuration.shape); },
          Needs::device, "the launch", configuration.site));
}

request::Launch gpusim::launch_of(CallAt call, const void* kernel, Shape shape, void** arguments) {
  request::Launch launch = packed(call, kernel, arguments);
  give_shape(launch, shape);
  return launch;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return api([&](Call& call) {
    launch_in(call, stream, packed(call, kernel, arguments), {grid, block, shared_bytes});
  });
}
