// The pitched image of minimal.cu, timed, and a copy of just a part of it.
// A pitch is the distance from one row to the next, and it is always in bytes.
//
//   nvcc -std=c++20 -O2 pitched_image.cu -o pitched_image && ./pitched_image

#include <algorithm>
#include <cmath>

#include "../common/arrays.h"
#include "../common/lesson.h"

struct Image {
  float* pixels = nullptr;
  size_t pitch = 0;
};

struct Rectangle {
  size_t x, y, width, height;
};

// Host and GPU can both call it. It steps down the rows in bytes, and only then along the row in floats.
__host__ __device__ float* pixel_at(Image image, size_t x, size_t y) {
  return reinterpret_cast<float*>(reinterpret_cast<char*>(image.pixels) + y * image.pitch) + x;
}

// Neighbouring threads take neighbouring pixels of one row; the grid's y steps through the rows.
__global__ void cosine_in_place(Image image, Rectangle area) {
  const size_t x = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (x >= area.width) return;
  for (size_t y = blockIdx.y; y < area.height; y += gridDim.y) {
    float* const pixel = pixel_at(image, area.x + x, area.y + y);
    *pixel = cosf(*pixel);
  }
}

// A part of an image starts at its own corner and has its own width, but keeps the whole image's pitch.
void copy_area(Image to, Image from, Rectangle area, cudaMemcpyKind direction) {
  CUDA_CHECK(cudaMemcpy2D(pixel_at(to, area.x, area.y), to.pitch, pixel_at(from, area.x, area.y), from.pitch,
                          area.width * sizeof(float), area.height, direction));
}

void process(Image host_in, Image host_out, Image device, Rectangle area) {
  copy_area(device, host_in, area, cudaMemcpyHostToDevice);
  const dim3 grid(blocks_for(area.width), std::min<size_t>(area.height, 65535));
  cosine_in_place<<<grid, block_size>>>(device, area);
  CUDA_CHECK(cudaGetLastError());
  copy_area(host_out, device, area, cudaMemcpyDeviceToHost);
}

// Cosines inside the area, and outside it the poison, untouched.
bool is_right(const PinnedArray<float>& in, const PinnedArray<float>& out, size_t width, Rectangle area) {
  Check check;
  for (size_t i = 0; i < in.size(); ++i) {
    const size_t x = i % width, y = i / width;
    if (x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height) {
      check.close(i, out.data()[i], std::cos(double{in.data()[i]}), cosf_tolerance);
    } else {
      check.is_nan(i, out.data()[i]);
    }
  }
  return check.passed();
}

int main(int argc, char** argv) {
  const Spec spec{.about = "A pitched image of about N pixels, and a copy of part of it.",
                  .simulated_n = 4 * Mi,
                  .device_bytes = 5};
  const size_t n = start_lesson(argc, argv, spec).n;
  const size_t width = static_cast<size_t>(std::sqrt(n)) / 2 * 2 + 1;  // odd, so that it needs padding
  const size_t height = divide_up(n, width);
  const PinnedArray<float> in(width * height), out(width * height);
  fill_inputs(in.data(), in.size());
  const Image host_in{in.data(), width * sizeof(float)};
  const Image host_out{out.data(), width * sizeof(float)};

  // CUDA chooses the pitch, so that every row starts at a round address, where a warp reads best.
  Image device;
  CUDA_CHECK(cudaMallocPitch(&device.pixels, &device.pitch, width * sizeof(float), height));
  std::printf("%zu x %zu pixels. The pitch is %zu bytes on the host and %zu on the device.\n", width, height,
              host_in.pitch, device.pitch);

  Table table;
  Trial trial{.bytes = 2 * in.bytes(),
              .poisoned = {out, {device.pixels, device.pitch / sizeof(float) * height}}};
  const Rectangle whole{0, 0, width, height};
  while (table.measuring("the whole image", trial)) process(host_in, host_out, device, whole);
  table.add_row(is_right(in, out, width, whole));

  const Rectangle middle{width / 4, height / 4, divide_up(width, 2), divide_up(height, 2)};
  trial.bytes = 2 * middle.width * middle.height * sizeof(float);
  while (table.measuring("the middle quarter", trial)) process(host_in, host_out, device, middle);
  table.add_row(is_right(in, out, width, middle));

  CUDA_CHECK(cudaFree(device.pixels));
  return finish_lesson(table.passed());
}
