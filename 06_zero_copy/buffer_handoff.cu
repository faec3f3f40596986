// A mapped buffer has two users and no copy to keep them apart. From the launch until its event has
// been waited for, a buffer is the GPU's. With several buffers, both sides always have one to work on.
//
//   nvcc -std=c++20 -O2 buffer_handoff.cu -o buffer_handoff && ./buffer_handoff

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "../common/cosine_job.h"
#include "../common/lesson.h"
#include "../common/streams.h"

constexpr size_t chunks = 32;

// What cosine_kernel should make of x, on the CPU: the mean of `work` cosines. With work = 1, just cos(x).
double expected(double x, int work) {
  double sum = 0;
  for (int k = 0; k < work; ++k) sum += std::cos(x + 1.0 * k / work);
  return sum / work;
}

struct Buffer {
  float* values = nullptr;  // mapped memory
  Event done;               // the GPU has finished with this buffer
  Chunk holds;              // which part of the job is in it
};

void hand_over(Buffer& buffer, Chunk chunk, const CosineJob& job, cudaStream_t stream) {
  std::copy_n(job.host_in + chunk.first, chunk.count, buffer.values);
  buffer.holds = chunk;
  cosine_kernel<<<blocks_for(chunk.count), block_size, 0, stream>>>(buffer.values, buffer.values, chunk.count,
                                                                    job.work);
  CUDA_CHECK(cudaGetLastError());
  CUDA_CHECK(cudaEventRecord(buffer.done, stream));
}

// Waits for this buffer alone. Waiting for the stream would wait for the later buffers too.
void take_back(Buffer& buffer, const CosineJob& job) {
  CUDA_CHECK(cudaEventSynchronize(buffer.done));
  std::copy_n(buffer.values, buffer.holds.count, job.host_out + buffer.holds.first);
  buffer.holds = {};
}

void pass_through(const CosineJob& job, std::vector<Buffer>& buffers, cudaStream_t stream) {
  for (size_t i = 0; i < chunks; ++i) {
    Buffer& buffer = buffers[i % buffers.size()];
    take_back(buffer, job);  // in the first round it holds nothing, and there is nothing to wait for
    hand_over(buffer, chunk_of(job.n, chunks, i), job, stream);
  }
  for (Buffer& buffer : buffers) take_back(buffer, job);  // the last chunks are still with the GPU
}

int main(int argc, char** argv) {
  const Spec spec{.about = "When the host may touch a mapped buffer.",
                  .simulated_n = 512 * Ki,
                  .host_bytes = 9,
                  .device_bytes = 0,
                  .work = 1024,
                  .simulated_work = 128};
  const Options options = start_lesson(argc, argv, spec);
  std::vector<float> in(options.n), out(options.n);
  fill_repeating_inputs(in.data(), options.n);
  const CosineJob job{.n = options.n, .work = options.work, .host_in = in.data(), .host_out = out.data()};
  std::vector<double> answers;  // the inputs repeat a few values, so the CPU need only do those
  for (const float x : input_values(job.n)) answers.push_back(expected(x, job.work));
  const Stream stream;
  const size_t chunk_size = divide_up(job.n, chunks);

  Table table;
  for (const size_t count : {1, 2, 4}) {
    const PinnedArray<float> memory(count * chunk_size, cudaHostAllocMapped);
    std::vector<Buffer> buffers(count);
    for (size_t i = 0; i < count; ++i) buffers[i].values = memory.data() + i * chunk_size;

    const Trial trial{.bytes = 2 * job.bytes(), .poisoned = {out, memory}};
    while (table.measuring(std::to_string(count) + " in flight", trial)) pass_through(job, buffers, stream);
    table.add_row(job.host_out_matches(answers));
  }
  return finish_lesson(table.passed());
}
