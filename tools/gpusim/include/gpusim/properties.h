// What a program can ask about a device. A feature that is not simulated is reported as absent.

#pragma once

#include "types.h"

__BEGIN_DECLS

struct CUuuid_st {
  char bytes[16];
};
using cudaUUID_t = CUuuid_st;

struct cudaDeviceProp {
  char name[256];
  cudaUUID_t uuid;
  int major, minor;
  size_t totalGlobalMem, totalConstMem, memPitch;
  size_t sharedMemPerBlock, sharedMemPerMultiprocessor, sharedMemPerBlockOptin, reservedSharedMemPerBlock;
  int multiProcessorCount, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, warpSize;
  int regsPerBlock, regsPerMultiprocessor;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  int asyncEngineCount, concurrentKernels, streamPrioritiesSupported, computePreemptionSupported;
  int cooperativeLaunch, clusterLaunch, ipcEventSupported, gpuDirectRDMASupported, mpsEnabled;
  int canMapHostMemory, unifiedAddressing, hostNativeAtomicSupported;
  int hostRegisterSupported, hostRegisterReadOnlySupported, canUseHostPointerForRegisteredMem;
  int managedMemory, concurrentManagedAccess, directManagedMemAccessFromHost;
  int pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;
  int memoryPoolsSupported;
  unsigned memoryPoolSupportedHandleTypes;
  int memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, accessPolicyMaxWindowSize;
  int globalL1CacheSupported, localL1CacheSupported, ECCEnabled;
  int integrated, tccDriver, isMultiGpuBoard, multiGpuBoardGroupID, pciDomainID, pciBusID, pciDeviceID;
  size_t textureAlignment, texturePitchAlignment, surfaceAlignment;
  int maxTexture1D, maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2], maxTexture2DLayered[3];
  int maxTexture1DMipmap, maxTexture2DMipmap[2], maxTexture2DLinear[3], maxTexture2DGather[2];
  int maxTexture3DAlt[3], maxTextureCubemap, maxTextureCubemapLayered[2];
  int maxSurface1D, maxSurface2D[2], maxSurface3D[3], maxSurface1DLayered[2], maxSurface2DLayered[3];
  int maxSurfaceCubemap, maxSurfaceCubemapLayered[2];
  char luid[8];
  unsigned luidDeviceNodeMask, gpuPciDeviceID, gpuPciSubsystemID, gpuDirectRDMAFlushWritesOptions;
  int gpuDirectRDMAWritesOrdering, sparseCudaArraySupported, deferredMappingCudaArraySupported;
  int timelineSemaphoreInteropSupported, unifiedFunctionPointers;
  int deviceNumaConfig, deviceNumaId, hostNumaId, hostNumaMultinodeIpcSupported;
};

// X(name, CUDA's number, its value in runtime/api/properties.cpp)
#define GPUSIM_ATTRIBUTES(X)                                                                          \
  X(cudaDevAttrMaxThreadsPerBlock, 1, p.maxThreadsPerBlock)                                           \
  X(cudaDevAttrMaxBlockDimX, 2, p.maxThreadsDim[0])                                                   \
  X(cudaDevAttrMaxBlockDimY, 3, p.maxThreadsDim[1])                                                   \
  X(cudaDevAttrMaxBlockDimZ, 4, p.maxThreadsDim[2])                                                   \
  X(cudaDevAttrMaxGridDimX, 5, p.maxGridSize[0])                                                      \
  X(cudaDevAttrMaxGridDimY, 6, p.maxGridSize[1])                                                      \
  X(cudaDevAttrMaxGridDimZ, 7, p.maxGridSize[2])                                                      \
  X(cudaDevAttrMaxSharedMemoryPerBlock, 8, p.sharedMemPerBlock)                                       \
  X(cudaDevAttrTotalConstantMemory, 9, p.totalConstMem)                                               \
  X(cudaDevAttrWarpSize, 10, p.warpSize)                                                              \
  X(cudaDevAttrMaxPitch, 11, p.memPitch)                                                              \
  X(cudaDevAttrMaxRegistersPerBlock, 12, p.regsPerBlock)                                              \
  X(cudaDevAttrClockRate, 13, core_khz)                                                               \
  X(cudaDevAttrTextureAlignment, 14, p.textureAlignment)                                              \
  X(cudaDevAttrGpuOverlap, 15, 1)                                                                     \
  X(cudaDevAttrMultiProcessorCount, 16, p.multiProcessorCount)                                        \
  X(cudaDevAttrKernelExecTimeout, 17, 0)                                                              \
  X(cudaDevAttrIntegrated, 18, p.integrated)                                                          \
  X(cudaDevAttrCanMapHostMemory, 19, p.canMapHostMemory)                                              \
  X(cudaDevAttrComputeMode, 20, cudaComputeModeDefault)                                               \
  X(cudaDevAttrMaxTexture1DWidth, 21, p.maxTexture1D)                                                 \
  X(cudaDevAttrMaxTexture2DWidth, 22, p.maxTexture2D[0])                                              \
  X(cudaDevAttrMaxTexture2DHeight, 23, p.maxTexture2D[1])                                             \
  X(cudaDevAttrMaxTexture3DWidth, 24, p.maxTexture3D[0])                                              \
  X(cudaDevAttrMaxTexture3DHeight, 25, p.maxTexture3D[1])                                             \
  X(cudaDevAttrMaxTexture3DDepth, 26, p.maxTexture3D[2])                                              \
  X(cudaDevAttrMaxTexture2DLayeredWidth, 27, p.maxTexture2DLayered[0])                                \
  X(cudaDevAttrMaxTexture2DLayeredHeight, 28, p.maxTexture2DLayered[1])                               \
  X(cudaDevAttrMaxTexture2DLayeredLayers, 29, p.maxTexture2DLayered[2])                               \
  X(cudaDevAttrSurfaceAlignment, 30, p.surfaceAlignment)                                              \
  X(cudaDevAttrConcurrentKernels, 31, p.concurrentKernels)                                            \
  X(cudaDevAttrEccEnabled, 32, p.ECCEnabled)                                                          \
  X(cudaDevAttrPciBusId, 33, p.pciBusID)                                                              \
  X(cudaDevAttrPciDeviceId, 34, p.pciDeviceID)                                                        \
  X(cudaDevAttrTccDriver, 35, p.tccDriver)                                                            \
  X(cudaDevAttrMemoryClockRate, 36, memory_khz)                                                       \
  X(cudaDevAttrGlobalMemoryBusWidth, 37, p.memoryBusWidth)                                            \
  X(cudaDevAttrL2CacheSize, 38, p.l2CacheSize)                                                        \
  X(cudaDevAttrMaxThreadsPerMultiProcessor, 39, p.maxThreadsPerMultiProcessor)                        \
  X(cudaDevAttrAsyncEngineCount, 40, p.asyncEngineCount)                                              \
  X(cudaDevAttrUnifiedAddressing, 41, p.unifiedAddressing)                                            \
  X(cudaDevAttrMaxTexture1DLayeredWidth, 42, p.maxTexture1DLayered[0])                                \
  X(cudaDevAttrMaxTexture1DLayeredLayers, 43, p.maxTexture1DLayered[1])                               \
  X(cudaDevAttrPciDomainId, 50, p.pciDomainID)                                                        \
  X(cudaDevAttrTexturePitchAlignment, 51, p.texturePitchAlignment)                                    \
  X(cudaDevAttrComputeCapabilityMajor, 75, p.major)                                                   \
  X(cudaDevAttrComputeCapabilityMinor, 76, p.minor)                                                   \
  X(cudaDevAttrStreamPrioritiesSupported, 78, p.streamPrioritiesSupported)                            \
  X(cudaDevAttrGlobalL1CacheSupported, 79, p.globalL1CacheSupported)                                  \
  X(cudaDevAttrLocalL1CacheSupported, 80, p.localL1CacheSupported)                                    \
  X(cudaDevAttrMaxSharedMemoryPerMultiprocessor, 81, p.sharedMemPerMultiprocessor)                    \
  X(cudaDevAttrMaxRegistersPerMultiprocessor, 82, p.regsPerMultiprocessor)                            \
  X(cudaDevAttrManagedMemory, 83, p.managedMemory)                                                    \
  X(cudaDevAttrIsMultiGpuBoard, 84, p.isMultiGpuBoard)                                                \
  X(cudaDevAttrMultiGpuBoardGroupID, 85, p.multiGpuBoardGroupID)                                      \
  X(cudaDevAttrHostNativeAtomicSupported, 86, p.hostNativeAtomicSupported)                            \
  X(cudaDevAttrSingleToDoublePrecisionPerfRatio, 87, double_cost)                                     \
  X(cudaDevAttrPageableMemoryAccess, 88, p.pageableMemoryAccess)                                      \
  X(cudaDevAttrConcurrentManagedAccess, 89, p.concurrentManagedAccess)                                \
  X(cudaDevAttrComputePreemptionSupported, 90, p.computePreemptionSupported)                          \
  X(cudaDevAttrCanUseHostPointerForRegisteredMem, 91, p.canUseHostPointerForRegisteredMem)            \
  X(cudaDevAttrCooperativeLaunch, 95, p.cooperativeLaunch)                                            \
  X(cudaDevAttrMaxSharedMemoryPerBlockOptin, 97, p.sharedMemPerBlockOptin)                            \
  X(cudaDevAttrCanFlushRemoteWrites, 98, 0)                                                           \
  X(cudaDevAttrHostRegisterSupported, 99, p.hostRegisterSupported)                                    \
  X(cudaDevAttrPageableMemoryAccessUsesHostPageTables, 100, p.pageableMemoryAccessUsesHostPageTables) \
  X(cudaDevAttrDirectManagedMemAccessFromHost, 101, p.directManagedMemAccessFromHost)                 \
  X(cudaDevAttrMaxBlocksPerMultiprocessor, 106, p.maxBlocksPerMultiProcessor)                         \
  X(cudaDevAttrMaxPersistingL2CacheSize, 108, p.persistingL2CacheMaxSize)                             \
  X(cudaDevAttrMaxAccessPolicyWindowSize, 109, p.accessPolicyMaxWindowSize)                           \
  X(cudaDevAttrReservedSharedMemoryPerBlock, 111, p.reservedSharedMemPerBlock)                        \
  X(cudaDevAttrHostRegisterReadOnlySupported, 113, p.hostRegisterReadOnlySupported)                   \
  X(cudaDevAttrMemoryPoolsSupported, 115, p.memoryPoolsSupported)                                     \
  X(cudaDevAttrGPUDirectRDMASupported, 116, p.gpuDirectRDMASupported)                                 \
  X(cudaDevAttrMemoryPoolSupportedHandleTypes, 119, p.memoryPoolSupportedHandleTypes)                 \
  X(cudaDevAttrClusterLaunch, 120, p.clusterLaunch)                                                   \
  X(cudaDevAttrIpcEventSupport, 125, p.ipcEventSupported)

#define GPUSIM_ENUMERATOR(name, number, value) name = (number),
enum cudaDeviceAttr : int { GPUSIM_ATTRIBUTES(GPUSIM_ENUMERATOR) };
#undef GPUSIM_ENUMERATOR

enum cudaComputeMode {
  cudaComputeModeDefault,
  cudaComputeModeExclusive,
  cudaComputeModeProhibited,
  cudaComputeModeExclusiveProcess
};

enum cudaDeviceP2PAttr : int {
  cudaDevP2PAttrPerformanceRank = 1,
  cudaDevP2PAttrAccessSupported,
  cudaDevP2PAttrNativeAtomicSupported,
  cudaDevP2PAttrCudaArrayAccessSupported
};

enum cudaLimit : int { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device, int peer);
cudaError_t cudaDeviceGetPCIBusId(char* text, int size, int device);
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* wanted);
// They are kept and given back. Kernels are not held to them.
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value);
cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit);

__END_DECLS
