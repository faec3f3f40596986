// gpusim-cc in nvcc's place, under other people's build files.

#include "fixture.h"

namespace {

using support::write_file;

// Three files: device code that is split, and plain C++ that calls the runtime. With an argument it has a
// race.
class Toolkit : public CompilerTest {
 protected:
  Toolkit() {
    write_file("parts.h", R"(#include <cuda_runtime.h>
      __device__ int scaled(int x);
      void start(int* p);)");
    write_file("scale.cu", R"(#include "parts.h"
      __device__ int factor = 3;
      __device__ int scaled(int x) { return factor * x; })");
    write_file("kernel.cu", R"(#include "parts.h"
      extern __device__ int factor;
      __global__ void fill(int* p) { p[threadIdx.x] = scaled(threadIdx.x) + factor; }
      void start(int* p) { fill<<<1, 4>>>(p); })");
    write_file("main.cpp", R"(#include <cstdio>
      #include "parts.h"
      int main(int argc, char**) {
        int* p;
        cudaMallocHost(&p, 4 * sizeof(int));
        start(p);
        if (argc > 1) std::fwrite(p, sizeof(int), 1, stdout);
        cudaDeviceSynchronize();
        std::printf("%s %d\n", __FILE__, p[2]);
      })");
  }

  void expect_program(const std::string& program) const {
    expect(0, program, {"main.cpp 9\n"});
    expect(1, program + " race", {"gpusim: race: fwrite", "kernel.cu:4"});
  }
};

TEST_F(Toolkit, ServesAMakefile) {
  write_file("Makefile",
             "CUDA := $(shell dirname \"$$(command -v nvcc)\")/..\n"
             "FLAGS = -std=c++14 -m64 -O3 -gencode arch=compute_80,code=sm_80 -Xcompiler -Wall,-Wextra "
             "-Xptxas -v \\\n"
             "  --use_fast_math -maxrregcount=32 -Werror all-warnings -ccbin g++ -MMD -MP\n"
             "app: main.o link.o libparts.a; $(CXX) $^ '-L$(CUDA)/lib64' -lcudart -lcuda -o $@\n"
             "libparts.a: kernel.o scale.o; nvcc -lib $^ -o $@\n"
             "link.o: kernel.o scale.o; nvcc -dlink $^ -o $@\n"
             "main.o: main.cpp; $(CXX) -std=c++11 -Wall -Wextra -Werror '-I$(CUDA)/include' -c $<\n"
             "%.o: %.cu; nvcc $(FLAGS) -dc $<\n"
             "-include kernel.d\n");
  if (!run("command -v make").succeeded()) GTEST_SKIP() << "no make";
  expect_silence("make -s app");
  expect_program("./app");
  expect(0, "make -n -W parts.h app", {"-dc kernel.cu"});
}

TEST_F(Toolkit, ServesCMake) {
  write_file("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
    project(app LANGUAGES CXX CUDA)
    find_package(CUDAToolkit 12 REQUIRED)
    add_library(parts kernel.cu scale.cu)
    set_target_properties(parts PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
    add_executable(app main.cpp)
    target_link_libraries(app PRIVATE parts CUDA::cudart))");
  expect(0, R"(unset CUDACXX; "$CMAKE" -B out && "$CMAKE" --build out)");
  expect_program("out/app");
}

TEST_F(Toolkit, RoundsAsLibcuxxDoes) {
  write_file("a.cu", R"(#include <cuda/cmath>
    static_assert(cuda::ceil_div(9, 4) == 3 && cuda::ceil_div(8, 4U) == 2 && cuda::ceil_div(INT_MAX, 2) > 0);
    static_assert(cuda::round_up(9, 4) == 12 && cuda::round_down(9, 4) == 8);
    __global__ void k(int* p) { *p = cuda::ceil_div(*p, 32); })");
  expect_silence("nvcc -c a.cu");
}

TEST_F(Toolkit, ServesC) {
  write_file("main.c", R"(#include <cuda_runtime.h>
    void start(int* p, cudaStream_t stream);
    int main(int argc, char** argv) {
      struct cudaDeviceProp card;
      cudaStream_t stream;
      int *p, result[4];
      if (cudaGetDeviceProperties(&card, 0) != cudaSuccess || make_cudaExtent(1, 2, 3).depth != 3) return 2;
      cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
      cudaMalloc((void**)&p, sizeof(int4));
      start(p, stream);
      if (argc == 1 && argv[0] != NULL) cudaStreamSynchronize(stream);
      cudaMemcpy(result, p, sizeof result, cudaMemcpyDeviceToHost);
      return result[3] != card.warpSize;
    })");
  write_file("start.cu", R"(__global__ void fill(int* p) { p[threadIdx.x] = warpSize; }
    extern "C" void start(int* p, cudaStream_t stream) { fill<<<1, 4, 0, stream>>>(p); })");
  expect_silence("nvcc main.c start.cu -Xcompiler -Wall,-Wextra -run");
  expect(1, "./a.out race", {"gpusim: race: cudaMemcpy", "main.c:12"});
}

TEST_F(Toolkit, MakesASharedLibraryOnlyWithoutTheRuntime) {
  expect_silence(
      "nvcc -dc -Xcompiler -fPIC kernel.cu scale.cu && nvcc -shared kernel.o scale.o -o libparts.so");
  expect_silence("nvcc main.cpp ./libparts.so");
  expect_program("./a.out");
  expect(1, R"("$CXX" -shared kernel.o scale.o -L"${GPUSIM_CC%/*}/../gpusim/lib64" -lcudart_static)",
         {"shared_library_is_not_simulated"});
}

TEST_F(Toolkit, IsNoGpuToTheCourse) {
  write_file("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
    project(course LANGUAGES NONE)
    include("$ENV{COURSE}/cmake/Backend.cmake"))");
  expect(0, R"(unset CUDACXX; "$CMAKE" -B out)",
         {"Back end: sim (the nvcc that was found is the simulator's)"});
}

TEST_F(Toolkit, HoldsToNvccsRulesForFiles) {
  expect(1, "nvcc -c kernel.cu", {"kernel.cu:3: error: ", "-rdc=true"});
  expect(1, "cp kernel.cu kernel.cpp; nvcc -c kernel.cpp", {"kernel.cpp:4: error: ", "ends in .cu"});
  write_file("lambda.cu", "void f() { [] __device__() {}; }");
  expect(1, "nvcc -c lambda.cu", {"lambda.cu:1: error: ", "--extended-lambda"});
  write_file("one.cu", "__constant__ int table[2];");
  write_file("two.cu",
             "__constant__ int table[2]; int main() { return cudaMemcpyToSymbol(table, \"abc\", 4); }");
  write_file("three.c", "int class(void) { return 1; }");
  expect_silence("nvcc one.cu two.cu three.c -lcublas -run");
}

TEST_F(Toolkit, TakesOptionsInTheirLongForms) {
  write_file("flags.txt", "--define-macro A=1,B=2 \"-DTEXT=\\\"a b\\\"\"\n");
  write_file("a.cu", R"(
    static_assert(A + B == 3 && sizeof TEXT == 4 && __cplusplus == 201402L && __CUDACC_VER_MAJOR__ == 13, "");
    #if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 860 || !defined(_OPENMP)
    #error
    #endif)");
  const support::Ending ending = run(
      "nvcc --compile --options-file flags.txt --std c++14 --compiler-options '-fopenmp -O1' "
      "--output-file=b.o a.cu "
      "--generate-code=arch=compute_75,code=[compute_75,sm_75] --generate-code arch=compute_86,code=sm_86 "
      "-gencode=arch=compute_120,code=sm_120 && ls b.o");
  EXPECT_EQ(ending.output, "b.o\n");
  expect(0, "nvcc -MM kernel.cu", {"kernel.o: kernel.cu", "parts.h"});
  expect(0, "nvcc -E scale.cu", {"int factor = 3;"});
}

TEST_F(Toolkit, HasHeadersForEachStandard) {
  expect_silence(R"(
    (cd "${GPUSIM_CC%/*}"/../gpusim/include && printf '#include <%s>\n' $(grep -L '^#error "the header' {,cooperative_groups/,nvtx3/}*.h*)) > a.cu
    echo '__global__ void k(int* p) {
            __shared__ float s[2];
            s[threadIdx.x] = __shfl_xor_sync(3, (int)1.5F, 1);
            __syncthreads();
            atomicAdd(p, min(int(s[0]), 2));
          }
          int main() { int* p; cudaMallocHost(&p, 4); *p = 0; k<<<1, 2>>>(p); cudaDeviceSynchronize(); return *p != 2; }' >> a.cu
    for standard in 11 14 17; do nvcc -std=c++$standard -Xcompiler -Wall,-Wextra a.cu -run || exit; done)");
}

}  // namespace
