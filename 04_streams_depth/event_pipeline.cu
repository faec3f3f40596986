// A stream for each engine instead of one for each chunk, joined by events. The chunks pass through a
// small ring of device buffers, so the data need not fit on the GPU.
//
//   nvcc -std=c++20 -O2 event_pipeline.cu -o event_pipeline && ./event_pipeline

#include <cmath>
#include <vector>

#include "../common/arrays.h"
#include "../common/baselines.h"
#include "../common/lesson.h"
#include "../common/streams.h"

constexpr size_t chunks = 32;
constexpr size_t ring_size = 4;

// What cosine_kernel should make of x, on the CPU: the mean of `work` cosines. With work = 1, just cos(x).
double expected(double x, int work) {
  double sum = 0;
  for (int k = 0; k < work; ++k) sum += std::cos(x + 1.0 * k / work);
  return sum / work;
}

// One place in the ring. Each event marks the end of one stage for the chunk that is in the buffer.
struct Slot {
  float* buffer = nullptr;
  Event uploaded, computed, downloaded;  // events that create and destroy themselves
};

struct Engines {
  Stream upload, compute, download;
};

// cudaStreamWaitEvent holds up a stream, not the host: this loop runs far ahead of the GPU.
void event_pipeline(const CosineJob& job, const std::vector<Slot>& ring, const Engines& engines) {
  for (size_t i = 0; i < chunks; ++i) {
    const Chunk chunk = chunk_of(job.n, chunks, i);
    const Slot& slot = ring[i % ring.size()];

    // The buffer's last chunk must have left it. An event that was never recorded holds up nothing.
    CUDA_CHECK(cudaStreamWaitEvent(engines.upload, slot.downloaded));
    CUDA_CHECK(cudaMemcpyAsync(slot.buffer, job.host_in + chunk.first, chunk.bytes(), cudaMemcpyHostToDevice,
                               engines.upload));
    CUDA_CHECK(cudaEventRecord(slot.uploaded, engines.upload));

    // A wait is for the event as last recorded before the wait, so recording it again later is safe.
    CUDA_CHECK(cudaStreamWaitEvent(engines.compute, slot.uploaded));
    cosine_kernel<<<blocks_for(chunk.count), block_size, 0, engines.compute>>>(slot.buffer, slot.buffer,
                                                                               chunk.count, job.work);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaEventRecord(slot.computed, engines.compute));

    CUDA_CHECK(cudaStreamWaitEvent(engines.download, slot.computed));
    CUDA_CHECK(cudaMemcpyAsync(job.host_out + chunk.first, slot.buffer, chunk.bytes(), cudaMemcpyDeviceToHost,
                               engines.download));
    CUDA_CHECK(cudaEventRecord(slot.downloaded, engines.download));
  }
  CUDA_CHECK(cudaStreamSynchronize(engines.download));  // the last download comes after everything else
}

int main(int argc, char** argv) {
  const Spec spec{.about = "A stream for each engine, joined by events, over a ring of buffers.",
                  .simulated_n = 3 * Mi,
                  .device_bytes = 9,
                  .work = 128};
  const Options options = start_lesson(argc, argv, spec);
  PinnedArrays arrays(options.n);
  const CosineJob job = arrays.job(options.work);  // only the baseline uses its two full-size device arrays
  std::vector<double> answers;  // the inputs repeat a few values, so the CPU need only do those
  for (const float x : input_values(job.n)) answers.push_back(expected(x, job.work));

  const Engines engines;
  const size_t chunk_size = divide_up(job.n, chunks);
  const DeviceArray<float> buffers(ring_size * chunk_size);
  std::vector<Slot> ring(ring_size);
  for (size_t i = 0; i < ring_size; ++i) ring[i].buffer = buffers.data() + i * chunk_size;

  Table table;
  while (table.measuring("serial", job.trial())) copy_kernel_copy(job);
  table.add_row(job.host_out_matches(answers));

  const Trial trial{.bytes = 2 * job.bytes(), .poisoned = {{job.host_out, job.n}, buffers}};
  while (table.measuring("event pipeline, ring of 4", trial)) event_pipeline(job, ring, engines);
  table.add_row(job.host_out_matches(answers));

  std::printf("\nDevice memory: %zu KiB for the serial version, %zu KiB for the ring.\n",
              divide_up(2 * job.bytes(), Ki), divide_up(buffers.bytes(), Ki));
  return finish_lesson(table.passed());
}
