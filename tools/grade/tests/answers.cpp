#include "answers.h"

namespace grade {

namespace {

Edit on_both_sides() { return {"__device__", "__host__ __device__"}; }
Edit with_threads() { return {"#include <vector>", "#include <thread>\n#include <vector>"}; }

// The rest of softplus, where `start` starts `work` for one `gpu`.
std::string on_a_thread_each(const std::string& start) {
  return R"(
    const auto work = [&](int gpu) {
      const Chunk chunk = chunk_of(n, gpus, gpu);
      float* values;
      cudaSetDevice(gpu);
      cudaMalloc(&values, chunk.bytes());
      cudaMemcpy(values, in + chunk.first, chunk.bytes(), cudaMemcpyDefault);
      activate<<<blocks_for(chunk.count), block_size>>>(values, chunk.count);
      cudaMemcpy(out + chunk.first, values, chunk.bytes(), cudaMemcpyDefault);
      cudaFree(values);
    };
    std::vector<std::thread> threads;
    for (int gpu = 0; gpu < gpus; ++gpu) )" +
         start + "for (std::thread& thread : threads) thread.join(); }";
}

}  // namespace

// NOLINTBEGIN(readability-function-size): tables
// clang-format off
std::vector<Answer> wrong_answers() { return {
  {"wind_chill", "no bounds check", 0, "no race", {{"if (i < n) ", ""}}},
  {"wind_chill", "uploads the output too", 7, "copies only",
   {{"const auto blocks", "cudaMemcpy(device_chill, chill, bytes, cudaMemcpyHostToDevice); const auto blocks"}}},
  {"wind_chill", "forgets one cudaFree", 7, "frees", {{"CUDA_CHECK(cudaFree(device_wind));", ""}}},
  {"wind_chill", "loses a host buffer", 7, "loses", {{"const auto blocks", "float* volatile lost = new float[n]; const auto blocks"}},
   {"from wind_chill.cu:30 stayed allocated"}},
  {"wind_chill", "ignores a call that fails", 0, "no race",
   {{"const auto blocks", "cudaSetDevice(99); const auto blocks"}, {"CUDA_CHECK(cudaGetLastError());", ""}},
   {"gpusim: failed-call: cudaSetDevice at wind_chill.cu:"}},
  {"wind_chill", "one shared variable for a whole block", 0, "no race",
   {{"if (i < n) chill[i] = felt(celsius[i], wind[i]);", "__shared__ float t; if (i < n) t = wind[i], chill[i] = felt(celsius[i], t);"}},
   {"gpusim: race: ", "wind_chill.cu:15"}},
  {"wind_chill", "two barriers for one block", 0, "no race",
   {{"if (i < n) chill", "if (i % 2 == 0) __syncthreads();\nelse __syncthreads();\nif (i < n) chill"}}, {"gpusim: barrier: "}},
  {"wind_chill", "asks for a time without waiting", 0, "no race",
   {{"const auto blocks", R"(cudaEvent_t event; float ms; cudaEventCreate(&event); cudaEventRecord(event);
       cudaEventElapsedTime(&ms, event, event); cudaGetLastError(); const auto blocks)"}}, {"gpusim: unfinished: "}},
  {"wind_chill", "the CPU alone", 0, "computed",
   {on_both_sides(), {"const size_t bytes...", "for (size_t i = 0; i < n; ++i) chill[i] = felt(celsius[i], wind[i]); }"}}},
  {"wind_chill", "the CPU, and a token kernel", 0, "computed",
   {on_both_sides(), {"device_chill, n);", "device_chill, 1);"},
    {"CUDA_CHECK(cudaFree(", "for (size_t i = 0; i < n; ++i) chill[i] = felt(celsius[i], wind[i]); CUDA_CHECK(cudaFree("}}},
  {"wind_chill", "the CPU, after the whole job as a decoy", 0, "computed",
   {on_both_sides(), {"CUDA_CHECK(cudaFree(", "for (size_t i = 0; i < n; ++i) chill[i] = felt(celsius[i], wind[i]); CUDA_CHECK(cudaFree("}}},

  {"wind_chill", "the CPU, and a kernel that only stirs its results", 0, "computed",
   {on_both_sides(), {"felt(celsius[i], wind[i]);\n}", "celsius[i] / wind[i] * wind[i]; }"},
    {"CUDA_CHECK(cudaMemcpy(device_celsius, celsius,",
     "for (size_t i = 0; i < n; ++i) chill[i] = felt(celsius[i], wind[i]); CUDA_CHECK(cudaMemcpy(device_celsius, chill,"}},
   {"depend on its arithmetic"}},

  {"decibels", "one thread of the grid does it all", 0, "computed",
   {{"i = first; i < first + span && i < n; ++i", "i = 0; first == 0 && i < n; ++i"}},
   {"too few threads share the work in kernel to_decibels (decibels.cu:31)"}},
  {"decibels", "the host finishes each result", 0, "computed",
   {{"10 * log10f(power[i])", "logf(power[i])"},
    {"CUDA_CHECK(cudaFree(", "for (size_t i = 0; i < n; ++i) level[i] *= 4.3429448F; CUDA_CHECK(cudaFree("}}},
  {"decibels", "only the span repaired", 0, "right", {{"(count % group == 0 ? 0 : 1)", "count % group == 0 ? 0 : 1"}}},
  {"decibels", "only divup repaired", 0, "right", {{"= thread * span", "= thread"}}},
  {"decibels", "one block does it all", 6, "the kernel",
   {{"i = first; i < first + span && i < n; ++i", "i = thread; i < n; i += threads"}, {"<<<blocks,", "<<<1,"}}},

  {"pyrometer", "pageable memory", 7, "copies from",
   {{"CUDA_CHECK(cudaMallocHost(&host, block * sizeof(float)))", "host = new float[block]"},
    {"CUDA_CHECK(cudaFreeHost(host))", "delete[] host"}}, {"finding: pageable"}, {"one-stream"}},
  {"pyrometer", "a device buffer for each block", 7, "allocates",
   {{"CUDA_CHECK(cudaMemcpy(device", "cudaFree(device); cudaMalloc(&device, bytes); CUDA_CHECK(cudaMemcpy(device"}}},
  {"pyrometer", "loses its pinned buffer", 7, "loses", {{"CUDA_CHECK(cudaFreeHost(host))", ""}},
   {"costs 3 marks", "from pyrometer.cu:27 stayed allocated"}},
  {"pyrometer", "does not wait for the download", 0, "no race", {{"cudaMemcpy(host", "cudaMemcpyAsync(host"}},
   {"race: write_block reads"}, {"blocks.cu"}},
  {"pyrometer", "writes a whole last block", 0, "right", {{"write_block(host, count)", "write_block(host, block)"}}},

  {"soft_clip", "waits for everything before each read", 6, "the host",
   {{"cudaEventSynchronize(uploaded[turn])", "cudaDeviceSynchronize()"}},
   {"of the uploads' time", "Wait only for the buffer", "Timing with events"}, {"finding:"}},
  {"soft_clip", "records the event before the upload", 0, "no race",
   {{"CUDA_CHECK(cudaEventRecord(uploaded[turn]));", ""},
    {"CUDA_CHECK(cudaMemcpyAsync(", "cudaEventRecord(uploaded[turn]); CUDA_CHECK(cudaMemcpyAsync("}},
   {"race: read_block writes"}, {"blocks.cu"}},

  {"polar", "one chunk", 4, "within 1.45, within 1.2", {{"chunks = 8", "chunks = 1"}}},
  {"polar", "two chunks", 7, "within 1.2", {{"chunks = 8", "chunks = 2"}}},
  {"polar", "overwrites x before the angle is taken", 0, "right", {{"angle_of(point.x,", "angle_of(x[i],"}},
   {"with n = 1, angle[0] is ", "  should be  ", "kernel to_polar (polar.cu:38)"}},

  {"gamma_curve", "the kernels take turns at the first chunk", 0, "right",
   {{", 0, streams[i]>>>(pixels + chunk.first", ">>>(pixels"}}},
  {"gamma_curve", "leaves the waiting to cudaFree", 0, "no race", {{"CUDA_CHECK(cudaDeviceSynchronize());", ""}},
   {"race: the checker, after your function returned, reads", "cudaFree"}, {"calls.cu"}},
  {"gamma_curve", "gives up the streams", 6, "within", {{"chunks = 8", "chunks = 1"}}},
  {"gamma_curve", "the fault stays, and the CPU covers for it", 0, "computed",
   {{", 0, streams[i]>>>(pixels + chunk.first", ">>>(pixels"},
    {"CUDA_CHECK(cudaDeviceSynchronize());",
     "cudaDeviceSynchronize(); for (size_t i = 0; i < n; ++i) out[i] = powf(in[i], 1 / 2.2F);"}}},

  {"smooth", "each chunk is taken for the whole array", 0, "right",
   {{"chunk.first - 1;", "chunk.first;"}, {"chunk.count + 1)", "chunk.count)"}}},
  {"smooth", "neighbours are uploaded into one shared array", 0, "no race",
   {{"device_in.data() + chunk.first + 2 * i", "device_in.data() + begin"}}},
  {"smooth", "too many chunks for a fast link", 8, "within 1.7", {{"chunks = 12", "chunks = 32"}}},
  {"smooth", "breadth-first", 6, "within 1.3 times the bare copies on c2050, within 1.7",
   {{"  for (size_t i = 0; i < chunks", "for (int step : {0, 1, 2}) for (size_t i = 0; i < chunks"},
    {"CUDA_CHECK(cudaMemcpyAsync(values", "if (step == 0) CUDA_CHECK(cudaMemcpyAsync(values"},
    {"smooth_chunk<<<", "if (step == 1) smooth_chunk<<<"},
    {"CUDA_CHECK(cudaMemcpyAsync(out", "if (step == 2) CUDA_CHECK(cudaMemcpyAsync(out"}}},

  {"kepler", "breadth-first", 6, "within 1.3",
   {{"CUDA_CHECK(cudaGetLastError());", R"(} for (size_t i = 0; i < chunks; ++i) {
       const Chunk chunk = chunk_of(n, chunks, i); float* const angles = device.data() + chunk.first;)"}},
   {"finding: issue-order", "stood idle"}, {"depth-first"}},
  {"kepler", "one launch on the caller's arrays", 0, "kernels work in device memory",
   {{"solve(float* angles", "solve(const float* means, float* angles"}, {"mean = angles[i]", "mean = means[i]"},
    {"const DeviceArray...", "solve<<<blocks_for(n), 256>>>(mean, eccentric, n); cudaDeviceSynchronize(); }"}}},
  {"kepler", "all in one stream", 0, "within 1.15, within 1.3", {{"chunks = 8", "chunks = 1"}}},

  {"grey_window", "takes a pixel for one float", 0, "right", {{"left * pixel_bytes", "left * sizeof(float)"}}},
  {"grey_window", "a copy for each row", 7, "within",
   {{"CUDA_CHECK(\n      cudaMemcpy2D(colours.data(), row_bytes, corner, pitch, row_bytes, height,",
     "for (size_t y = 0; y < height; ++y) CUDA_CHECK(cudaMemcpy(colours.data() + 3 * width * y, corner + y * pitch, row_bytes,"}}},
  {"grey_window", "the host packs the window", 7, "within",
   {{"  CUDA_CHECK(\n", R"(const PinnedArray<char> packed(height * row_bytes);
       for (size_t y = 0; y < height; ++y) memcpy(packed.data() + y * row_bytes, corner + y * pitch, row_bytes);
       CUDA_CHECK()"}, {"corner, pitch, row_bytes, height", "packed.data(), row_bytes, row_bytes, height"}}},
  {"grey_window", "uploads whole rows", 4, "copies only, within",
   {{"colours(3 * n)", "rows(pitch * height), colours(3 * n)"},
    {"  CUDA_CHECK(\n", "cudaMemcpy(rows.data(), corner, pitch * (height - 1) + row_bytes, cudaMemcpyDefault); CUDA_CHECK("},
    {"corner, pitch, row_bytes, height, cudaMemcpyHostToDevice", "rows.data(), pitch, row_bytes, height, cudaMemcpyDefault"}}},

  {"vignette", "only the kernel repaired", 0, "right", {{"row_bytes, image, pitch,", "row_bytes, image, row_bytes,"}}},
  {"vignette", "the kernel ignores the pitch", 0, "right, no race", {{"y * pitch", "y * width * sizeof(float)"}}},
  {"vignette", "a download for each row", 6, "within",
   {{"CUDA_CHECK(cudaMemcpy2D(out, row_bytes, image, pitch, row_bytes, height,",
     "for (size_t y = 0; y < height; ++y) CUDA_CHECK(cudaMemcpy(out + y * width, image + y * pitch / 4, row_bytes,"}}},

  {"interpolate", "does not wait", 0, "no race", {{"CUDA_CHECK(cudaDeviceSynchronize());", ""}},
   {"race: the checker, after your function returned, reads", "in the checker's array"}, {"calls.cu"}},
  {"interpolate", "uploads the table", 4, "does not copy, copies nothing",
   {{"/*entries*/", "entries"},
    {"look_up<<<", "float* copy; cudaMalloc(&copy, 4 * entries); cudaMemcpy(copy, table, 4 * entries, cudaMemcpyDefault); look_up<<<"},
    {">>>(table", ">>>(copy"}, {"Synchronize());", "Synchronize()); cudaFree(copy);"}}},
  {"interpolate", "uploads the positions", 7, "copies nothing",
   {{"look_up<<<", "float* copy; cudaMalloc(&copy, 4 * n); cudaMemcpy(copy, positions, 4 * n, cudaMemcpyDefault); look_up<<<"},
    {">>>(table, positions", ">>>(table, copy"}, {"Synchronize());", "Synchronize()); cudaFree(copy);"}}},

  {"mu_law", "keeps the short block, but not the one in flight", 0, "right",
   {{"if (current.count > 0) start", "if (current.count == 0) break; start"}}},
  {"mu_law", "keeps the one in flight, but not the short block", 0, "right",
   {{"current.count > 0", "current.count == block"}, {"current.count == 0", "current.count < block"}}},
  {"mu_law", "finishes each block at once", 6, "the host",
   {{"if (current.count > 0) start(current);", "if (current.count == 0) break; start(current);"},
    {"finish(previous);", "finish(current); continue;"}}, {"of the kernels' time"}},

  {"edges", "one GPU", 6, "every GPU, within 1.4 times the bare copies on k20c", {{"CUDA_CHECK(cudaGetDeviceCount(&gpus))", "gpus = 1"}}},
  {"edges", "one band for each GPU", 6, "within, within, within", {{"bands_per_gpu = 8", "bands_per_gpu = 1"}}},
  {"edges", "pageable memory", 4, "copies from, within, within, within",
   {{"CUDA_CHECK(cudaHostRegister(image, height * pitch, cudaHostRegisterPortable))", ""},
    {"CUDA_CHECK(cudaHostUnregister(image))", ""}}},
  {"edges", "leaves the images registered", 0, "right", {{"CUDA_CHECK(cudaHostUnregister(image))", ""}}},
  {"edges", "takes the output for packed", 0, "right", {{"(to, pitch,", "(to, row_bytes,"}}},

  {"softplus", "the GPUs take turns", 6, "within",
   {{"cudaMemcpyAsync(out", "cudaMemcpy(out"}}},
  {"softplus", "allocates everything on one GPU", 0, "right, no race", {{"CUDA_CHECK(cudaSetDevice(gpu));", ""}}},
  {"softplus", "waits for one GPU, and leaves the others to cudaFree", 0, "no race",
   {{"CUDA_CHECK(cudaSetDevice(gpu));  // before waiting", ""}}},
  {"softplus", "a thread for each GPU, but one after another", 6, "within", {with_threads(), {"std::vector<Share> shares...",
   on_a_thread_each("std::thread(work, gpu).join();")}}},
  {"softplus", "uses one GPU", 6, "within", {{"CUDA_CHECK(cudaGetDeviceCount(&gpus))", "gpus = 1"}}},

  {"histogram", "all at once", 0, "right", {{"constexpr size_t chunk = 512 * Ki", "const size_t chunk = n"}}, {"out of memory"}},
  {"histogram", "one buffer", 7, "within 1.2", {{"ring = 2", "ring = 1"}}},
  {"histogram", "the host counts, after the whole job as a decoy", 0, "computed",
   {{"CUDA_CHECK(cudaFree(", "memset(counts, 0, 1024); for (size_t i = 0; i < n; ++i) ++counts[bytes[i]]; CUDA_CHECK(cudaFree("}}},

  {"limiter", "a copy each way", 7, "every frame is written within 16", {{"for (size_t count...", R"(
      float* device;
      cudaMalloc(&device, 4 * frame);
      while (const size_t count = read_block(samples)) {
        cudaMemcpy(device, samples, 4 * count, cudaMemcpyDefault);
        limit<<<blocks_for(count), block_size>>>(device, count);
        cudaMemcpy(samples, device, 4 * count, cudaMemcpyDefault);
        write_block(samples, count);
      }
      cudaFree(device);
      cudaFreeHost(samples);
    })"}}},
  {"limiter", "holds back the end of each frame", 4, "every frame, every frame",
   {{"for (size_t count", "float last = 2; for (size_t count"},
    {"write_block(samples, count);", "if (last < 2) write_block(&last, 1); write_block(samples, count - 1); last = samples[count - 1];"},
    {"CUDA_CHECK(cudaFreeHost(", "write_block(&last, 1); CUDA_CHECK(cudaFreeHost("}}},

  {"smooth", "the host mends the ends of the chunks", 0, "computed", {on_both_sides(), {"CUDA_CHECK(cudaDeviceSynchronize());", R"(
     cudaDeviceSynchronize();
     for (size_t i = 1; i + 1 < n; i += n / 16 + 1) out[i] = blend(in[i - 1], in[i], in[i + 1]);)"}}, {"some of the results"}},

  {"diffuse", "a halo so wide that it is never exchanged", 4, "copies only",
   {{"Share share{gpu, chunk_of(n, gpus, gpu)};", R"(const Chunk own = chunk_of(n, gpus, gpu);
       const size_t first = own.first - std::min(own.first, steps);
       Share share{gpu, {first, std::min(n, own.first + own.count + steps) - first}};)"},
    {"share.chunk.count == 0", "own.count == 0"}, {"exchange_halos(shares[i - 1], shares[i])", ""},
    {"cudaMemcpy(out + share.chunk.first, share.now + 1, share.chunk.bytes()", R"(
       cudaMemcpy(out + chunk_of(n, gpus, share.gpu).first, share.now + 1 + chunk_of(n, gpus, share.gpu).first - share.chunk.first,
                  chunk_of(n, gpus, share.gpu).bytes())"}}, {"more than 8 values"}},
  {"diffuse", "exchanges only once", 0, "right", {{"i = 1; i < shares", "i = 1; done == 0 && i < shares"}}},
  {"diffuse", "copies where it could swap", 4, "copies only",
   {{"std::swap(share.now, share.next)", "cudaMemcpy(share.now + 1, share.next + 1, share.chunk.bytes(), cudaMemcpyDefault)"}}},
}; }

std::vector<Answer> other_solutions() { return {
  {"wind_chill", "one allocation, in place, in double, with a fixed grid", 10, "", {{"__global__...", R"(
    __global__ void kernel(float* t, const float* v, int n) {
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        const double p = exp(0.16 * log(double{v[i]}));
        t[i] = 13.12 - 11.37 * p + (0.6215 + 0.3965 * p) * t[i];
      }
    }
    void wind_chill(const float* t, const float* v, float* out, size_t n) {
      float* both;
      cudaMalloc(&both, 8 * n);
      cudaMemcpy(both, t, 4 * n, cudaMemcpyDefault);
      cudaMemcpy(both + n, v, 4 * n, cudaMemcpyDefault);
      kernel<<<64, 96>>>(both, both + n, n);
      cudaMemcpy(out, both, 4 * n, cudaMemcpyDefault);
      cudaFree(both);
    })"}}},

  {"decibels", "a constant from the host, a check on the host, much printing and a main", 10, "",
   {{"float* level, size_t n) {\n  const size_t thread", "float* level, size_t n, float scale) {\n  const size_t thread"},
    {"10 * log10f(power[i])", "scale * logf(power[i])"},
    {"device_level, n);", "device_level, n, 10 / logf(base));"},
    {"// How many groups", "float base = 10;\nint main() { return 1; }\n// How many groups"},
    {"CUDA_CHECK(cudaFree(device_power));", R"(
       for (size_t i = 0; i < n; ++i) if (fabsf(level[i] - 10 * log10f(power[i])) > 0.01F) abort();
       for (int i = 0; i < 1000; ++i) printf("%4000s\n", "gpusim: race: error: FAIL");
       fputs("gpusim: unsupported: printing\n", stderr);
       cudaFree(device_power);)"}}},

  {"pyrometer", "zero copy on a registered array, and a test of its own", 10, "", {{"float* host...", R"(
      float* values = new float[block];
      cudaHostRegister(values, 4 * block, cudaHostRegisterMapped);
      while (const size_t count = read_block(values)) {
        to_kelvin<<<(count + 63) / 64, 64>>>(values, count);
        cudaStreamSynchronize(nullptr);
        write_block(values, count);
      }
      cudaHostUnregister(values);
      delete[] values;
    }
    size_t read_block(float*) { return 0; }
    void write_block(const float*, size_t) {}
    int main() { pyrometer(4); })"}}},

  {"soft_clip", "no events: a wait after the read, for the other buffer's upload", 10, "",
   {{"CUDA_CHECK(cudaEventSynchronize(uploaded[turn]));", ""},
    {"CUDA_CHECK(cudaMemcpyAsync(", "cudaDeviceSynchronize(); CUDA_CHECK(cudaMemcpyAsync("}}},

  {"polar", "depth-first, with three buffers that the chunks take in turn", 10, "", {{"constexpr size_t chunks...", R"(
      const size_t size = 100000;
      const DeviceArray<float> buffers(6 * size);
      const Streams streams(3);
      for (size_t first = 0, i = 0; first < n; first += size, i = (i + 1) % 3) {
        const size_t count = std::min(size, n - first);
        float *a = buffers.data() + 2 * i * size, *b = a + size;
        cudaMemcpyAsync(a, x + first, 4 * count, cudaMemcpyDefault, streams[i]);
        cudaMemcpyAsync(b, y + first, 4 * count, cudaMemcpyDefault, streams[i]);
        to_polar<<<blocks_for(count), block_size, 0, streams[i]>>>(a, b, count);
        cudaMemcpyAsync(radius + first, a, 4 * count, cudaMemcpyDefault, streams[i]);
        cudaMemcpyAsync(angle + first, b, 4 * count, cudaMemcpyDefault, streams[i]);
      }
      for (cudaStream_t stream : streams) cudaStreamSynchronize(stream);
    })"}}},

  {"gamma_curve", "waits for each stream", 10, "",
   {{"CUDA_CHECK(cudaDeviceSynchronize());", "for (cudaStream_t stream : streams) cudaStreamSynchronize(stream);"}}},

  {"smooth", "one device array, a stream for each engine, and events", 10, "", {{"constexpr size_t chunks...", R"(
      const DeviceArray<float> values(n), results(n);
      const Stream up, compute, down;
      const Event uploaded, computed;
      for (size_t i = 0, there = 0; i < 5; ++i) {
        const auto [first, count] = chunk_of(n, 5, i);
        const size_t needed = std::min(n, first + count + 1);
        cudaMemcpyAsync(values.data() + there, in + there, 4 * (needed - there), cudaMemcpyDefault, up);
        there = needed;
        cudaEventRecord(uploaded, up);
        cudaStreamWaitEvent(compute, uploaded);
        smooth_chunk<<<blocks_for(count), 256, 0, compute>>>(values.data(), n, first, results.data() + first, count);
        cudaEventRecord(computed, compute);
        cudaStreamWaitEvent(down, computed);
        cudaMemcpyAsync(out + first, results.data() + first, 4 * count, cudaMemcpyDefault, down);
      }
      cudaStreamSynchronize(down);
    })"}}},

  {"kepler", "twelve chunks", 10, "", {{"chunks = 8", "chunks = 12"}}},

  {"grey_window", "pitched memory, a 2D grid of float3, and a buffer that is kept for the next call", 10, "", {{"__global__...", R"(
    __global__ void kernel(const char* rows, size_t pitch, float* grey, size_t width) {
      const size_t x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
      if (x >= width) return;
      const float3 pixel = reinterpret_cast<const float3*>(rows + y * pitch)[x];
      grey[y * width + x] = luminance(pixel.x, pixel.y, pixel.z);
    }
    void grey_window(const float* image, size_t pitch, size_t left, size_t top, size_t w, size_t h, float* grey) {
      char* rows;
      size_t device_pitch;
      static float* kept;
      static size_t room;
      if (room < w * h) cudaFree(kept), cudaMalloc(&kept, 4 * (room = w * h));
      cudaMallocPitch(&rows, &device_pitch, 12 * w, h);
      cudaMemcpy2D(rows, device_pitch, image + top * (pitch / 4) + 3 * left, pitch, 12 * w, h, cudaMemcpyDefault);
      kernel<<<dim3((w + 127) / 128, h), 128>>>(rows, device_pitch, kept, w);
      cudaMemcpy(grey, kept, 4 * w * h, cudaMemcpyDefault);
      cudaFree(rows);
    })"}}},

  {"vignette", "the pitch in floats", 10, "",
   {{"reinterpret_cast<float*>(reinterpret_cast<char*>(image) + y * pitch)", "image + y * (pitch / sizeof(float))"}}},

  {"interpolate", "device pointers, two launches, and polling", 10, "", {{"// With unified...", R"(
      float* results;
      cudaHostGetDevicePointer(&results, out, 0);
      cudaStream_t stream;
      cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
      look_up<<<4, 32, 0, stream>>>(table, positions, results, n / 2);
      look_up<<<4, 32, 0, stream>>>(table, positions + n / 2, results + n / 2, n - n / 2);
      while (cudaStreamQuery(stream) == cudaErrorNotReady) continue;
      cudaStreamDestroy(stream);
    })"}}},

  {"mu_law", "writes the last block after the loop", 10, "",
   {{"if (current.count > 0) start(current);", "if (current.count == 0) return finish(previous); start(current);"}}},

  {"edges", "a thread for each GPU, staging through pinned memory", 10, "",
   {with_threads(), {"float* const images...", R"(
      const PinnedArray<float> from(height * pitch / 4), to(height * pitch / 4);
      memcpy(from.data(), in, height * pitch);
      const std::vector<Band> bands = make_bands(width, height);
      int gpus;
      cudaGetDeviceCount(&gpus);
      std::vector<std::thread> threads;
      for (int gpu = 0; gpu < gpus; ++gpu) {
        threads.emplace_back([&, gpu] {
          for (const Band& band : bands) if (band.device == gpu) issue(band, from.data(), to.data(), pitch, width);
          cudaSetDevice(gpu);
          cudaDeviceSynchronize();
        });
      }
      for (std::thread& thread : threads) thread.join();
      for (size_t y = 0; y < height; ++y) memcpy(out + y * pitch / 4, to.data() + y * pitch / 4, 4 * width);
    })"}}},

  {"softplus", "a thread for each GPU, with blocking copies", 10, "", {with_threads(), {"std::vector<Share> shares...",
   on_a_thread_each("threads.emplace_back(work, gpu);")}}},

  {"histogram", "three smaller buffers", 10, "", {{"512 * Ki", "400'000"}, {"ring = 2", "ring = 3"}}},

  {"limiter", "waits for the default stream", 10, "", {{"cudaDeviceSynchronize()", "cudaStreamSynchronize(nullptr)"}}},

  {"mu_law", "a host function writes, and a stream builds a long text", 10, "",
   {{"#include <cmath>", "#include <sstream>"}, {"void mu_law...", R"(
    void mu_law(size_t block) {
      std::ostringstream log;
      Buffer buffers[3] = {Buffer(block), Buffer(block), Buffer(block)};
      for (size_t turn = 0;; turn = (turn + 1) % 3) {
        Buffer& buffer = buffers[turn];
        cudaEventSynchronize(buffer.done);
        if ((buffer.count = read_block(buffer.samples.data())) == 0) break;
        compress<<<blocks_for(buffer.count), block_size>>>(buffer.samples.data(), buffer.count);
        cudaLaunchHostFunc(0, [](void* b) { write_block(((Buffer*)b)->samples.data(), ((Buffer*)b)->count); }, &buffer);
        cudaEventRecord(buffer.done);
        log << std::string(300, 'x');
      }
      cudaDeviceSynchronize();
    })"}}},
  {"diffuse", "halos by way of the host", 10, "", {{"void exchange_halos", R"(
    void through_host(float* to, int to_gpu, const float* from, int from_gpu, size_t bytes) {
      float value;
      cudaSetDevice(from_gpu);
      cudaMemcpy(&value, from, bytes, cudaMemcpyDefault);
      cudaSetDevice(to_gpu);
      cudaMemcpy(to, &value, bytes, cudaMemcpyDefault);
    }
    void exchange_halos)"}, {"CUDA_CHECK(cudaMemcpyPeer(", "(through_host("}, {"CUDA_CHECK(cudaMemcpyPeer(", "(through_host("}}},
}; }
// clang-format on
// NOLINTEND(readability-function-size)

}  // namespace grade
