#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "analysis/text.h"
#include "sketch.h"

namespace timeline {
namespace {

constexpr Time kUs = 1000;

using Names = std::vector<std::string>;

Names chart_names(Sketch& sketch) {
  Names names;
  for (const Report& report : sketch.reports()) names.push_back(report.chart.name);
  return names;
}

TEST(Charts, ARangeLeavesOutTheWarmUp) {
  Sketch s;
  s.chunk(1, 0, 10);
  s.chunk(1, 100, 10);
  s.range("empty", 50, 60);
  s.range("timed", 99, 131);
  ASSERT_EQ(chart_names(s), Names{"timed"});
  EXPECT_EQ(s.reports()[0].chart.operations.size(), 3);
  EXPECT_EQ(s.reports()[0].chart.elapsed(), 32);
}

TEST(Charts, WithNoRangeStartUpIsLeftOut) {
  Sketch s;
  s.process.waits.push_back({.start = 0, .end = 500, .name = "cudaMalloc"});
  s.add(Kind::memset, 0, 500, 501);
  s.chunk(1, 9000, 10);
  EXPECT_EQ(s.reports().at(0).chart.start, 9000);
  EXPECT_EQ(s.reports().at(0).chart.elapsed(), 30);
  EXPECT_EQ(make_charts(s.process).outside.size(), 1);
  EXPECT_EQ(make_whole_chart(s.process).shown.at(0).operations.size(), 4);
}

TEST(Charts, ANestedRangeGetsAChartOnlyIfItHoldsAJob) {
  Sketch s;
  s.chunk(1, 10, 10);
  s.range("step", 10, 20);
  s.range("job", 5, 45);
  s.range("main", 0, 50);
  EXPECT_EQ(chart_names(s), (Names{"main", "job"}));
}

TEST(Charts, RangesThatOnlyIssueWorkShareAChart) {
  Sketch s;
  for (Time k = 0; k < 3; ++k) {
    s.add(Kind::upload, k + 1, 100 + 10 * k, 110 + 10 * k).issued = 2 * k;
    s.range("chunk " + std::to_string(k), 2 * k, 2 * k + 1);
  }
  EXPECT_EQ(chart_names(s), Names{"chunk 0 ... chunk 2"});
}

TEST(Charts, AMarkedLoopShowsItsLastPass) {
  Sketch s;
  for (Time k = 0; k < 500; ++k) {
    s.chunk(1, 10 * k, 1);
    s.range("pass", 10 * k, 10 * k + 5);
  }
  const Charts charts = make_charts(s.process);
  ASSERT_EQ(charts.shown.size(), 1);
  EXPECT_EQ(charts.shown[0].start, 4990);
  EXPECT_EQ(charts.left_out, 499);
}

TEST(Usage, OneCopyEngineCarriesBothDirections) {
  Sketch s;
  s.add(Kind::upload, 1, 0, 20);
  s.add(Kind::kernel, 1, 20, 50);
  s.add(Kind::download, 1, 60, 80);
  EXPECT_EQ(s.reports()[0].usage.active, 70);
  EXPECT_EQ(s.reports()[0].usage.best, 30);
  EXPECT_EQ(s.reports()[0].usage.bottleneck.second, Engine::kernels);
  s.process.devices[0].copy_engines = 1;
  EXPECT_EQ(s.reports()[0].usage.best, 40);
  EXPECT_EQ(s.reports()[0].usage.bottleneck.second, Engine::copy);
}

TEST(Usage, IntervalsAgreeWithCountingEveryMoment) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): a failure must repeat
  for (int round = 0; round < 200; ++round) {
    Intervals intervals;
    std::vector<bool> covered(120);
    for (auto n = random() % 12; n > 0; --n) {
      const auto start = static_cast<Time>(random() % 100);
      const auto length = static_cast<Time>(random() % 20);
      intervals.add(start, start + length);
      std::fill_n(covered.begin() + start, length, true);
    }
    EXPECT_EQ(intervals.length(), std::ranges::count(covered, true));
  }
}

TEST(Findings, AWaitIsNamedOnceWithItsLineAndFix) {
  Sketch s;
  for (Time k = 0; k < 4; ++k) {
    s.chunk(k + 1, 400 * k * kUs, 100 * kUs);
    s.process.waits.push_back(
        {0, (400 * k + 210) * kUs, (400 * k + 310) * kUs, "cudaFree", "/home/me/job.cu:12"});
  }
  const std::vector<Finding> findings = s.reports()[0].findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].kind, "host-wait");
  EXPECT_TRUE(findings[0].text().starts_with("cudaFree (job.cu:12) ")) << findings[0].text();
  EXPECT_TRUE(findings[0].text().find(
                  "(3 times). Allocate before the pipeline and free after it. That would save about ") !=
              std::string::npos);
}

TEST(Findings, StepsThatKeepAllEnginesBusyMayEndInAWait) {
  Sketch s;
  for (Time step = 0; step < 6; ++step) {
    if (step < 4) s.add(Kind::upload, 1, 20 * step, 20 * step + 10);
    if (step >= 1 && step < 5) s.add(Kind::kernel, 2, 20 * step, 20 * step + 10);
    if (step >= 2) s.add(Kind::download, 3, 20 * step, 20 * step + 10);
    s.process.waits.push_back({0, 20 * step + 1, 20 * step + 11, "cudaDeviceSynchronize"});
  }
  EXPECT_TRUE(s.reports()[0].findings.empty());
}

TEST(Findings, WaitingForEachGpuInTurnIsAHostWait) {
  Sketch s;
  for (std::uint32_t gpu = 0; gpu < 2; ++gpu) {
    const Time start = 500 * kUs * gpu;
    s.chunk(1, start, 100 * kUs);
    s.chunk(2, start + 100 * kUs, 100 * kUs);
    s.process.waits.push_back({0, start + 301 * kUs, start + 401 * kUs, "cudaDeviceSynchronize"});
  }
  for (std::size_t i = 6; i < 12; ++i) s.process.operations[i].device = 1;
  const std::vector<Finding> findings = s.reports()[0].findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].kind, "host-wait");
}

TEST(Findings, ACallThatHappensToBeSlowIsNoBarrier) {
  for (const std::string call : {"cudaLaunchKernel", "cudaMemcpyAsync", "cudaDeviceSynchronize"}) {
    Sketch s;
    for (Time k = 0; k < 4; ++k) {
      s.add(Kind::upload, k + 1, 100 * k * kUs, 100 * (k + 1) * kUs).issued = k;
      s.add(Kind::kernel, k + 1, (900 + 100 * k) * kUs, (1000 + 100 * k) * kUs).issued = 900 * kUs + k;
    }
    s.process.waits.push_back({0, 10, 900 * kUs, call});
    const Report report = s.reports()[0];
    EXPECT_EQ(report.findings.size(), call == "cudaDeviceSynchronize" ? 1 : 0) << call;
    EXPECT_EQ(report.doubt.find("first launch") != std::string::npos, call == "cudaLaunchKernel")
        << report.doubt;
  }
}

TEST(Findings, FetchingOneNumberIsNoFault) {
  Sketch s;
  s.add(Kind::kernel, 0, 0, 400 * kUs);
  Operation& result = s.add(Kind::download, 0, 401 * kUs, 700 * kUs);
  result.issued = kUs;
  result.pageable = true;
  EXPECT_EQ(s.reports()[0].findings.size(), 2);  // for a MiB
  result.bytes = 4;
  result.end = 403 * kUs;
  EXPECT_TRUE(s.reports()[0].findings.empty());
  EXPECT_EQ(s.reports()[0].doubt, "");
}

TEST(Findings, WhereNoRuleExplainsTheLossItSaysSo) {
  for (const Time spacing : {300 * kUs, 3000 * kUs}) {
    Sketch s;
    for (Time k = 0; k < 4; ++k) s.chunk(k + 1, spacing * k, 100 * kUs);
    EXPECT_TRUE(s.reports()[0].findings.empty());
    EXPECT_NE(s.reports()[0].doubt.find("cannot tell whether the host"), std::string::npos);
    for (Operation& op : s.process.operations) op.issued /= 1000;
    EXPECT_TRUE(s.reports()[0].findings.empty());
    EXPECT_NE(s.reports()[0].doubt.find("cannot tell why. Look for a cudaEventRecord"), std::string::npos);
  }
}

TEST(Findings, SmallFramesAreOneThreadsLoop) {
  for (const std::uint64_t threads : {1, 2}) {
    Sketch s;
    for (Time k = 0; k < 16; ++k) {
      const std::uint64_t thread = k % threads;
      Operation& kernel = s.add(Kind::kernel, 1, (10 * k + 5) * kUs, (10 * k + 8) * kUs);
      kernel.issued = 10 * k * kUs, kernel.thread = thread;
      s.process.waits.push_back({thread, (10 * k + 3) * kUs, (10 * k + 9) * kUs, "cudaStreamSynchronize"});
    }
    EXPECT_EQ(s.reports()[0].findings.size(), threads == 1 ? 1 : 0);
  }
}

TEST(Findings, ARangeMayMarkOneFrameOfALoop) {
  for (const Time frames : {1, 12}) {
    Sketch s;
    for (Time k = 0; k < frames; ++k) {
      s.chunk(1, 20 * k * kUs, 3 * kUs);
      s.process.waits.push_back({0, (20 * k + 7) * kUs, (20 * k + 12) * kUs, "cudaStreamSynchronize"});
    }
    for (Operation& op : s.process.operations) op.bytes /= 1024;
    s.range("frame", 0, 13 * kUs);
    const std::vector<Finding> findings = s.reports()[0].findings;
    ASSERT_EQ(findings.size(), frames == 12 ? 1 : 0);
    if (findings.empty()) continue;
    EXPECT_TRUE(contains(findings[0].cause, "a small frame of 3 operations")) << findings[0].cause;
  }
}

TEST(Findings, AFixThatNeedsAnotherSaysSo) {
  Sketch s;
  s.chunk(0, 0, 1000 * kUs);
  s.process.operations[0].pageable = s.process.operations[2].pageable = true;
  s.process.operations[1].end = 1500 * kUs;
  s.process.operations.erase(s.process.operations.begin());
  s.process.operations[1].issued = 1001 * kUs;
  s.process.operations[1].start = 1500 * kUs;
  s.process.waits.push_back({0, 1001 * kUs, 3000 * kUs, "cudaMemcpy"});
  s.process.devices[0].link_mbs = s.process.devices[0].both_mbs = 2000;
  const std::vector<Finding> findings = s.reports()[0].findings;
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].gain, "would save about 970 us (49 %)");
  EXPECT_TRUE(findings[1].gain.ends_with("after the other fixes")) << findings[1].text();
}

TEST(Findings, PageFaultsCountInKernelsOnTheHostAndAsMigrations) {
  constexpr std::uint64_t kBytes = 1'000'000;  // a prefetch takes 100 us
  for (const std::string who : {"kernel fill", "the host (job.cu:9)", "a kernel"}) {
    for (const Time lost : {110 * kUs, 900 * kUs}) {
      Sketch s;
      s.process.devices[0].link_mbs = s.process.devices[0].both_mbs = 10'000;
      s.add(Kind::kernel, 1, 0, who.starts_with("the host") ? 1000 * kUs - lost : 1000 * kUs).name = "fill";
      if (who.starts_with("the host")) {
        s.process.waits.push_back({0, 1000 * kUs - lost, 1000 * kUs, "page faults", "job.cu:9", kBytes});
      } else {
        Operation& op = who == "a kernel" ? s.add(Kind::upload, 9, 1, 1 + lost) : s.process.operations[0];
        op.bytes = op.kind == Kind::upload ? kBytes : 0;
        op.faulted_bytes = kBytes;
        op.fault_time = lost;
      }
      const std::vector<Finding> findings = s.reports().at(0).findings;
      ASSERT_EQ(findings.size(), lost == 900 * kUs ? 1 : 0) << who;
      if (findings.empty()) continue;
      EXPECT_TRUE(findings[0].cause.starts_with(who + " waits")) << findings[0].text();
      EXPECT_EQ(findings[0].gain, "would save about 800 us (80 %)");
    }
  }
}

TEST(Findings, ALongChartSavesTheSameShareAsAShortOne) {
  const auto share_saved = [](Time copies) {
    Sketch s;
    for (Time i = 0; i < copies; ++i)
      s.add(Kind::upload, 1, 10 * kUs * i, 10 * kUs * i + 2 * kUs).bytes = 256;
    s.add(Kind::kernel, 1, 10 * kUs * copies, 20 * kUs * copies);
    const std::string gain = s.reports().at(0).findings.at(0).gain;
    return gain.substr(gain.find('('));
  };
  EXPECT_EQ(share_saved(100'000), share_saved(10'000));
}

TEST(Findings, TheHostsOwnWorkExplainsAnIdleGpu) {
  Sketch s;
  s.add(Kind::kernel, 1, 0, 100 * kUs);
  s.add(Kind::kernel, 1, 900 * kUs, 1000 * kUs);
  s.range("job", 0, 1000 * kUs);
  s.process.host_work.push_back({0, 50 * kUs, 900 * kUs});
  EXPECT_TRUE(s.reports()[0].doubt.ends_with("its own code for 800 us.")) << s.reports()[0].doubt;
}

TEST(Text, NamesBecomePrintable) {
  EXPECT_EQ(printable("größe \xe2\x82\xac"), "größe \xe2\x82\xac");
  EXPECT_EQ(printable("a\033[0m\n\xff\xc2\x9b\xef\xbf\xbf\xe2\x82"), "a?[0m??????");
  EXPECT_EQ(printable(std::string("a\0b", 3)), "a?b");
  EXPECT_EQ(printable("ööö", 2), "öö...");
}

TEST(Text, QuantitiesKeepThreeDigits) {
  EXPECT_EQ(time_text(4'523'000), "4.52 ms");
  EXPECT_EQ(time_text(999'900), "999.9 us");
  EXPECT_EQ(bytes_text(1023), "1023 B");
  EXPECT_EQ(bytes_text(65536), "64 KiB");
}

}  // namespace
}  // namespace timeline
