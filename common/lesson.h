// What every program does around its lesson: start_lesson() reads the arguments and finds a GPU, a Table
// times the variants, a Check compares their results, and finish_lesson() prints PASS or FAIL.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string>

#include "running/compare.h"
#include "running/machine.h"
#include "running/table.h"

// A verdict that nobody can read is no pass.
inline void require_output_written() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail("cannot write to standard output");
}

[[noreturn]] inline void fail_on_exception() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::bad_alloc&) {
    fail("the host is out of memory; try a smaller N");
  } catch (const std::exception& error) {
    fail(error.what());
  }
  fail("the program was ended by std::terminate");
}

inline void print_heading(const Spec& spec, const Options& options, int gpus) {
  for (int device = 0; device < gpus; ++device) {
    if (std::count(options.devices.begin(), options.devices.end(), device) > 0) print_device(device);
  }
  if (gpus == 1 && options.devices.size() > 1) {
    std::printf("There is one GPU, so %zu workers share it.\n", options.devices.size());
  }
  if (!options.in_path.empty()) return;
  std::printf("N = %zu", options.n);
  if (options.work > 1 && spec.work) std::printf(", %d cosines an element", options.work);
  std::puts("");
}

// Returns only if the lesson can run. Otherwise the exit status is 0 after --help, 2 for bad arguments and
// 77 with no usable GPU.
inline Options start_lesson(int argc, char** argv, Spec spec) {
  if (simulated && spec.simulated_work > 0) spec.work = spec.simulated_work;
  occupy_standard_descriptors();
  load_kernels_beforehand();
  std::set_terminate(fail_on_exception);
  const std::string program = std::filesystem::path(argv[0]).filename().string();
  const size_t default_n = simulated ? spec.simulated_n : spec.gpu_n;
  try {
    Options options = parse_options({argv + 1, argv + argc}, spec, default_n);
    if (options.help) {
      std::fputs(usage(program, spec, default_n).c_str(), stdout);
      require_output_written();
      std::exit(0);
    }
    const int gpus = count_gpus();
    if (gpus == 0) std::exit(skip_status);
    options.devices = spec.takes_devices ? choose_devices(options.devices, gpus) : std::vector<int>{0};
    CUDA_CHECK(cudaSetDevice(options.devices.front()));
    require_room(spec, options);
    print_heading(spec, options, gpus);
    require_output_written();
    return options;
  } catch (const UsageError& error) {
    std::fprintf(stderr, "%s: %s\n", program.c_str(), error.what());
    std::exit(2);
  }
}

// Returns the exit status. A race fails even if the results came out right. The verdict is printed after
// main's arrays are freed, since that can fail too.
inline int finish_lesson(bool right) {
  static const bool passed = right && !mistake_diagnosed();
  std::atexit([] {
    std::puts(passed && !mistake_diagnosed() ? "PASS" : "FAIL");
    require_output_written();
  });
  return passed ? 0 : 1;
}
