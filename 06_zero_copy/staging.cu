// Ordinary arrays at nearly pinned speed. The driver stages pageable memory on one thread, which is
// slower than the link. Here every core stages slices through two small mapped buffers of its own.
//
//   nvcc -std=c++20 -O2 staging.cu -o staging && ./staging

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>
#include <vector>

#include "../common/arrays.h"
#include "../common/baselines.h"
#include "../common/cpu.h"
#include "../common/lesson.h"
#include "../common/streams.h"

constexpr size_t slice_size = 64 * Ki;     // 256 KiB: a thread's two buffers stay in its core's cache
constexpr unsigned blocks_per_slice = 16;  // few, since all the threads' kernels run at once

// What cosine_kernel should make of x, on the CPU: the mean of `work` cosines. With work = 1, just cos(x).
double expected(double x, int work) {
  double sum = 0;
  for (int k = 0; k < work; ++k) sum += std::cos(x + 1.0 * k / work);
  return sum / work;
}

// Each buffer has a stream to itself, so a wait for the stream is a wait for that buffer alone.
struct Buffer {
  PinnedArray<float> values{slice_size, cudaHostAllocMapped};
  Stream stream;
};

// One thread's loop: fill one buffer and launch on it, then empty the other while that kernel runs.
void stage(size_t thread, const CosineJob& job, const std::vector<Buffer>& buffers,
           std::atomic<size_t>& next_slice) {
  const Buffer* filling = &buffers[2 * thread];
  const Buffer* emptying = &buffers[2 * thread + 1];
  Chunk previous;
  do {
    const Chunk slice = slice_of(job.n, slice_size, next_slice++);  // past the end, it is empty
    if (slice.count > 0) {
      float* const values = filling->values.data();
      std::copy_n(job.host_in + slice.first, slice.count, values);
      cosine_kernel<<<blocks_per_slice, block_size, 0, filling->stream>>>(values, values, slice.count,
                                                                          job.work);
      CUDA_CHECK(cudaGetLastError());
    }
    if (previous.count > 0) {
      CUDA_CHECK(cudaStreamSynchronize(emptying->stream));
      streaming_copy(emptying->values.data(), previous.count,
                     job.host_out + previous.first);  // skips the cache
    }
    previous = slice;
    std::swap(filling, emptying);
  } while (previous.count > 0);
}

int main(int argc, char** argv) {
  const Spec spec{.about = "Threads move ordinary arrays through small mapped buffers.",
                  .simulated_n = 4 * Mi,
                  .work = 1,
                  .takes_threads = true};
  const Options options = start_lesson(argc, argv, spec);
  PageableArrays arrays(options.n);
  const CosineJob job = arrays.job(options.work);
  std::vector<double> answers;  // the inputs repeat a few values, so the CPU need only do those
  for (const float x : input_values(job.n)) answers.push_back(expected(x, job.work));

  Table table;
  while (table.measuring("copy, kernel, copy", job.trial())) copy_kernel_copy(job);
  table.add_row(job.host_out_matches(answers));

  const size_t most_threads = options.threads > 0 ? options.threads : std::min<size_t>(core_count(), 16);
  std::vector<size_t> thread_counts;
  for (size_t fewer = 1; fewer < most_threads; fewer *= 4) thread_counts.push_back(fewer);
  thread_counts.push_back(most_threads);

  for (const size_t threads : thread_counts) {
    // This takes longer than the job, so it is done once and not counted.
    const double start_ms = now_ms();
    ThreadTeam team(threads);
    const std::vector<Buffer> buffers(2 * threads);
    record_setup("starting the threads and pinning their buffers", start_ms);

    Trial trial = job.trial();
    for (const Buffer& buffer : buffers) trial.poisoned.emplace_back(buffer.values);
    const std::string name = "staged by " + std::to_string(threads) + (threads == 1 ? " thread" : " threads");
    while (table.measuring(name, trial)) {
      std::atomic<size_t> next_slice = 0;
      if (job.n > slice_size) {
        team.run(stage, job, buffers, next_slice);  // each thread calls stage(its number, job, ...)
      } else {
        stage(0, job, buffers, next_slice);  // waking the team would take longer than the job
      }
    }
    table.add_row(job.host_out_matches(answers));
  }
  return finish_lesson(table.passed());
}
