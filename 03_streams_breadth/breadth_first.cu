// The pipeline of minimal.cu with a heavier kernel, timed against copy, kernel, copy.
// Breadth-first: issue all the uploads, then all the kernels, then all the downloads.
//
//   nvcc -std=c++20 -O2 breadth_first.cu -o breadth_first && ./breadth_first

#include <cmath>
#include <string>
#include <vector>

#include "../common/baselines.h"
#include "../common/cosine_job.h"
#include "../common/lesson.h"

// What cosine_kernel should make of x, on the CPU: the mean of `work` cosines. With work = 1, just cos(x).
double expected(double x, int work) {
  double sum = 0;
  for (int k = 0; k < work; ++k) sum += std::cos(x + 1.0 * k / work);
  return sum / work;
}

// Work in one stream runs in order. Work in different streams may run at the same time.
void breadth_first(const CosineJob& job, const std::vector<cudaStream_t>& streams) {
  const size_t chunks = streams.size();
  for (size_t i = 0; i < chunks; ++i) {
    const Chunk chunk = chunk_of(job.n, chunks, i);  // its first element, and how many
    CUDA_CHECK(cudaMemcpyAsync(job.device_in + chunk.first, job.host_in + chunk.first, chunk.bytes(),
                               cudaMemcpyHostToDevice, streams[i]));
  }
  for (size_t i = 0; i < chunks; ++i) {
    // The kernel gets the chunk's pointers and the chunk's count, and treats them as the whole array.
    const Chunk chunk = chunk_of(job.n, chunks, i);
    cosine_kernel<<<blocks_for(chunk.count), block_size, 0, streams[i]>>>(
        job.device_in + chunk.first, job.device_out + chunk.first, chunk.count, job.work);
    CUDA_CHECK(cudaGetLastError());
  }
  for (size_t i = 0; i < chunks; ++i) {
    const Chunk chunk = chunk_of(job.n, chunks, i);
    CUDA_CHECK(cudaMemcpyAsync(job.host_out + chunk.first, job.device_out + chunk.first, chunk.bytes(),
                               cudaMemcpyDeviceToHost, streams[i]));
  }
  for (cudaStream_t stream : streams) CUDA_CHECK(cudaStreamSynchronize(stream));
}

int main(int argc, char** argv) {
  const Spec spec{.about = "Streams, issued breadth-first: uploads, kernels, downloads.", .work = 128};
  const Options options = start_lesson(argc, argv, spec);
  PinnedArrays arrays(options.n);                  // two in pinned memory, and two on the device
  const CosineJob job = arrays.job(options.work);  // pointers to the four, with n and work
  std::vector<double> answers;  // the inputs repeat a few values, so the CPU need only do those
  for (const float x : input_values(job.n)) answers.push_back(expected(x, job.work));

  Table table;
  while (table.measuring("serial", job.trial())) copy_kernel_copy(job);
  table.add_row(job.host_out_matches(answers));

  for (const size_t count : {3, 8}) {  // 3 leaves a short last chunk at the default N
    std::vector<cudaStream_t> streams(count);
    for (cudaStream_t& stream : streams) CUDA_CHECK(cudaStreamCreate(&stream));  // outside the timing
    const std::string name = "breadth-first, " + std::to_string(count) + " streams";
    while (table.measuring(name, job.trial())) breadth_first(job, streams);
    table.add_row(job.host_out_matches(answers));
    for (cudaStream_t stream : streams) CUDA_CHECK(cudaStreamDestroy(stream));
  }
  return finish_lesson(table.passed());
}
