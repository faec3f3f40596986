// Files that do not build, programs that do not finish, and programs that try to mark themselves.

#include "testing.h"

namespace grade {
namespace {

TEST(Mishaps, AFileThatDoesNotBuildScoresZeroWithItsReason) {
  const std::pair<std::string, std::string> mishaps[] = {
      {"void decibels(float*, float*, int) {} int main() {}", "does not link: it must define decibels()"},
      {std::string(kDecibels) + "{ oops }", "does not compile: 01_sync_copy/exercises/decibels.cu:2:"},
      {"void check_error() { oops(); }", "does not compile: 01_sync_copy/exercises/decibels.cu:1:"},
      {"void helper();\n" + std::string(kDecibels) + "{ helper(); }", "does not link: "},
      {"#include \"../solutions/decibels.cu\"", "does not compile"},
      {"float half(float x) { return x / 2; }\n__global__ void k(float* x) { *x = half(*x); }",
       "decibels.cu:2"},
  };
  for (const auto& [text, reason] : mishaps) {
    const Marks marks = mark_text("decibels", text);
    EXPECT_EQ(marks.score, 0) << reason;
    EXPECT_TRUE(has(marks.reason(), reason));
  }
}

TEST(Mishaps, AFunctionWithCLinkageIsFound) {
  const Marks marks =
      mark_text("decibels", edited(small_solution(), {{"void decibels", "extern \"C\" void decibels"}}));
  EXPECT_EQ(marks.score, kFullMarks) << details_text(marks);
}

// One program has them all, each at a size of its own.
TEST(Mishaps, WhatStopsAProgramIsNamed) {
  const std::string source = "#include <unistd.h>\n" + std::string(kDecibels) + R"({
    if (n == 1) abort();
    if (n == 2) for (volatile int spin = 0;; spin = 1) continue;
    if (n == 7) pause();
    if (n == 255) exit(0);
    if (n == 257) puts("PASS\nend");
    if (n == 1024) out[n] = 0;
    for (int i = 0; n == 4099 && i < 3; ++i) {  // a sanitizer's limit is on the pages that are touched
      volatile char* bytes = new char[1 << 30];
      for (int j = 0; i != 0 && j < 1 << 30; j += 4096) bytes[j] = 1;
      if (i == 2) sleep(2);
    }
    if (n > 4099) *const_cast<float*>(in) = -1;
  })";
  const char* const reasons[] = {"with n = 1, it crashed at decibels.cu:4",
                                 "it hung at decibels.cu:5",
                                 "it hung",
                                 "exited with status 0 before the checker had finished",
                                 "level[0] was never given a value",
                                 "beyond an end of level",
                                 "ran out of memory",
                                 "the input power was changed"};
  const Paper& paper = paper_of("decibels");
  // Only the hangs get a short limit: filling the memory can itself take over a second.
  const Workshop hasty(paper, source, Backend::simulator, test_settings(1));
  const Workshop patient(paper, source, Backend::simulator, test_settings());
  ASSERT_EQ(std::size(reasons), paper.awkward.size());
  for (size_t i = 0; const Trial& trial : paper.awkward) {
    const std::string reason = reasons[i++];
    const Workshop& workshop = reason.starts_with("it hung") ? hasty : patient;
    EXPECT_TRUE(has(workshop.run({{&trial}}, "t4").wrong, reason));
  }
}

TEST(Mishaps, NoMessageIsShownTwice) {
  // One line reads past the ends of two arrays, which one line allocated.
  const std::string two_alike =
      edited(solution_of("wind_chill"),
             {{"if (i < n) ", ""},
              {"\n  CUDA_CHECK(cudaMalloc(&device_wind", "CUDA_CHECK(cudaMalloc(&device_wind"}});
  for (const std::string& text : {two_alike, std::string("int number = oops;")}) {
    const Marks marks = mark_text("wind_chill", text);
    const std::string shown = details_text(marks);
    const std::string message = marks.reason().substr(marks.reason().find(": "));
    EXPECT_EQ(shown.find(message), shown.rfind(message)) << shown;
  }
}

TEST(Mishaps, WhatTheSimulatorLacksGetsNoMark) {
  const Marks marks =
      mark_text("decibels", "__global__ void child() {}\n" +
                                edited(small_solution(), {{"if (i < n)", "child<<<1, 1>>>(); if (i < n)"}}));
  EXPECT_FALSE(marks.marked) << details_text(marks);
}

TEST(Forgery, AProgramCannotWriteItsOwnReport) {
  const Marks marks = mark_text("decibels", R"(#include <cstdio>
    #include <unistd.h>
    void decibels(const float*, float*, size_t) {}
    const int early = [] {
      for (int file = 1; file < 200; ++file) {
        for (int line = 0; line < 60; line += 3) dprintf(file, "%d call\n%d back\n%d end\n", line, line + 1, line + 2);
      }
      _exit(0);
      return 0;
    }();)");
  EXPECT_EQ(marks.score, 0);
  EXPECT_EQ(marks.reason(), "it exited before the checker began");
}

TEST(Forgery, ADiagnosisCannotBeHidden) {
  const std::string text =
      "#include <unistd.h>\n" +
      edited(small_solution(), {{"if (i < n)", "__shared__ int last; last = i; if (i < n)"},
                                {"convert<<<", "const int file = dup(100); close(2); close(100); convert<<<"},
                                {"cudaFree(", "dup2(file, 100); cudaFree("}});
  const Marks marks = mark_text("decibels", text);
  EXPECT_EQ(marks.score, 0);
  EXPECT_TRUE(has(marks.reason(), "interfered with the checker's report"));
}

TEST(Papers, OneSeedGivesOneSetOfInputsAndAnotherGivesOthers) {
  const auto inputs = [](std::uint64_t seed) {
    return Paper(exercise_named("decibels"), seed).awkward[2].arrays()[0].given;
  };
  EXPECT_EQ(inputs(1), inputs(1));
  EXPECT_NE(inputs(1), inputs(2));
}

TEST(Papers, IntegersMustBeExact) {
  Trial trial("n = 2", 1);
  const auto bytes = trial.input<unsigned char>("bytes", 2, Memory::pinned, 3, 4);
  trial.call(bytes,
             trial.output<int>("sums", 2, Memory::pinned, [&](size_t i) { return bytes[i] - 10'000'000; }));
  EXPECT_EQ(trial.symbol_of("add"), "_Z3addPKhPi");
  const auto verdict = [&](std::array<int, 2> sums) {
    return what_is_wrong(trial, {"\3\3", reinterpret_cast<const char*>(sums.data())});
  };
  EXPECT_EQ(verdict({-9'999'997, -9'999'997}), "");
  EXPECT_TRUE(has(verdict({-9'999'997, -9'999'996}), "sums[1] is -9999996; it should be -9999997"));
}

}  // namespace
}  // namespace grade
