// gpusim-cc as a user meets it.

#include "fixture.h"

namespace {

using support::Names;
using support::read_file;
using support::write_file;

class Command : public CompilerTest {};
class Unchecked : public CompilerTest {};
class Unsimulated : public CompilerTest {};

TEST_F(Command, WorksInstalledAndMoved) {
  write_file("my headers/kernel.h", "__global__ void set(int* p) { p[threadIdx.x] = 1; }\n");
  write_file("my program.cu", R"(#include "kernel.h"
    int main() {
      int* p;
      cudaMalloc(&p, 4 * sizeof(int));
      set<<<1, THREADS>>>(p);
      return cudaDeviceSynchronize();
    })");
  expect(0, R"("$CMAKE" --install "$GPUSIM_BUILD" --prefix installed && mv installed 'moved here')");
  expect_silence("'moved here/bin/gpusim-cc' my*.cu -I 'my headers' -DTHREADS=4 -O3 -arch=sm_90 && ./a.out");
  expect(1, "'moved here/gpusim/bin/nvcc' my*.cu '-Imy headers' -D THREADS=5 -O0 -run",
         {"gpusim: out-of-bounds: kernel set at kernel.h:1 ", "launched at my program.cu:5"});
}

TEST_F(Command, RefusesBadOptionsByName) {
  write_file("a.cu", "int main() {}");
  write_file("loop.txt", "-optf loop.txt");
  expect(0, "cc --help", {"usage: gpusim-cc", "GPUSIM_DEVICES"});
  expect(2, "cc", {"no input file"});
  expect(2, "cc a.cu --fast", {"unknown option --fast"});
  expect(2, "cc a.cu -o", {"-o needs a value"});
  expect(2, "cc a.cu -fsanitize=thread", {"needs --unchecked"});
  expect(2, "cc a.cu -arch=fast", {"no GPU architecture 'fast'"});
  expect(2, "cc a.cu -rdc=maybe", {"-rdc takes true or false"});
  expect(2, "cc a.cu -ptx", {"-ptx is not simulated"});
  expect(2, "cc a.cu -optf loop.txt", {"names itself"});
  expect(1, "cc absent.cu", {"absent.cu is not a file"});
}

TEST_F(Command, ReplacesNoSource) {
  const std::string program = "#include \"a.h\"\nint main() {}";
  write_file("a.cu", program);
  write_file("a.h", "");
  write_file("b.cu", "int b;");
  for (const std::string slip : {"-o a.cu", "-o b.cu", "-o a.h", "-c -o a.h", "-E -o a.h", "-E -o b.cu",
                                 "-M -o b.cu", "-c -MD -MF a.h", "-lib -o b.cu", "-dlink -o b.cu"})
    expect(2, "cc a.cu " + slip, {"cannot write"});
  EXPECT_EQ(read_file("a.cu") + read_file("a.h") + read_file("b.cu"), program + "int b;");
  EXPECT_EQ(support::names_in("."), (Names{"a.cu", "a.h", "b.cu"}));
}

TEST_F(Command, ReadsFilesAsPeopleSaveThem) {
  write_file(
      "bom.cu",
      "\xEF\xBB\xBF#define ONE \\\r\n  1\r\n__global__ void k() {}\r\nint main() { k<<<ONE, 1>>>(); }");
  expect_silence("cc bom.cu -run");
  write_file("uses.cu", "#include \"wide.cu\"");
  expect(1, "echo 'int main() {}' | iconv -t UTF-16 > wide.cu; cc wide.cu", {"wide.cu:1: error: ", "UTF-16"});
  expect(1, "cc uses.cu", {"wide.cu", "UTF-16"});
}

TEST_F(Command, LeavesNothingAfterASignal) {
  write_file("a.cu", "int main() {}");
  write_file("slow.sh", "echo $$ > started.tmp; mv started.tmp started; exec sleep 60");
  for (const std::string signal : {"INT", "TERM", "HUP"}) {
    EXPECT_GT(
        interrupt(R"("$GPUSIM_CC" -c a.cu --through=bash --through=slow.sh)", "[[ -e started ]]", signal)
            .status,
        128);
    EXPECT_TRUE(has_ended("started"));
    std::filesystem::remove("started");
    EXPECT_EQ(support::names_in("."), (Names{"a.cu", "slow.sh"}));
  }
}

TEST_F(Command, NamesAConversionThatItCannotSaturate) {
  write_file("a.cu", R"(__global__ void k(int* p, unsigned char* byte, float x) {
      *byte = x / 1e7F;
      *p = x;
    }
    int main() { int* p; cudaMalloc(&p, 8); k<<<1, 1>>>(p, (unsigned char*)(p + 1), 3e9F); })");
  expect(1, "cc a.cu -run",
         {"gpusim: unsupported: ", "converts 3e+09 to 'int' at a.cu:3", "found 1 mistake"});
}

TEST_F(Command, NamesAMissingReturn) {
  write_file("a.cu", R"(__device__ int twice(int x) { if (x > 0) return 2 * x; }
    __global__ void k(int x) { printf("%d", twice(x)); }
    int start(int x) { k<<<1, 1>>>(x); cudaDeviceSynchronize(); }
    int main(int argc, char**) { start(argc - 1); })");
  expect(1, "cc -include stdio.h a.cu -run",
         {"crash: kernel k at a.cu:1", "crash: the host at a.cu:3", "has to return a value"});
}

TEST_F(Unchecked, KeepsAKernelsWritesWhereNullChecksStay) {
  write_file("a.cu", R"(__global__ void k(int* p) { p[threadIdx.x] = 7; }
    int main() { int* p; cudaMallocHost(&p, 4); *p = 0; k<<<1, 1>>>(p); cudaDeviceSynchronize(); return *p; })");
  expect(7, "cc a.cu -fno-delete-null-pointer-checks -run --unchecked");
  expect(7, "cc a.cu -fno-delete-null-pointer-checks -run");
}

// It sees a race between host threads, and none in the simulator.
TEST_F(Unchecked, TakesThreadSanitizer) {
  write_file("a.cu", R"(#include <thread>
    int shared_count;
    __global__ void turn(int* p) {
      __shared__ int s[32];
      s[threadIdx.x] = threadIdx.x;
      __syncthreads();
      p[threadIdx.x] = s[31 - threadIdx.x];
    }
    int main(int argc, char**) {
      const auto work = [=] {
        int* p;
        cudaMallocHost(&p, 32 * sizeof(int));
        for (int i = 0; i < 50; ++i) turn<<<2, 32, 0, cudaStreamPerThread>>>(p);
        if (cudaStreamSynchronize(cudaStreamPerThread) != cudaSuccess || p[0] != 31) abort();
        if (argc > 1) ++shared_count;
      };
      std::thread a(work), b(work);
      a.join(), b.join();
    })");
  const support::Ending built = run("cc a.cu --unchecked -fsanitize=thread");
  if (built.has("cannot find") && built.has("tsan")) GTEST_SKIP() << "no ThreadSanitizer library";
  expect_silence("./a.out");
  expect(66, "./a.out race", {"data race"});
}

TEST_F(Unsimulated, NamesHaveTheirLines) {
  write_file("a.cu", R"(#include <cuda.h>
    __global__ void k(cudaTextureObject_t image,
                      float* p) {
      *p = tex2D<float>(1, 0, 0);
    }
    int main() {
      cuInit(0);
      cudaIpcOpenMemHandle(0, {}, 0);
    })");
  const support::Ending ending = run("cc a.cu");
  for (const char* line :
       {"a.cu:2: error: cudaTextureObject_t", "a.cu:7: error: cuInit", "a.cu:8: error: cudaIpcOpenMemHandle"})
    EXPECT_TRUE(support::has(ending.output, line + std::string(" is not simulated")));
  EXPECT_FALSE(ending.has("did you mean")) << ending.output;
}

TEST_F(Unsimulated, HeadersAndAssemblyHaveTheirLines) {
  for (const std::string header : {"<thrust/sort.h>", "<cublas_v2.h>", "<mma.h>", "<cuda/barrier>"})
    expect(1, "printf '\\n#include " + header + "' > a.cu; cc a.cu",
           {"a.cu:2: error: the header " + header + " is not simulated"});
  write_file("a.cu", "__global__ void k() {\nasm volatile(\"\" ::: \"memory\");\nasm volatile(\"exit;\"); }");
  expect(1, "cc a.cu", {"a.cu:3: error: inline PTX (asm) is not simulated"});
  write_file("a.cu", "int main() {\n  cudaThreadSynchronize();\n  return cudaDeviceProp().clockRate;\n}\n");
  expect(1, "cc a.cu",
         {"a.cu:2: error: cudaThreadSynchronize is not simulated, since CUDA 13 has removed it",
          "Use cudaDeviceGetAttribute with cudaDevAttrClockRate"});
}

TEST_F(Unsimulated, IsNotSaidOfASlip) {
  for (const char* slip : {"#include <cuda_runtim.h>", "void f() { cudaMemCpy(0, 0, 0); cudaMalloc(); }",
                           "__global__ void k() { __syncthread(); }", "void f() { nvtxRangePushA(\"\"); }"}) {
    write_file("a.cu", slip);
    const support::Ending ending = run("cc -c a.cu");
    EXPECT_TRUE(ending.has("a.cu:1:") && !ending.has("not simulated")) << ending.output;
  }
}

TEST_F(Unsimulated, IsSaidByThePlainCompilerToo) {
  write_file("a.cpp", "#include <cuda_runtime.h>\nvoid f() { cudaMallocArray(0, 0, 0); }");
  expect(1, R"("$CXX" -c a.cpp -I"${GPUSIM_CC%/*}/../gpusim/include")",
         {"a.cpp:2:", "cudaMallocArray is not simulated"});
  write_file("a.cpp", "\n#include <cublas_v2.h>");
  expect(1, R"("$CXX" -c a.cpp -I"${GPUSIM_CC%/*}/../gpusim/include")",
         {"a.cpp:2:", "<cublas_v2.h> is not simulated"});
}

}  // namespace
