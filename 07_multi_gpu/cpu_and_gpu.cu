// The link limits the GPU, and the CPU does not need the link. So let both take slices of one job, each
// as fast as it can. This is the fastest cosine of the course.
//
//   nvcc -std=c++20 -O2 cpu_and_gpu.cu -o cpu_and_gpu && ./cpu_and_gpu

#include <algorithm>
#include <atomic>
#include <cmath>
#include <string>
#include <vector>

#include "../common/baselines.h"
#include "../common/cpu.h"
#include "../common/lesson.h"

constexpr size_t slice_unit = 32 * Ki;  // a GPU takes one or more at a time, a CPU worker at most one

// What cosine_kernel should make of x, on the CPU: the mean of `work` cosines. With work = 1, just cos(x).
double expected(double x, int work) {
  double sum = 0;
  for (int k = 0; k < work; ++k) sum += std::cos(x + 1.0 * k / work);
  return sum / work;
}

// Hands out the array from front to back, so nobody has to know beforehand who is faster. Past the end, a
// slice is empty.
Chunk take_slice(std::atomic<size_t>& taken, size_t n, size_t count) {
  const size_t first = std::min(n, taken.fetch_add(count));
  return {first, std::min(count, n - first)};
}

struct GpuWorker {
  int device;
  Stream stream;
};

// A launch costs the same for any size, so a GPU wants large slices; but whoever ends last keeps all the
// others waiting. So the GPUs take a quarter of what is left, and their slices shrink towards the end.
void work_on_gpu(const CosineJob& job, std::atomic<size_t>& taken, const GpuWorker& gpu, size_t gpus) {
  CUDA_CHECK(cudaSetDevice(gpu.device));
  while (true) {
    const size_t left = job.n - std::min(job.n, taken.load());
    const size_t units = std::max<size_t>(1, left / (4 * gpus) / slice_unit);
    const Chunk slice = take_slice(taken, job.n, units * slice_unit);
    if (slice.count == 0) return;
    cosine_kernel<<<blocks_for(slice.count), block_size, 0, gpu.stream>>>(
        job.host_in + slice.first, job.host_out + slice.first, slice.count, job.work);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaStreamSynchronize(gpu.stream));
  }
}

// The heavier the elements, the fewer a CPU worker takes: the GPU must not wait long for its last slice.
void work_on_cpu(const CosineJob& job, std::atomic<size_t>& taken) {
  const size_t count = divide_up(slice_unit / 64, job.work) * 64;  // cpu_cosine does 64 at a time
  while (true) {
    const Chunk slice = take_slice(taken, job.n, count);
    if (slice.count == 0) return;
    cpu_cosine(job.host_in + slice.first, job.host_out + slice.first, slice.count, job.work);
  }
}

// The first threads drive a GPU each, and the others compute.
void work(size_t thread, const CosineJob& job, std::atomic<size_t>& taken,
          const std::vector<GpuWorker>& gpus) {
  if (thread < gpus.size()) {
    work_on_gpu(job, taken, gpus[thread], gpus.size());
  } else {
    work_on_cpu(job, taken);
  }
}

void measure_crew(Table& table, const CosineJob& job, const std::vector<int>& devices, size_t cpu_workers) {
  const double start_ms = now_ms();
  ThreadTeam team(devices.size() + cpu_workers);  // threads that start once, and are used for every run
  std::vector<GpuWorker> gpus;
  for (const int device : devices) {
    CUDA_CHECK(cudaSetDevice(device));
    gpus.push_back({device, Stream()});
  }
  record_setup("starting the threads", start_ms);

  const std::string name =
      std::to_string(gpus.size()) + " GPU + " + std::to_string(cpu_workers) + " CPU workers";
  while (table.measuring(name, job.trial())) {
    std::atomic<size_t> taken = 0;
    if (job.n > slice_unit) {
      team.run(work, job, taken, gpus);  // each thread calls work(its number, job, taken, gpus)
    } else {
      work(0, job, taken, gpus);  // waking the team would take longer than the job
    }
  }
}

int main(int argc, char** argv) {
  const Spec spec{.about = "CPU threads and GPUs take slices of one job.",
                  .simulated_n = 4 * Mi,
                  .work = 1,
                  .takes_devices = true,
                  .takes_threads = true};
  const Options options = start_lesson(argc, argv, spec);
  PinnedArrays arrays(options.n);  // every GPU can reach pinned memory, and so can the CPU
  const CosineJob job = arrays.job(options.work);
  std::vector<double> answers;  // the inputs repeat a few values, so the CPU need only do those
  for (const float x : input_values(job.n)) answers.push_back(expected(x, job.work));

  Table table;
  const Streams streams(4);
  while (table.measuring("four streams, one GPU", job.trial())) pipeline_in_chunks(job, 4, streams);
  table.add_row(job.host_out_matches(answers));

  measure_crew(table, job, options.devices, 0);
  table.add_row(job.host_out_matches(answers));

  measure_crew(table, job, {}, options.threads > 0 ? options.threads : core_count());
  table.add_row(job.host_out_matches(answers));

  // A GPU worker keeps a core busy while it waits, so the CPU workers get the cores that are left.
  const size_t spare_cores =
      core_count() > options.devices.size() ? core_count() - options.devices.size() : 1;
  measure_crew(table, job, options.devices, options.threads > 0 ? options.threads : spare_cores);
  table.add_row(job.host_out_matches(answers));
  return finish_lesson(table.passed());
}
