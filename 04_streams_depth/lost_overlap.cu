// One right pipeline, and three small changes that each take its overlap away. The results stay right,
// so only the time, or a timeline, tells.
//
//   nvcc -std=c++20 -O2 lost_overlap.cu -o lost_overlap && ./lost_overlap

#include <cmath>
#include <vector>

#include "../common/cosine_job.h"
#include "../common/lesson.h"
#include "../common/streams.h"

// What cosine_kernel should make of x, on the CPU: the mean of `work` cosines. With work = 1, just cos(x).
double expected(double x, int work) {
  double sum = 0;
  for (int k = 0; k < work; ++k) sum += std::cos(x + 1.0 * k / work);
  return sum / work;
}

enum class Fault { none, default_stream, free_in_loop, cured_free };

void pipeline(const CosineJob& job, const Streams& streams, Fault fault) {
  for (size_t i = 0; i < streams.size(); ++i) {
    const Chunk chunk = chunk_of(job.n, streams.size(), i);
    cudaStream_t stream = streams[i];
    float* const in = job.device_in + chunk.first;
    float* const out = job.device_out + chunk.first;

    // Stands for scratch memory that a helper function allocates for each chunk.
    void* scratch = nullptr;
    if (fault == Fault::free_in_loop) CUDA_CHECK(cudaMalloc(&scratch, Ki));
    if (fault == Fault::cured_free) CUDA_CHECK(cudaMallocAsync(&scratch, Ki, stream));

    CUDA_CHECK(cudaMemcpyAsync(in, job.host_in + chunk.first, chunk.bytes(), cudaMemcpyHostToDevice, stream));
    if (fault == Fault::default_stream) {
      // No stream is named. The default stream waits for all the others, and they all wait for it.
      cosine_kernel<<<blocks_for(chunk.count), block_size>>>(in, out, chunk.count, job.work);
    } else {
      cosine_kernel<<<blocks_for(chunk.count), block_size, 0, stream>>>(in, out, chunk.count, job.work);
    }
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(
        cudaMemcpyAsync(job.host_out + chunk.first, out, chunk.bytes(), cudaMemcpyDeviceToHost, stream));

    // In practice cudaFree waits for the whole device. CUDA does not promise that, so it is no use as a wait.
    if (fault == Fault::free_in_loop) CUDA_CHECK(cudaFree(scratch));
    // This is queued like a copy: the memory is free once the stream gets here, and nobody waits.
    if (fault == Fault::cured_free) CUDA_CHECK(cudaFreeAsync(scratch, stream));
  }
  CUDA_CHECK(cudaDeviceSynchronize());
}

int main(int argc, char** argv) {
  const Spec spec{.about = "Three ways to lose overlap.",
                  .simulated_n = 2 * Mi,
                  .host_bytes = 16,
                  .device_bytes = 16,
                  .work = 128};
  const Options options = start_lesson(argc, argv, spec);
  PinnedArrays pinned_arrays(options.n);
  PageableArrays pageable_arrays(options.n);
  const CosineJob job = pinned_arrays.job(options.work);
  const CosineJob pageable = pageable_arrays.job(options.work);
  std::vector<double> answers;  // the inputs repeat a few values, so the CPU need only do those
  for (const float x : input_values(job.n)) answers.push_back(expected(x, job.work));
  const Streams streams(8);

  Table table;
  while (table.measuring("right pipeline", job.trial())) pipeline(job, streams, Fault::none);
  table.add_row(job.host_out_matches(answers));

  // The same calls on pageable arrays: each download holds the host, which cannot issue the next chunk.
  while (table.measuring("pageable memory", pageable.trial())) pipeline(pageable, streams, Fault::none);
  table.add_row(pageable.host_out_matches(answers));

  while (table.measuring("launch in the default stream", job.trial())) {
    pipeline(job, streams, Fault::default_stream);
  }
  table.add_row(job.host_out_matches(answers));

  while (table.measuring("cudaFree in the loop", job.trial())) pipeline(job, streams, Fault::free_in_loop);
  table.add_row(job.host_out_matches(answers));

  int has_pools = 0;
  CUDA_CHECK(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, 0));
  if (has_pools == 1) {
    while (table.measuring("cudaFreeAsync in the loop", job.trial()))
      pipeline(job, streams, Fault::cured_free);
    table.add_row(job.host_out_matches(answers));
  }
  return finish_lesson(table.passed());
}
