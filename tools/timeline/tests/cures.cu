// Faults that pipelines.cu lacks, each in an NVTX range "NAME" and then, mended as its finding says, in
// "NAME, mended". `cures N` takes frames of N floats.

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <cstdio>
#include <functional>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int kFrames = 32;
constexpr int kTogether = 8;
constexpr auto kUp = cudaMemcpyHostToDevice;
constexpr auto kDown = cudaMemcpyDeviceToHost;

__global__ void gather(const float* in, float* out, int count, int stride) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < count) out[i] = in[static_cast<std::size_t>(i) * stride] * 0.5f;
}

void launch(const float* in, float* out, int count, cudaStream_t stream, int stride = 1) {
  gather<<<(count + 255) / 256, 256, 0, stream>>>(in, out, count, stride);
}

void repeat(int times, const std::function<void(int)>& step) {
  for (int i = 0; i < times; ++i) step(i);
}

void show(const std::string& name, const std::function<void()>& work) {
  work(), cudaDeviceSynchronize();
  nvtxRangePushA(name.c_str());
  work(), cudaDeviceSynchronize();
  nvtxRangePop();
}

void show(const std::string& name, const std::function<void()>& faulty, const std::function<void()>& mended) {
  show(name, faulty);
  show(name + ", mended", mended);
}

void show_scattered_pieces(float* device, const float* host_in, float* host_out) {
  constexpr std::ptrdiff_t kPieces = 200, kPiece = 16;
  show(
      "scattered pieces",
      [&] {
        repeat(kPieces, [&](int i) {
          cudaMemcpy(device + i * kPiece, host_in + i * kPiece * 2, kPiece * sizeof(float), kUp);
        });
      },
      [&] {
        for (std::ptrdiff_t i = 0; i < kPieces * kPiece; ++i) host_out[i] = host_in[i + i / kPiece * kPiece];
        cudaMemcpy(device, host_out, kPieces * kPiece * sizeof(float), kUp);
      });
}

void show_pageable_rows(float* device, const std::vector<float>& pageable) {
  constexpr std::ptrdiff_t kRows = 256, kRow = 1024;
  std::vector<float> packed(kRows * kRow);
  show(
      "pageable rows",
      [&] {
        repeat(kRows, [&](int i) {
          cudaMemcpy(device + i * kRow, &pageable[2 * kRow * i], kRow * sizeof(float), kUp);
        });
      },
      [&] {
        repeat(kRows, [&](int i) { std::copy_n(&pageable[2 * kRow * i], kRow, &packed[i * kRow]); });
        cudaMemcpy(device, packed.data(), packed.size() * sizeof(float), kUp);
      });
}

}  // namespace

int main(int argc, char** argv) {
  if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess) return 77;
  if (argc < 2) return 2;
  const int n = std::stoi(argv[1]);
  const std::size_t bytes = n * sizeof(float);
  const int all = kFrames * n;
  std::vector<float> pageable(all, 1);
  float *host_in = nullptr, *host_out = nullptr, *device = nullptr;
  cudaMallocHost(&host_in, kFrames * bytes), cudaMallocHost(&host_out, kFrames * bytes);
  cudaMalloc(&device, 2 * bytes * kFrames), cudaMemset(device, 0, 2 * bytes * kFrames);
  for (int i = 0; i < all; ++i) host_in[i] = 1;
  cudaDeviceSynchronize();
  cudaStream_t s = nullptr;
  cudaStreamCreate(&s);

  const auto frame = [&](int) {
    cudaMemcpyAsync(device, host_in, bytes, kUp, s), launch(device, device, n, s);
    cudaMemcpyAsync(host_out, device, bytes, kDown, s), cudaStreamSynchronize(s);
  };
  const auto blocking_frame = [&](int) {
    cudaMemcpy(device, host_in, bytes, kUp), launch(device, device, n, nullptr),
        cudaMemcpy(host_out, device, bytes, kDown);
  };
  const auto mapped_frames = [&] {
    repeat(kFrames, [&](int) { launch(host_in, host_out, n, s), cudaStreamSynchronize(s); });
  };
  show("frames", [&] { repeat(kFrames, frame); }, mapped_frames);
  show("blocking frames", [&] { repeat(kFrames, blocking_frame); }, mapped_frames);

  const auto lone_kernels = [&](int together) {
    repeat(kFrames / together,
           [&](int) { launch(device, device, together * n, s), cudaStreamSynchronize(s); });
  };
  show("lone kernels", [&] { lone_kernels(1); }, [&] { lone_kernels(kTogether); });

  show(
      "pageable upload", [&] { cudaMemcpy(device, pageable.data(), kFrames * bytes, kUp); },
      [&] { cudaMemcpy(device, host_in, kFrames * bytes, kUp); });

  constexpr int kStride = 4;
  show(
      "one field of four",
      [&] {
        cudaMemcpy2D(device, sizeof(float), host_in, kStride * sizeof(float), sizeof(float), all / kStride,
                     kUp);
      },
      [&] {
        cudaMemcpy(device, host_in, kFrames * bytes, kUp),
            launch(device, device + all, all / kStride, nullptr, kStride);
      });

  show_scattered_pieces(device, host_in, host_out);
  show_pageable_rows(device, pageable);

  constexpr int kRounds = 4;
  const auto round = [&](float* room) { cudaMemcpy(room, host_in, kFrames * bytes, kUp); };
  show(
      "new memory for each round",
      [&] {
        repeat(kRounds, [&](int) {
          float* room = nullptr;
          cudaMalloc(&room, kFrames * bytes), round(room), cudaFree(room);
        });
      },
      [&] { repeat(kRounds, [&](int) { round(device); }); });

  // No advice would help these.
  show("only copies", [&] {
    cudaMemcpy(device, host_in, kFrames * bytes, kUp), cudaMemcpy(host_out, device, kFrames * bytes, kDown);
  });
  show("a column of a wide matrix",
       [&] { cudaMemcpy2D(device, sizeof(float), host_in, kFrames * bytes / 128, sizeof(float), 128, kUp); });
  show("long pause", [&] {
    cudaMemcpy(device, pageable.data(), 64 << 10, kUp);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  });

  const cudaError_t error = cudaGetLastError();
  std::puts(cudaGetErrorString(error));
  return error == cudaSuccess ? 0 : 1;
}
