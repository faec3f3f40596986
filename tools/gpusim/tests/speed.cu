// Measures checked kernels beside Oclgrind, an OpenCL simulator that also finds races. It asserts no time:
// docs/gpusim.md says how to run it.

#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>
#include <numeric>
#include <system_error>
#include <vector>

#include "../../support/include/support/child.h"
#include "speed_kernels.h"
#include "testing.h"

// The C library's clocks are the model's, so this asks the system itself.
double cpu_seconds(int whose) {
  rusage usage{};
  syscall(SYS_getrusage, whose, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

double gpusim_seconds(void (*kernel)(const int*, int*), int threads, const int* in, int* out) {
  constexpr int kLaunches = 10;
  const double start = cpu_seconds(RUSAGE_SELF);
  for (int i = 0; i < kLaunches; ++i) kernel<<<threads / kBlock, kBlock>>>(in, out);
  OK(cudaDeviceSynchronize());
  return (cpu_seconds(RUSAGE_SELF) - start) / kLaunches;
}

double oclgrind_seconds(const char* name, int threads) {
  // The launch as oclgrind-kernel reads it: the source, the kernel, its shape and its two arrays.
  FILE* launch = std::tmpfile();
  if (launch == nullptr) std::abort();
  constexpr size_t kBytes = kElements * sizeof(int);
  std::fprintf(launch, "speed_kernels.h\n%s\n%d 1 1\n%d 1 1\n<size=%zu range=0:1:%d>\n<size=%zu fill=0>\n",
               name, threads, kBlock, kBytes, kElements - 1, kBytes);
  std::fflush(launch);
  const double start = cpu_seconds(RUSAGE_CHILDREN);
  const support::Ending ending =
      support::Child({.words = {"oclgrind-kernel", "--data-races", "--num-threads", "1", "/dev/stdin"},
                      .folder = std::filesystem::path(__FILE__).parent_path(),
                      .input = fileno(launch),
                      .errors = support::kCapture})
          .wait();
  std::fclose(launch);
  std::fputs(ending.output.c_str(), stdout);
  EXPECT(ending.succeeded() && ending.output.empty());
  return cpu_seconds(RUSAGE_CHILDREN) - start;
}

void compare_all() {
  std::vector<int> numbers(kElements);
  std::iota(numbers.begin(), numbers.end(), 0);
  int *in = on_device(kElements), *out = zeros_on_device(kElements);
  OK(cudaMemcpy(in, numbers.data(), kElements * sizeof(int), cudaMemcpyHostToDevice));
  const auto compare = [&](const char* name, void (*kernel)(const int*, int*), int threads) {
    // A launch of one block stands for Oclgrind's start, which is not counted.
    const double theirs = oclgrind_seconds(name, threads) - oclgrind_seconds(name, kBlock);
    const double ours = gpusim_seconds(kernel, threads, in, out);
    std::printf("%-10s %10.0f %12.0f %6.0f\n", name, ours * 1000, theirs * 1000, theirs / ours);
    std::fflush(stdout);
  };
  std::puts("kernel     gpusim, ms Oclgrind, ms  ratio");
  compare("scale", scale, kElements);
  compare("gather", gather, kElements);
  compare("histogram", histogram, kElements);
  compare("stencil", stencil, kElements);
  compare("reduce", reduce, kElements);
  compare("matmul", matmul, kSide * kSide);
}

int main() {
  try {
    compare_all();
  } catch (const std::system_error& error) {
    std::fprintf(stderr, "gpusim_speed needs the package oclgrind: %s\n", error.what());
    return 1;
  }
  return failures;
}
