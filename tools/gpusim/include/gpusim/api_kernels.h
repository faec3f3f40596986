// The calls that take a kernel by its address.

#pragma once

#include "types.h"
#include "vectors.h"

namespace gpusim {
using SharedBytesFor = size_t (*)(int threads, void* function);
cudaError_t best_block_size(int* least_blocks, int* threads, const void* kernel, SharedBytesFor shared_bytes,
                            void* function, int most_threads);
}  // namespace gpusim

__BEGIN_DECLS

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = nullptr);

// The simulator knows nothing of registers or local memory. It reports none, and leaves them out of
// occupancy.
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel);
cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                          size_t shared_bytes);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* kernel, int blocks,
                                                      int threads);

// Hints, to which the model pays no heed.
cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference);
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks);
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks);

__END_DECLS

// The C++ forms of the calls above.

template <class Kernel>
GPUSIM_INLINE cudaError_t cudaLaunchKernel(Kernel* kernel, dim3 grid, dim3 block, void** arguments,
                                           size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return cudaLaunchKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}
template <class Kernel>
GPUSIM_INLINE cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, Kernel* kernel) {
  return cudaFuncGetAttributes(attributes, (const void*)kernel);
}
template <class Kernel>
GPUSIM_INLINE cudaError_t cudaFuncSetAttribute(Kernel* kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}
template <class Kernel>
GPUSIM_INLINE cudaError_t cudaFuncSetCacheConfig(Kernel* kernel, cudaFuncCache preference) {
  return cudaFuncSetCacheConfig((const void*)kernel, preference);
}
template <class Kernel>
GPUSIM_INLINE cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel kernel,
                                                                        int threads, size_t shared_bytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads, shared_bytes);
}
template <class Kernel>
GPUSIM_INLINE cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel kernel,
                                                                                 int threads,
                                                                                 size_t shared_bytes,
                                                                                 unsigned /*caching*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}
template <class Kernel>
GPUSIM_INLINE cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, Kernel* kernel, int blocks,
                                                                    int threads) {
  return cudaOccupancyAvailableDynamicSMemPerBlock(bytes, (const void*)kernel, blocks, threads);
}
template <class Kernel, class Function>
GPUSIM_INLINE cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* least_blocks, int* threads,
                                                                         Kernel kernel, Function shared_bytes,
                                                                         int most_threads = 0) {
  const gpusim::SharedBytesFor ask = [](int size, void* function) -> size_t {
    return (*static_cast<Function*>(function))(size);
  };
  return gpusim::best_block_size(least_blocks, threads, (const void*)kernel, ask, &shared_bytes,
                                 most_threads);
}
template <class Kernel>
GPUSIM_INLINE cudaError_t cudaOccupancyMaxPotentialBlockSize(int* least_blocks, int* threads, Kernel kernel,
                                                             size_t shared_bytes = 0, int most_threads = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      least_blocks, threads, kernel, [=](int) { return shared_bytes; }, most_threads);
}
template <class Kernel>
GPUSIM_INLINE cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* least_blocks, int* threads,
                                                                      Kernel kernel, size_t shared_bytes = 0,
                                                                      int most_threads = 0,
                                                                      unsigned /*caching*/ = 0) {
  return cudaOccupancyMaxPotentialBlockSize(least_blocks, threads, kernel, shared_bytes, most_threads);
}
