// The calls of the CUDA runtime API that the simulator implements. The headers that it includes have the
// rest.

#pragma once

#include <type_traits>

#include "api_graphs.h"
#include "api_kernels.h"
#include "api_memory.h"
#include "properties.h"
#include "types.h"
#include "vectors.h"

namespace gpusim {
double host_clock_ms();  // the modelled time at which the host now stands
bool found_mistakes();   // whether there has been a diagnosis
bool use_per_thread_default_stream();

// While one lives, this thread's instructions count as the modelled host's vector instructions. It is for a
// loop that stands in for a vector library.
class VectorLoop {
 public:
  VectorLoop();
  VectorLoop(const VectorLoop&) = delete;
  ~VectorLoop();

 private:
  unsigned long long start_;
};

// The rewriter puts this round each call of the API whose result the program throws away.
void discarded(cudaError_t result);
template <class Other>
GPUSIM_INLINE void discarded(const Other&) {}

// The rewriter puts this round an element so that the hooks see the store to it.
template <class T>
GPUSIM_INLINE T&& expose(T&& element) {
  asm("" : : "r"(__builtin_addressof(element)));
  return static_cast<T&&>(element);
}

// cudaMemset takes an int, so only these forms can see that it was given a float.
template <class T>
using IfFloating = typename std::enable_if<std::is_floating_point<T>::value, cudaError_t>::type;
int byte_to_set(const char* call, double value);
}  // namespace gpusim

__BEGIN_DECLS

// A room is how many bytes an ordinary host object has from its pointer on, where the compiler can tell.
cudaError_t gpusim_copy_now(void* to, size_t to_room, const void* from, size_t from_room, size_t bytes,
                            cudaMemcpyKind kind);
cudaError_t gpusim_copy_async(void* to, size_t to_room, const void* from, size_t from_room, size_t bytes,
                              cudaMemcpyKind kind, cudaStream_t stream);
#if __has_builtin(__builtin_dynamic_object_size)
#define GPUSIM_ROOM(pointer) __builtin_dynamic_object_size(pointer, 0)
#else
#define GPUSIM_ROOM(pointer) __builtin_object_size(pointer, 0)
#endif

const char* cudaGetErrorName(cudaError_t error);
const char* cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();

cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaRuntimeGetVersion(int* version);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceFlags(unsigned* flags);
cudaError_t cudaSetDeviceFlags(unsigned flags);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaDeviceReset();
cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer);
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags);
cudaError_t cudaDeviceDisablePeerAccess(int peer);

cudaError_t cudaMalloc(void** pointer, size_t bytes);
cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height);
cudaError_t cudaFree(void* pointer);
cudaError_t cudaMallocHost(void** pointer, size_t bytes);
cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags);
cudaError_t cudaFreeHost(void* pointer);
cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags);
cudaError_t cudaHostUnregister(void* pointer);
cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags);
cudaError_t cudaHostGetFlags(unsigned* flags, void* on_host);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);
cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes);
cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol);
cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol);

GPUSIM_INLINE cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return gpusim_copy_now(to, GPUSIM_ROOM(to), from, GPUSIM_ROOM(from), bytes, kind);
}
GPUSIM_INLINE cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                                          cudaStream_t stream = nullptr) {
  return gpusim_copy_async(to, GPUSIM_ROOM(to), from, GPUSIM_ROOM(from), bytes, kind, stream);
}
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream = nullptr);
cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes);
cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                                cudaStream_t stream = nullptr);
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice);
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream = nullptr);
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost);
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream = nullptr);
cudaError_t cudaMemset(void* to, int value, size_t bytes);
cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream = nullptr);
cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height);
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream = nullptr);

cudaError_t cudaStreamCreate(cudaStream_t* stream);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority);
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority);
cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest);
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamQuery(cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0);
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data);
cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned flags);

cudaError_t cudaEventCreate(cudaEvent_t* event);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = nullptr);
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream = nullptr, unsigned flags = 0);
cudaError_t cudaEventSynchronize(cudaEvent_t event);
cudaError_t cudaEventQuery(cudaEvent_t event);
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

__END_DECLS

// The C++ forms of the calls above.

GPUSIM_INLINE cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return cudaEventCreateWithFlags(event, flags);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return cudaMalloc((void**)pointer, bytes);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return cudaMallocPitch((void**)pointer, pitch, width, height);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
  return flags == 0 ? cudaMallocHost((void**)pointer, bytes) : cudaHostAlloc((void**)pointer, bytes, flags);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned flags) {
  return cudaHostAlloc((void**)pointer, bytes, flags);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaHostGetDevicePointer(T** on_device, void* on_host, unsigned flags) {
  return cudaHostGetDevicePointer((void**)on_device, on_host, flags);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaGetSymbolAddress(void** pointer, const T& symbol) {
  return cudaGetSymbolAddress(pointer, (const void*)&symbol);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  return cudaGetSymbolSize(bytes, (const void*)&symbol);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes,
                                             size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void*)&symbol, from, bytes, offset, kind);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes,
                                                  size_t offset = 0,
                                                  cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                  cudaStream_t stream = nullptr) {
  return cudaMemcpyToSymbolAsync((const void*)&symbol, from, bytes, offset, kind, stream);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                               cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, (const void*)&symbol, bytes, offset, kind);
}
template <class T>
GPUSIM_INLINE cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes,
                                                    size_t offset = 0,
                                                    cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                                    cudaStream_t stream = nullptr) {
  return cudaMemcpyFromSymbolAsync(to, (const void*)&symbol, bytes, offset, kind, stream);
}

template <class T>
GPUSIM_INLINE gpusim::IfFloating<T> cudaMemset(void* to, T value, size_t bytes) {
  return cudaMemset(to, gpusim::byte_to_set("cudaMemset", value), bytes);
}
template <class T>
GPUSIM_INLINE gpusim::IfFloating<T> cudaMemsetAsync(void* to, T value, size_t bytes,
                                                    cudaStream_t stream = nullptr) {
  return cudaMemsetAsync(to, gpusim::byte_to_set("cudaMemsetAsync", value), bytes, stream);
}
template <class T>
GPUSIM_INLINE gpusim::IfFloating<T> cudaMemset2D(void* to, size_t pitch, T value, size_t width,
                                                 size_t height) {
  return cudaMemset2D(to, pitch, gpusim::byte_to_set("cudaMemset2D", value), width, height);
}
template <class T>
GPUSIM_INLINE gpusim::IfFloating<T> cudaMemset2DAsync(void* to, size_t pitch, T value, size_t width,
                                                      size_t height, cudaStream_t stream = nullptr) {
  return cudaMemset2DAsync(to, pitch, gpusim::byte_to_set("cudaMemset2DAsync", value), width, height, stream);
}
