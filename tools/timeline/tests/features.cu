// Graphs, pools, batches, 3D copies, host functions and threads, each in an NVTX range of its name.
// `features managed` runs managed memory instead.

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <cmath>
#include <cstdio>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int kCount = 1 << 18;
constexpr std::size_t kBytes = kCount * sizeof(float);
constexpr auto kUp = cudaMemcpyHostToDevice;

__global__ void halve(float* data, int count) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) data[i] *= 0.5f;
}

void launch(float* data, int count, cudaStream_t stream) {
  halve<<<(count + 255) / 256, 256, 0, stream>>>(data, count);
}

void CUDART_CB count_call(void* calls) { ++*static_cast<int*>(calls); }
void CUDART_CB count_callback(cudaStream_t /*stream*/, cudaError_t /*status*/, void* calls) {
  count_call(calls);
}

void show(const char* name, const std::function<void()>& work) {
  nvtxRangePushA(name);
  work(), cudaDeviceSynchronize();
  nvtxRangePop();
}

void show_graphs(float* device, cudaStream_t s) {
  const auto frame = [&] {
    for (int i = 0; i < 20; ++i) launch(device, 1024, s);
  };
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t ready = nullptr;
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal), frame(), cudaStreamEndCapture(s, &graph);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, s), cudaStreamSynchronize(s);
  show("calls", [&] {
    for (int i = 0; i < 32; ++i) frame(), cudaStreamSynchronize(s);
  });
  show("graph", [&] {
    for (int i = 0; i < 32; ++i) cudaGraphLaunch(ready, s), cudaStreamSynchronize(s);
  });
  cudaGraphExecDestroy(ready), cudaGraphDestroy(graph);
}

#if CUDART_VERSION >= 12080
void copy_batch(float* device, float* host, cudaStream_t s) {
  std::vector<void*> targets, sources;
  for (std::ptrdiff_t i = 0; i < 100; ++i)
    targets.push_back(device + 64 * i), sources.push_back(host + 128 * i);
  std::vector<std::size_t> sizes(targets.size(), 32 * sizeof(float));
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  std::size_t first = 0;
#if CUDART_VERSION >= 13000
  cudaMemcpyBatchAsync(targets.data(), sources.data(), sizes.data(), sizes.size(), &attributes, &first, 1, s);
#else
  cudaMemcpyBatchAsync(targets.data(), sources.data(), sizes.data(), sizes.size(), &attributes, &first, 1,
                       nullptr, s);
#endif
}
#endif

void copy_box(float* device, float* host, cudaStream_t s) {
  cudaMemcpy3DParms box{};
  box.srcPtr = make_cudaPitchedPtr(host, 16, 16, 256);
  box.dstPtr = make_cudaPitchedPtr(device, 8, 8, 256);
  box.extent = make_cudaExtent(8, 256, 256);
  box.kind = kUp;
  cudaMemcpy3DAsync(&box, s);
}

void show_managed(cudaStream_t s) {
  constexpr int kLarge = 8 * kCount;
  float* data = nullptr;
  cudaMallocManaged(&data, kLarge * sizeof(float));
  const auto prefetch_to = [&](bool host) {
#if CUDART_VERSION >= 13000
    cudaMemPrefetchAsync(data, kLarge * sizeof(float),
                         {host ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, 0}, 0, s);
#else
    cudaMemPrefetchAsync(data, kLarge * sizeof(float), host ? cudaCpuDeviceId : 0, s);
#endif
  };
  for (const bool prefetch : {false, true}) {
    for (int i = 0; i < kLarge; ++i) data[i] = 1;
    show(prefetch ? "prefetched" : "faulting", [&] {
      if (prefetch) prefetch_to(false);
      launch(data, kLarge, s);
    });
    show(prefetch ? "host prefetched" : "host faulting", [&] {
      launch(data, 1, s);
      if (prefetch) prefetch_to(true);
      cudaStreamSynchronize(s);
      for (int i = 0; i < kLarge; i += 4) data[i] = std::sin(data[i]);
    });
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess) return 77;
  float *host = nullptr, *device = nullptr;
  cudaMallocHost(&host, kBytes), cudaMalloc(&device, kBytes);
  for (int i = 0; i < kCount; ++i) host[i] = 1;
  cudaStream_t s = nullptr;
  cudaStreamCreate(&s);
  cudaMemcpy(device, host, kBytes, kUp), launch(device, kCount, s), cudaDeviceSynchronize();

  int calls = 0;
  if (argc > 1 && std::string(argv[1]) == "managed") {
    show_managed(s);
  } else {
    show_graphs(device, s);
    show("pool", [&] {
      float* scratch = nullptr;
      cudaMallocAsync(&scratch, kBytes, s), cudaMemcpyAsync(scratch, host, kBytes, kUp, s),
          cudaFreeAsync(scratch, s);
    });
#if CUDART_VERSION >= 12080
    show("batch", [&] { copy_batch(device, host, s); });
#endif
    show("box", [&] { copy_box(device, host, s); });
    show("host functions", [&] {
      launch(device, kCount, s);
      cudaLaunchHostFunc(s, count_call, &calls), cudaStreamAddCallback(s, count_callback, &calls, 0);
    });
    show("threads", [&] {
      const auto half = [&](int first) {
        cudaMemcpyAsync(device + first, host + first, kBytes / 2, kUp, cudaStreamPerThread);
        cudaStreamSynchronize(cudaStreamPerThread);
      };
      const std::jthread one(half, 0), other(half, kCount / 2);
    });
  }
  const cudaError_t error = cudaGetLastError();
  std::printf("%s, %d host functions ran\n", cudaGetErrorString(error), calls);
  return error == cudaSuccess ? 0 : 1;
}
