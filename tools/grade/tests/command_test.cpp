// The grade command, with files as students really hand them in.

#include <csignal>

#include "testing.h"

namespace grade {
namespace {

using support::Ending;

TEST_F(Command, OneFileShowsEveryCheckAsTheDocsDo) {
  const auto answers = wrong_answers();
  const Answer& answer = *std::ranges::find(answers, "uploads the output too", &Answer::about);
  write_file("wind_chill.cu", edited(solution_of("wind_chill"), answer.edits));
  const Ending ending = grade("wind_chill.cu");
  EXPECT_EQ(ending.status, 1);
  const std::string page = read_file(root() / "docs/exercises.md");
  const std::size_t start = page.find("wind_chill: 7 of 10");
  EXPECT_TRUE(has(ending.output, page.substr(start, page.find("```", start) - start)));
  EXPECT_TRUE(has(ending.output, "the timed call"));
}

TEST_F(Command, FilesAsStudentsSaveThemMarkTheSame) {
  std::string windows = "\xEF\xBB\xBF// caf\xE9\r\n";
  for (const char c : solution_of("wind_chill")) windows += c == '\n' ? "\r\n" : std::string(1, c);
  write_file("my work/week 1; $(final)/Wind_Chill.CU", windows);
  write_file("my work/a/b/c/decibels.cu", small_solution());
  write_file("my work/backup/decibels.cu", small_solution());
  write_file("my work/__MACOSX/decibels.cu", "resource fork");
  write_file("my work/.history/decibels.cu", "old");
  write_file("my work/a/common/check.h", "#error the student's own");
  const Ending ending = shell("GPUSIM_FAIL_CALL=1 GPUSIM_DEVICES=none \"$GRADE\" --only 01 'my work'");
  EXPECT_EQ(ending.status, 0);
  EXPECT_TRUE(has(ending.output, "20/20"));
}

TEST_F(Command, TheRestAreMarkedAndGradescopeGetsThemAll) {
  write_file("work/wind_chill.cu", solution_of("wind_chill"));
  write_file("work/decibels.cu", kDecibels + std::string(R"({ puts("\"\\\t\x1b[2J\xff"); abort(); })"));
  write_file("work/smooth.cu", "\xFF\xFE/");
  write_file("work/edges.cu", std::string(2 << 20, ' '));
  fs::create_symlink(root() / "04_streams_depth/solutions/kepler.cu", "work/kepler.cu");
  const Ending ending = grade("--json results.json work");
  EXPECT_EQ(ending.status, 1);
  for (const char* part : {" 10/140", "it crashed", "is saved as UTF-16", "is larger than 1 MiB",
                           "missing: no kepler.cu", "work/kepler.cu is a link"}) {
    EXPECT_TRUE(has(ending.output, part));
  }
  write_file("read.cmake", R"(
    file(READ results.json json)
    string(JSON count LENGTH "${json}" tests)
    string(JSON total GET "${json}" score)
    string(JSON name GET "${json}" tests 0 name)
    string(JSON score GET "${json}" tests 0 score)
    string(JSON out_of GET "${json}" tests 1 max_score)
    string(JSON output GET "${json}" tests 1 output)
    message("${count} ${total} ${name} ${score} ${out_of} ${output}"))");
  const std::string parsed = shell("\"$CMAKE\" -P read.cmake").output;
  EXPECT_TRUE(has(parsed, "14 10 01_sync_copy/wind_chill 10 10 decibels: 0 of 10\n"));
  EXPECT_TRUE(has(parsed, "\n\"\\??[2J?\n"));
}

TEST_F(Command, RefusesBadArgumentsAndLosesNothing) {
  write_file("work/polar.cu", "precious");
  write_file("work/smooth.cu", "");
  write_file("notes.cu", "");
  write_file("notes.md", "Ann, Bo, Cy\n");
  write_file("marks.csv", "student,total,notes\n");
  write_file("results.json", "{}");
  shell("ln work/smooth.cu hard; ln -s work/polar.cu soft.csv");
  const std::string before = shell("cksum * work/*").output;
  const std::pair<std::string, std::string> refusals[] = {
      {"", "name a file or a folder"},
      {"nowhere", "nowhere is no file or folder"},
      {"notes.cu", "not named after an exercise"},
      {"--fast work", "unknown option --fast"},
      {"work --json", "--json needs a value"},
      {"--json work/polar.cu work", "would overwrite"},
      {"--json hard work", "would overwrite 'work/smooth.cu'"},
      {"--csv soft.csv .", "would overwrite './work/polar.cu'"},
      {"--json marks.csv work", "not a JSON file"},
      {"--csv results.json .", "not a CSV file"},
      {"--csv notes.md .", "not a CSV file"},
      {"--json --only work", "the file's name is missing"},
      {"--json nowhere/results.json work", "cannot write"},
      {"--json work work", "cannot write"},
      {"--json a --csv b work", "--json is for one student"},
      {"--csv marks.csv work", "holds no student's folder"},
      {"--csv marks.csv work/polar.cu", "--csv takes one folder"},
      {"--student ann work", "--student is for a class"},
      {"--student ann --csv new.csv .", "no student has the name or id 'ann'"},
      {"--watch --json a work", "--watch writes no file"},
      {"--only 08 work", "not '08'"},
      {"--only 01 work/polar.cu", "leaves out every file"},
      {"--jobs 0 work", "--jobs takes a number"},
      {"--seed 1x work", "--seed takes a number"},
      {"--help >/dev/full", "cannot write to standard output"},
  };
  for (const auto& [arguments, message] : refusals) {
    const Ending ending = grade(arguments);
    EXPECT_EQ(ending.status, 2) << message;
    EXPECT_TRUE(has(ending.output, message));
  }
  EXPECT_EQ(shell("cksum * work/*").output, before);
  EXPECT_EQ(grade("--help").status, 0);
}

TEST_F(Command, WithItsStreamsClosedTheFileHoldsOnlyMarks) {
  fs::create_directories("class/ann");
  EXPECT_EQ(grade("--only polar --seed 1 --csv marks.csv class <&- >&- 2>&-").status, 2);
  EXPECT_EQ(read_file("marks.csv"),
            "student,polar,total,notes,flags,id,late,submitted,seed\n"
            R"("ann",0,0,"polar: missing: no polar.cu","","","","",1)"
            "\n");
}

TEST_F(Command, ASignalLeavesOldMarksAndNoScratchFolderOrChild) {
  write_file("work/decibels.cu", "#include <unistd.h>\n" + std::string(kDecibels) + R"({
    FILE* file = fopen("pid", "w"); fprintf(file, "%d", getpid()); fclose(file); pause(); })");
  write_file("results.json", "{}");
  for (const int signal : {SIGTERM, SIGQUIT}) {
    const std::string command = R"("$GRADE" --allow-unconfined --json results.json work)";
    EXPECT_EQ(interrupt(command, R"(grep -sh . "$TMPDIR"/*/work/pid >pid)", std::to_string(signal)).status,
              128 + signal);
    EXPECT_TRUE(has_ended("pid"));
    fs::remove("pid");
  }
  EXPECT_EQ(read_file("results.json"), "{}");
  EXPECT_EQ(support::names_in("."), (support::Names{"results.json", "work"}));
}

TEST_F(Command, APartialFileKeepsTheMarksOfARunThatIsCutShort) {
  write_file("submission/decibels.cu", small_solution());
  write_file("submission/pyrometer.cu", "#include <unistd.h>\nvoid pyrometer(size_t) { pause(); }");
  fs::create_directory("results");
  shell(R"("$GRADE" --allow-unconfined --jobs 1 --partial --json results/results.json submission &
    until grep -Eqs '"score": ?10' results/results.json || ! kill -0 $!; do sleep 0.05; done; kill $!; wait)");
  const std::string results = read_file("results/results.json");
  for (const char* part : {"decibels: 10 of 10", "pyrometer must be marked by hand", "cut short"})
    EXPECT_TRUE(has(results, part));
}

TEST_F(Command, WatchingMarksEachSaveAndThenPointsOn) {
  write_file("decibels.cu", "oops");
  write_file("solved", small_solution());
  const Ending ending = shell(R"(timeout 100 "$GRADE" --watch decibels.cu >shown &
    until grep -qs Waiting shown || ! kill -0 $!; do sleep 0.05; done
    rm decibels.cu; sleep 0.3; mv solved decibels.cu; wait $!)");
  EXPECT_EQ(ending.status, 0);
  for (const char* part :
       {"decibels: 0 of 10", "decibels: 10 of 10", "--watch 02_pinned/exercises/pyrometer.cu"})
    EXPECT_TRUE(has(read_file("shown"), part));
  EXPECT_FALSE(has(read_file("shown"), "missing"));
}

TEST_F(Command, WorksWhenInstalledAndBlamesNoStudentForAMissingPart) {
  ASSERT_TRUE(shell(R"(for tool in grade gpusim; do
    "$CMAKE" --install "${GRADE%/*}/../tools/$tool" --prefix "$PWD/a prefix" || exit; done)")
                  .succeeded());
  write_file("work/decibels.cu", small_solution());
  const std::string command = "'a prefix/bin/grade' --only decibels work";
  EXPECT_EQ(shell(command).status, 0);
  ASSERT_TRUE(fs::remove("a prefix/lib/gpusim/libgpusim.a"));
  const Ending ending = shell(command);
  EXPECT_EQ(ending.status, 2);
  EXPECT_TRUE(has(ending.output, "cannot build an empty program"));
}

}  // namespace
}  // namespace grade
