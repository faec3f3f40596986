// The pipeline of minimal.cu with a heavier kernel, beside the time that its three stages predict.
//
//   nvcc -std=c++20 -O2 depth_first.cu -o depth_first && ./depth_first

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "../common/baselines.h"
#include "../common/lesson.h"
#include "../common/streams.h"

// What cosine_kernel should make of x, on the CPU: the mean of `work` cosines. With work = 1, just cos(x).
double expected(double x, int work) {
  double sum = 0;
  for (int k = 0; k < work; ++k) sum += std::cos(x + 1.0 * k / work);
  return sum / work;
}

// Chunks are not streams. More chunks shorten the pipeline's start and end; a few streams, taken in
// turn, are enough to keep three engines busy.
void depth_first(const CosineJob& job, const std::vector<Chunk>& chunks, const Streams& streams) {
  for (size_t i = 0; i < chunks.size(); ++i) {
    const Chunk chunk = chunks[i];
    cudaStream_t stream = streams[i % streams.size()];
    float* const in = job.device_in + chunk.first;
    float* const out = job.device_out + chunk.first;
    CUDA_CHECK(cudaMemcpyAsync(in, job.host_in + chunk.first, chunk.bytes(), cudaMemcpyHostToDevice, stream));
    cosine_kernel<<<blocks_for(chunk.count), block_size, 0, stream>>>(in, out, chunk.count, job.work);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(
        cudaMemcpyAsync(job.host_out + chunk.first, out, chunk.bytes(), cudaMemcpyDeviceToHost, stream));
  }
  CUDA_CHECK(cudaDeviceSynchronize());
}

// Nothing overlaps the first upload or the last download, so the chunks at both ends should be small. Every
// chunk costs three calls, so those in the middle should be large.
std::vector<Chunk> tapered_chunks(size_t n) {
  const size_t unit = divide_up(n, 128);  // the size of the smallest chunks
  std::vector<Chunk> chunks;
  for (size_t done = 0; done < n; done += chunks.back().count) {
    // At most a third of what lies behind and a quarter of what lies ahead, but from 1 to 4 units.
    const size_t units = std::clamp<size_t>(std::min(done / 3, (n - done) / 4) / unit, 1, 4);
    chunks.push_back({done, std::min(units * unit, n - done)});
  }
  return chunks;
}

int main(int argc, char** argv) {
  const Spec spec{
      .about = "Streams, issued depth-first, beside the predicted time.", .simulated_n = 3 * Mi, .work = 128};
  const Options options = start_lesson(argc, argv, spec);
  PinnedArrays arrays(options.n);
  const CosineJob job = arrays.job(options.work);
  std::vector<double> answers;  // the inputs repeat a few values, so the CPU need only do those
  for (const float x : input_values(job.n)) answers.push_back(expected(x, job.work));
  const Streams streams(8);

  Table table;
  while (table.measuring("serial", job.trial())) copy_kernel_copy(job);
  table.add_row(job.host_out_matches(answers));

  const std::vector<int> chunk_counts{4, 16, 32};
  std::vector<double> took;
  for (const int count : chunk_counts) {
    std::vector<Chunk> chunks(count);
    for (int i = 0; i < count; ++i) chunks[i] = chunk_of(job.n, count, i);
    const std::string name = "depth-first, " + std::to_string(count) + " chunks";
    while (table.measuring(name, job.trial())) depth_first(job, chunks, streams);
    took.push_back(table.add_row(job.host_out_matches(answers)));
  }
  const std::vector<Chunk> tapered = tapered_chunks(job.n);
  while (table.measuring("depth-first, tapered chunks", job.trial())) depth_first(job, tapered, streams);
  took.push_back(table.add_row(job.host_out_matches(answers)));

  const StageTimes alone = time_each_stage_alone(job);
  std::printf("\nAlone, in %s: upload %.3f, kernel %.3f, download %.3f.\n", ms_unit, alone.upload,
              alone.kernel, alone.download);
  // The slowest stage never rests. The other two add only what the first and the last chunk spend in them.
  const double slowest = std::max({alone.upload, alone.kernel, alone.download});
  const double other_two = alone.upload + alone.kernel + alone.download - slowest;
  for (size_t i = 0; i < chunk_counts.size(); ++i) {
    std::printf("  %2d chunks: predicted %.3f, took %.3f\n", chunk_counts[i],
                slowest + other_two / chunk_counts[i], took[i]);
  }

  // The prediction takes the two directions to be independent. This shows whether they are.
  const double both_ms = time_both_copies(job, streams);
  std::printf(
      "Both copies at once, with no kernel, take %.3f: the best pipeline runs at %.0f %% of that speed.\n",
      both_ms, 100 * both_ms / *std::min_element(took.begin(), took.end()));
  return finish_lesson(table.passed());
}
