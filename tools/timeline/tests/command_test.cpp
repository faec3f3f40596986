#include <csignal>

#include "run_timeline.h"

namespace timeline {
namespace {

namespace fs = std::filesystem;
using support::Names;
using support::names_in;
using support::read_file;
using support::write_file;

TEST_F(Command, OutputArgumentsAndStatusPassThrough) {
  EXPECT_TRUE(expect("sh -c 'echo \"$0\"; exit 5' --svg", 5, "--svg\n").has("made no"));
  EXPECT_TRUE(fs::is_empty("."));
}

TEST_F(Command, AMissingOrKilledProgramIsNamed) {
  expect("./absent", 127, "cannot run ./absent: No such file");
  expect("sh -c 'kill -KILL $$'", 137, "sh was ended by signal 9");
  write_file("here.cu", "text");
  expect("./here.cu", 126, "cannot run ./here.cu: Permission denied. Build it first");
}

TEST_F(Command, BadArgumentsAreRefusedBeforeTheRun) {
  expect("--help", 0, "Usage: timeline");
  for (const char* bad :
       {"--colour", "--svg absent/a.svg", "--svg .", "--svg a --trace ./a", "--load a", "--svg --trace"}) {
    expect(std::string(bad) + " touch ran", 2, "(see --help)");
  }
  expect("", 2, "name one program");
  EXPECT_TRUE(fs::is_empty("."));
}

// A recording that version 1.0.0 wrote, with every kind of operation.
class Kept : public Command {
 protected:
  Kept() { fs::copy_file(VERSION_1_RECORDING, "kept"); }
};

TEST_F(Kept, AnOldRecordingLoadsWhole) {
  const Output output = expect("--load kept --trace a.json", 0, "== one of each [");
  EXPECT_FALSE(output.has("timeline: ")) << output.output;
  EXPECT_EQ(shell("grep -c '\"ph\":\"X\"' a.json").output,
            shell("cut -f2 kept | grep -cE 'op|wait|range'").output);
}

TEST_F(Kept, ItLoadsTheSameHoweverItWasSaved) {
  const std::string clean = timeline("--load kept").output;
  for (const std::string change :
       {"sed 's/$/\\r/'", "sed '1s/^/\\xEF\\xBB\\xBF/'", "sed G", "head -c -1", "cat"}) {
    EXPECT_EQ(shell(change + " kept | COLUMNS=160 \"$TIMELINE\" --load /dev/stdin --save copy").output,
              clean);
    EXPECT_EQ(timeline("--load copy").output, clean) << change;
  }
  EXPECT_EQ(read_file("copy"), read_file("kept"));
}

TEST_F(Kept, NoSlipCostsAFile) {
  shell(
      "echo 'int main() {}' >mine.cu; echo true >run.sh; chmod +x run.sh; cp /bin/sh program; : >empty; "
      "echo '<svg/>' >old.svg; echo '{}' >in.json; ln kept hard; ln -s kept soft");
  const std::string before = shell("cksum *").output;
  for (const std::string option : {"--svg", "--trace", "--save"}) {
    for (const char* file : {" mine.cu", " run.sh", " program"})
      expect(option + file + " --load kept", 2, "is not a");
  }
  for (const char* slip :
       {"--svg ./run.sh ./run.sh", "--load kept --save hard", "--load soft --save kept",
        "--load - --save kept <kept", "--svg empty cat empty", "--trace in.json cat <in.json",
        "--trace in.json true --from=in.json", "--trace in.json sh -c 'cat <./in.json'", "--svg kept true",
        "--save old.svg true", "--load kept --svg old.svg >>old.svg"}) {
    expect(slip, 2, "would overwrite");
  }
  expect("--save kept --load old.svg", 1, "cannot read old.svg: it is not a recording, but a figure");
  expect("--save kept --load <(head -3 kept; echo 1)", 1, "line 4");
  expect("--svg old.svg true", 0, "old.svg was not written");
  EXPECT_NE(shell("ulimit -f 1; \"$TIMELINE\" --load kept --svg old.svg; exit").status, 0);
  EXPECT_EQ(shell("cksum *").output, before);
  EXPECT_EQ(shell("ls -d .draft*").status, 2);
}

TEST_F(Kept, StandardOutputMayBeAnOutputOrClosedOrFull) {
  expect("--load kept --svg a.svg --trace /dev/null --save /dev/null", 0, "== ");
  write_file("log", "earlier\n");
  expect("--load kept --svg /dev/stdout >>log", 0, "== ");
  EXPECT_EQ(read_file("log"), "earlier\n" + read_file("a.svg"));
  expect("--load kept --svg b.svg <&- >&-", 1, "cannot write to standard output");
  EXPECT_EQ(read_file("b.svg"), read_file("a.svg"));
  for (const char* arguments : {"--load kept >/dev/full", "--help >/dev/full"}) {
    expect(arguments, 1, "cannot write to standard output");
  }
  expect("--load kept --svg /dev/full", 1, "cannot write '/dev/full'");
}

TEST_F(Kept, ASignalEndsTheProgramAndItsChildrenAndKeepsTheRecording) {
  write_file("run.sh", "cat kept >>\"$TIMELINE_TRACE\"; sleep 600 & echo $! >pid; wait");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE}) {
    EXPECT_EQ(interrupt("\"$TIMELINE\" --save new sh run.sh", "test -s pid", std::to_string(signal)).status,
              128 + signal);
    EXPECT_TRUE(has_ended("pid"));
    EXPECT_EQ(read_file("new"), read_file("kept"));
    EXPECT_EQ(names_in("."), (Names{"kept", "new", "pid", "run.sh"}));
    shell("rm new pid");
  }
}

TEST_F(Kept, WorkThatIsNotDrawnIsNamed) {
  shell("sed '/\trange\t/s/347657/305600/' kept >short; printf '9137\\tuntimed\\thost nodes\\n' >>short");
  for (const std::string note : {"5 operations (34.4 us) outside the NVTX ranges", "not drawn: host nodes"}) {
    expect("--load short --svg a.svg", 0, note);
    EXPECT_TRUE(support::has(read_file("a.svg"), note));
  }
  EXPECT_FALSE(expect("--load short --whole", 0, "callbacks ").has("outside"));
  expect("--load short --whole --range one", 2, "not both");
}

TEST_F(Kept, ARunWithNoWorkLeavesItAlone) {
  expect("--save kept --load <(head -3 kept)", 0, "kept was not written");
  EXPECT_EQ(read_file("kept"), read_file(VERSION_1_RECORDING));
}

TEST_F(Command, DroppedAndDamagedRecordsAreReported) {
  write_file("dropped", "1\tbegin\t1\n1\tdropped\t12\n1\tend\n");
  expect("--load dropped", 0, "12 records dropped");
  write_file("damaged", "1\tbegin\t1\nhello\n");
  expect("--load damaged", 1, "line 2 of the trace");
  expect("--load absent", 1, "cannot read absent: No such file");
  expect("--load /dev/null", 1, "it is empty");
  expect("--load .", 1, "Is a directory");
}

using Recorder = Command;

TEST_F(Recorder, EachWayToOpenARangeIsRecorded) {
  expect("sh -c '\"$NVTX_RANGES\"; cut -f2,6 \"$TIMELINE_TRACE\" | xargs'", 0,
         "begin range wide range scoped range registered range pushed range started end\n");
}

TEST_F(Traced, AKeptRecordingDrawsTheSame) {
  const Output live = expect("--save kept --svg a.svg --trace a.json \"$ENDINGS\"", 0, "== <b>&\"?[2J [");
  EXPECT_EQ(timeline("--load kept").output, live.output);
  EXPECT_GT(fs::file_size("a.svg"), 0);
  EXPECT_GT(fs::file_size("a.json"), 0);
}

TEST_F(Traced, RangesAreChosenByName) {
  const Output output = expect("--range -first \"$PIPELINES\" 4096", 0, "== breadth-first");
  EXPECT_EQ(output.findings().size(), 2) << output.output;
  expect("--range absent \"$ENDINGS\"", 0, "no range with GPU work has 'absent' in its name");
}

TEST_F(Traced, WorkIsDrawnHoweverTheProgramEnds) {
  EXPECT_FALSE(expect("\"$ENDINGS\" fail", 3, "kernels ").has("stops short"));
  EXPECT_TRUE(expect("\"$ENDINGS\" crash", 137, "kernels ").has("stops short"));
  EXPECT_EQ(expect("\"$ENDINGS\" reset", 0, "kernels ").findings().size(), 1);
  EXPECT_FALSE(expect("\"$ENDINGS\" child", 0, "kernels ").has("stops short"));
  EXPECT_EQ(expect("\"$ENDINGS\" fork", 0, "kernels ").findings().size(), 1);
}

TEST_F(Traced, EachChildProcessGetsItsCharts) {
  EXPECT_EQ(expect("sh -c '\"$ENDINGS\" & \"$ENDINGS\"; wait'", 0, "== process ").findings().size(), 2);
}

// By the names in pipelines.cu.
const std::map<std::string, std::string>& expected_findings() {
  static const std::map<std::string, std::string> kinds{
      {"depth-first", ""},
      {"breadth-first", ""},
      {"stream per engine", ""},
      {"passes with waits", ""},
      {"passes with memsets", ""},
      {"set-up and result", ""},
      {"warm-up first", ""},
      {"baseline first", ""},
      {"ring of two", ""},
      {"non-blocking streams", ""},
      {"thread per chunk", ""},
      {"serial", "one-stream"},
      {"one stream", "one-stream"},
      {"one stream with waits", "one-stream"},
      {"kernel in default stream", "default-stream"},
      {"copies in default stream", "default-stream"},
      {"memset in default stream", "default-stream"},
      {"uploads in default stream", "default-stream"},
      {"waits between phases", "host-wait"},
      {"stream wait", "host-wait"},
      {"device wait after kernel", "host-wait"},
      {"engines with waits", "host-wait"},
      {"polling", "host-wait"},
      {"free in loop", "host-wait"},
      {"blocking download", "host-wait"},
      {"pageable chunks", "pageable"},
      {"pageable flag", "pageable"},
      {"narrow rows", "narrow-rows"},
      {"small copies", "small-copies"},
  };
  return kinds;
}

void expect_each_finding(const Output& output) {
  const auto found = output.findings();
  ASSERT_EQ(found.size(), expected_findings().size()) << output.output;
  for (const auto& [name, kinds] : expected_findings()) EXPECT_EQ(found.at(name), kinds) << name;
}

TEST_F(Traced, EachWayOfIssuingGetsItsFinding) {
  const Output large = expect("\"$PIPELINES\" 2097152", 0, "no error");
  expect_each_finding(large);
  if (!large.has("modelled times")) return;
  // So small a job gains little from some of the fixes.
  const Output small = expect("\"$PIPELINES\" 65536", 0, "no error");
  for (const auto& [name, kinds] : small.findings()) {
    const std::string& expected = expected_findings().at(name);
    if (name == "serial") {
      EXPECT_EQ(kinds, "small-frames");
      continue;
    }
    EXPECT_TRUE(kinds.empty() || kinds == expected) << name << ": " << kinds;
    if (expected == "narrow-rows" || expected == "small-copies" || expected.empty()) continue;
    // The mended job keeps its memsets, and of the right ways only this one has them.
    const char* mended = name == "memset in default stream" ? "non-blocking streams" : "depth-first";
    large.expect_true_saving(name, mended);
    if (!kinds.empty()) small.expect_true_saving(name, mended);
  }
}

TEST_F(Traced, AdviceSavesWhatItSaysOrIsLeftOut) {
  const Output output = expect("\"$CURES\" 65536", 0, "no error");
  const auto found = output.findings();
  for (const char* name : {"only copies", "long pause"}) EXPECT_EQ(found.at(name), "") << name;
  if (!output.has("modelled times")) return;  // the rest depends on the speed of a real host's calls
  EXPECT_EQ(found.at("a column of a wide matrix"), "");
  for (const auto& [name, kind] :
       std::map<std::string, std::string>{{"frames", "small-frames"},
                                          {"blocking frames", "small-frames"},
                                          {"lone kernels", "small-frames"},
                                          {"pageable upload", "pageable"},
                                          {"one field of four", "narrow-rows"},
                                          {"new memory for each round", "allocation"},
                                          {"scattered pieces", "small-copies"}}) {
    EXPECT_EQ(found.at(name), kind) << name;
    output.expect_true_saving(name, name + ", mended", kind == "small-frames" ? 32 : 1);
  }
  EXPECT_EQ(found.at("pageable rows"), "small-copies pageable");
  output.expect_true_saving("pageable rows", "pageable rows, mended");
}

TEST_F(Traced, NewerWaysToIssueWorkShow) {
  const Output output = expect("\"$FEATURES\"", 0, "no error, 2 host functions ran");
  for (const char* part : {"includes 32 graph launches", "includes 2 stream-ordered allocations and frees",
                           "cudaMemcpy3DAsync", "\ncallbacks ", "\nthread 2 "})
    EXPECT_TRUE(support::has(output.output, part));
  EXPECT_FALSE(output.has("could not be timed")) << output.output;
  if (output.has("== batch ")) {
    EXPECT_TRUE(support::has(output.output, "includes 100 batched copies"));
  }
  if (!output.has("modelled times")) return;
  EXPECT_EQ(output.findings().at("batch"), "small-copies");
  output.expect_true_saving("calls", "graph", 32);

  // Managed memory is tested on the simulator only.
  const Output managed = expect("\"$FEATURES\" managed", 0, "\npage faults ");
  EXPECT_EQ(managed.findings().at("faulting"), "page-faults");
  EXPECT_EQ(managed.findings().at("prefetched"), "");
  managed.expect_true_saving("faulting", "prefetched");
  managed.expect_true_saving("host faulting", "host prefetched");
  expect("--whole \"$FEATURES\" managed", 0, "of the host's own work before the first operation");
}

TEST_F(Traced, AProgramWithNoRangeGetsItsFinding) {
  for (const std::string name :
       {"depth-first", "kernel in default stream", "pageable chunks", "stream wait"}) {
    const Output output = expect("\"$PIPELINES\" 2097152 '" + name + "'", 0, "== whole run");
    EXPECT_EQ(output.findings()["whole run"], expected_findings().at(name)) << output.output;
  }
}

}  // namespace
}  // namespace timeline
