// Asking about devices.

#include <cstdio>

#include "api/call.h"
#include "api/managed.h"
#include "cuda_profiler_api.h"

using namespace gpusim;

namespace {

cudaDeviceProp properties_of(int device) {
  const Card& card = card_of(device);
  cudaDeviceProp p{};
  std::snprintf(p.name, sizeof p.name, "%s (simulated)", card.name);
  p.major = card.limits.major;
  p.minor = card.limits.minor;
  p.totalGlobalMem = static_cast<size_t>(card.limits.memory_mib) << 20;
  p.totalConstMem = 64 << 10;
  p.sharedMemPerBlock = static_cast<size_t>(card.limits.shared_kib) << 10;
  p.sharedMemPerMultiprocessor = static_cast<size_t>(card.sm.shared_kib) << 10;
  p.sharedMemPerBlockOptin = most_shared_on_request(card);
  p.reservedSharedMemPerBlock = reserved_shared(card);
  p.memPitch = kMostPitch;
  p.textureAlignment = kPitchAlignment;
  p.multiProcessorCount = card.sm.count;
  p.maxThreadsPerMultiProcessor = card.sm.threads;
  p.maxBlocksPerMultiProcessor = card.sm.blocks;
  p.warpSize = 32;
  p.regsPerBlock = 16384 << std::min(p.major - 1, 2);
  p.regsPerMultiprocessor = p.regsPerBlock;
  p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = card.limits.block_threads;
  p.maxThreadsDim[2] = kMostBlockDepth;
  std::ranges::copy(card.limits.grid, p.maxGridSize);
  p.asyncEngineCount = card.queues.copy_engines;
  p.concurrentKernels = static_cast<int>(card.queues.kernels_at_once > 1);
  p.canMapHostMemory = p.unifiedAddressing = p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem =
      1;
  p.hostRegisterReadOnlySupported = 1;
  p.memoryBusWidth = card.dram.bus_bits;
  p.l2CacheSize = card.dram.l2_kib << 10;
  p.pciBusID = device + 1;
  p.uuid.bytes[15] = static_cast<char>(device + 1);
  p.deviceNumaId = p.hostNumaId = -1;
  p.texturePitchAlignment = 32;
  p.surfaceAlignment = kPitchAlignment;
  const int capability = 10 * p.major + p.minor;
  p.localL1CacheSupported = static_cast<int>(capability >= 20);
  p.streamPrioritiesSupported = p.globalL1CacheSupported = static_cast<int>(capability >= 35);
  p.memoryPoolsSupported = 1;
  p.managedMemory = static_cast<int>(has_managed_memory(card));
  p.concurrentManagedAccess = static_cast<int>(has_page_faults(card));
  p.computePreemptionSupported = static_cast<int>(capability >= 60);
  return p;
}

int attribute_of(int device, cudaDeviceAttr attribute) {
  const cudaDeviceProp p = properties_of(device);
  const Card& card = card_of(device);
  const double core_khz = card.sm.ghz * 1e6, memory_khz = card.dram.peak_gbs * 1e6 * 4 / p.memoryBusWidth;
  const int double_cost = card.sm.double_cost;
#define GPUSIM_VALUE(name, number, value) {name, static_cast<int>(value)},
  const std::pair<cudaDeviceAttr, int> values[] = {GPUSIM_ATTRIBUTES(GPUSIM_VALUE)};
#undef GPUSIM_VALUE
  for (const auto& [which, value] : values) {
    if (which == attribute) return value;
  }
  refuse("there is no attribute " + std::to_string(attribute), "pass a cudaDeviceAttr, and then the device");
}

// A field that is left 0 is met by every card.
int wishes_met(const cudaDeviceProp& card, const cudaDeviceProp& wanted) {
  const std::array met = {std::pair(card.major, card.minor) >= std::pair(wanted.major, wanted.minor),
                          card.totalGlobalMem >= wanted.totalGlobalMem,
                          card.multiProcessorCount >= wanted.multiProcessorCount,
                          wanted.name[0] == '\0' || std::string_view(card.name).starts_with(wanted.name)};
  return static_cast<int>(std::ranges::count(met, true));
}

size_t& limit_of(cudaLimit limit) {
  struct Limits : std::map<int, std::array<size_t, 3>> {};
  if (limit < cudaLimitStackSize || limit > cudaLimitMallocHeapSize)
    refuse("there is no limit " + std::to_string(limit), "pass a cudaLimit", cudaErrorUnsupportedLimit);
  return the<Limits>().insert({current_device, {1 << 10, 1 << 20, 8 << 20}}).first->second[limit];
}

}  // namespace

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return api([&] { out(properties) = properties_of(device); }, Needs::nothing);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return api([&] { out(value) = attribute_of(device, attribute); }, Needs::nothing);
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device) {
  return api(
      [&] { std::snprintf(&out(text), std::max(size, 0), "0000:%02X:00.0", properties_of(device).pciBusID); },
      Needs::nothing);
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted) {
  return api(
      [&] {
        std::vector<int> scores(cards().size());
        for (int i = 0; int& score : scores) score = wishes_met(properties_of(i++), in(wanted));
        out(device) = static_cast<int>(std::ranges::max_element(scores) - scores.begin());
      },
      Needs::nothing);
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return api([&] { limit_of(limit) = value; });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return api([&] { out(value) = limit_of(limit); });
}

cudaError_t cudaProfilerStart() {
  return api([] {});
}
cudaError_t cudaProfilerStop() {
  return api([] {});
}
