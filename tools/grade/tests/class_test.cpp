// A class as it arrives: platforms' downloads, archives, rival files, likenesses, and runs that are cut
// short.

#include <csignal>

#include "likeness.h"
#include "testing.h"

namespace grade {
namespace {

using support::Ending;

class Class : public Command {
 protected:
  static std::string starter() { return original_starter(exercise_named("decibels")); }

  // Runs `cmake -E tar` in a folder, which then goes.
  void pack(const std::string& folder, const std::string& archive, const std::string& names = "*") const {
    fs::create_directories(fs::absolute(archive).parent_path());
    const std::string how = archive.ends_with(".zip") ? "cf \"$to\" --format=zip " : "czf \"$to\" ";
    ASSERT_TRUE(shell("export LC_ALL=C.UTF-8; to=$PWD/'" + archive + "'; (cd '" + folder +
                      "' && \"$CMAKE\" -E tar " + how + names + ") && rm -r '" + folder + "'")
                    .succeeded());
  }

  // A line for each student: name, id, lateness, and the files that would be marked.
  static std::string roll_of(const fs::path& download) {
    const Roster roster(download, {}, test_settings().confined);
    std::string roll;
    for (const Person& person : roster.people) {
      const Submission submission(person.pieces, test_settings().confined);
      roll += person.name + '|' + person.id + (person.late.value_or(false) ? "|late" : "");
      for (const Source& source : submission.choose(exercise_named("decibels")).sources)
        roll += '|' + source.name;
      for (const std::string& note : submission.notes()) roll += "|note: " + note;
      roll += '\n';
    }
    for (const std::string& name : roster.left_out) roll += "left out: " + name + '\n';
    return roll;
  }

  static std::string row_of(const std::string& name) {
    const std::string rows = read_file("marks.csv");
    const size_t start = rows.find("\n\"" + name + "\",") + 1;
    return rows.substr(start, rows.find('\n', start) - start);
  }
};

TEST_F(Class, CanvasZippedOrNot) {
  write_file("all/ash_1001_501_decibels.cu", "a");
  write_file("all/ash_1001_502_week 2.cu", "b");
  write_file("all/ash_1002_503_decibels-2.cu", "a");
  write_file("all/núñez_LATE_1003_504_Decibels.cu.txt", "a");
  write_file("all/team_7_1004_link.html", "");
  write_file("all/yew_1005_505_work/decibels.cu", "a");
  write_file("work/a/decibels.cu", "a");
  pack("work", "all/yew_1005_505_work.zip");
  write_file("all/notes.pdf", "");
  const std::string roll =
      "ash|1001|decibels.cu|note: week 2.cu was not marked: it is no exercise's file\n"
      "ash|1002|decibels-2.cu\nnúñez|1003|late|Decibels.cu.txt\nteam_7|1004|note: link.html was not marked: "
      "it is no exercise's file\nyew|1005|work/decibels.cu\nleft "
      "out: notes.pdf\n";
  EXPECT_EQ(roll_of("all"), roll);
  pack("all", "downloads/submissions.zip");
  EXPECT_EQ(roll_of("downloads/submissions.zip"), roll);
  EXPECT_EQ(roll_of("downloads"), roll);
}

TEST_F(Class, MoodleInFoldersOrFlat) {
  write_file("all/Ash A_11_assignsubmission_file_/decibels (1).cu", "a");
  write_file("all/Ash A_11_assignsubmission_file_/._decibels.cu", "fork");
  write_file("all/Ash A_11_assignsubmission_onlinetext_/onlinetext.html", "");
  write_file("all/Elm_E_12_assignsubmission_file_decibels.cu", "a");
  write_file("inner/decibels.cu", "a");
  pack("inner", "outer/in.tar.gz");
  pack("outer", "all/樺_13_assignsubmission_file/out.zip");
  EXPECT_EQ(roll_of("all"),
            "Ash A|11|decibels (1).cu|note: onlinetext.html was not marked: it is no exercise's file\n"
            "Elm_E|12|decibels.cu\n樺|13|out.zip/in.tar.gz/decibels.cu\n");
}

TEST_F(Class, BlackboardsLatestAttemptCounts) {
  write_file("all/Week_1_s_ash_attempt_2026-03-01-09-00-00.txt", "Name: Ash (s_ash)\r\n");
  write_file("all/Week_1_s_ash_attempt_2026-03-01-09-00-00_decibels.cu", "old");
  write_file("all/Week_1_s_ash_attempt_2026-03-02-09-00-00_decibels(1).cu", "new");
  write_file("all/Week_1_s_elm_attempt_2026-03-01-10-00-00.txt", "");
  EXPECT_EQ(roll_of("all"), "s_ash|s_ash|decibels(1).cu\ns_elm|s_elm\n");
}

TEST_F(Class, InARepositoryTheCoursesFilesNeverOutrankTheStudents) {
  for (const std::string user : {"ash", "elm", "yew"}) {
    const fs::path lesson = "week-1-submissions/week-1-" + user + "/01_sync_copy";
    write_file(lesson / "CMakeLists.txt", "");
    write_file(lesson / "cosine.cu", "");
    write_file(lesson / "../docs/speed_up.cu", "");
    write_file(lesson / "solutions/decibels.cu",
               solution_of("decibels") + (user == "ash" ? "int varied;" : ""));
    write_file(lesson / "exercises/decibels.cu", user == "ash" ? "a" : starter() + "// to do\r\n");
    if (user == "yew") write_file(lesson / "../homework.cu", small_solution());
  }
  const std::string roll =
      "week-1-ash|ash|01_sync_copy/exercises/decibels.cu\n"
      "week-1-elm|elm|01_sync_copy/exercises/decibels.cu\nweek-1-yew|yew|homework.cu\n";
  EXPECT_EQ(roll_of("week-1-submissions"), roll);
  pack("week-1-submissions", "week-1-submissions.zip");
  EXPECT_EQ(roll_of("week-1-submissions.zip"), roll);
}

TEST_F(Class, AnArchiveStaysInItsFolderAndWithinItsLimits) {
  write_file("outside/decibels.cu", "precious");
  write_file("class/broken.zip", "PK\3\4 and no more");
  ASSERT_TRUE(shell(R"sh(set -e; mkdir work; cd work
    tar -cPf ../class/climbs.tar ../outside/decibels.cu
    tar -cPf ../class/absolute.tar "$(realpath ../outside/decibels.cu)"
    ln -s "$(realpath ../outside)" door; tar -cf ../class/door.tar door door/decibels.cu
    ln -s door/decibels.cu decibels.cu; tar -cf ../class/link.tar decibels.cu
    truncate -s 300M big; tar -cSf ../class/large.tar big
    tar -cf 4.tar decibels.cu; tar -cf 3.tar 4.tar; tar -cf 2.tar 3.tar; tar -cf ../class/nested.tar 2.tar
    echo later >../outside/decibels.cu)sh")
                  .succeeded());
  const std::string roll = roll_of("class");
  for (const char* line :
       {"absolute||note: absolute.tar was not unpacked: it holds /",
        "broken.zip was not unpacked: it is damaged", "holds ../outside/decibels.cu, which leads out",
        "holds door/decibels.cu, which leads out", "more than the 256 MiB",
        "link||note: link.tar/decibels.cu is a link", "4.tar was not unpacked: it lies inside 3 other"})
    EXPECT_TRUE(has(roll, line));
  EXPECT_EQ(read_file("outside/decibels.cu"), "later\n");
  EXPECT_TRUE(has(grade("--only decibels class/broken.zip").output, "?/10"));
}

TEST_F(Class, NeitherAStarterNorAnEarlierAttemptStandsInForADamagedArchive) {
  write_file("class/ash/decibels.cu", starter());
  write_file("class/ash/mine.zip", "cut short");
  write_file("class/W_elm_attempt_2026-03-01-09-00-00_decibels.cu", "old");
  write_file("class/W_elm_attempt_2026-03-02-09-00-00_mine.zip", "cut short");
  write_file("class/W_fir_attempt_2026-03-01-09-00-00_mine.zip", "cut short");
  write_file("class/W_fir_attempt_2026-03-02-09-00-00_decibels.cu", "new");
  grade("--only decibels --csv marks.csv class");
  for (const char* name : {"ash", "elm"}) EXPECT_TRUE(has(row_of(name), R"("",0,"decibels: not marked)"));
  EXPECT_TRUE(has(row_of("fir"), R"(0,0,"decibels: does not compile)"));
}

TEST_F(Class, OneRunGivesMarksFlagsFeedbackAndTheGradebooksFiles) {
  write_file("class/ash_LATE_1001_501_decibels.cu", small_solution());
  write_file("class/Elm E_12_assignsubmission_file_/decibels.cu",
             "#include <cmath>\n// Mine.\n" +
                 edited(small_solution(), {{"convert(", "run ("}, {"convert<", "run<"}}));
  write_file("class/W_007_attempt_2026-03-01-09-00-00_decibels.cu", solution_of("decibels"));
  write_file("class/fir_1002_502_decibels.cu", small_solution());
  write_file("class/fir_1002_503_decibels (1).cu", "void f() { cudaFree(); }");
  const Ending ending = grade("--only decibels --seed 5 --csv marks.csv class");
  EXPECT_EQ(ending.status, 1);
  EXPECT_EQ(row_of("ash"),
            R"("ash",10,10,"","decibels, a repair, is the same as that of Elm E; fir",1001,"yes","",5)");
  EXPECT_TRUE(has(row_of("'007"), R"(10,10,"","decibels, a repair, is the same as the public solution")"));
  EXPECT_TRUE(has(
      row_of("fir"),
      R"("",0,"decibels: not marked, since it is unclear which file is meant: decibels.cu gets 10, decibels (1).cu gets 0")"));
  EXPECT_EQ(read_file("marks-canvas.csv"), R"("Student","ID","SIS User ID","SIS Login ID","Section","marks"
"ash",1001,"","","",10
"fir",1002,"","","",""
)");
  EXPECT_TRUE(has(read_file("marks-moodle.csv"),
                  "\"Last modified (grade)\"\n\"Participant 12\",\"Elm E\",10,\"\"\n"));
  EXPECT_EQ(read_file("marks-blackboard.csv"), "\"Username\",\"marks\"\n\"007\",10\n");
  EXPECT_EQ(support::names_in("marks-feedback"),
            (support::Names{"007.txt", "Elm E_12.txt", "ash_1001.txt", "fir_1002.txt"}));
  const std::string feedback = read_file("marks-feedback/ash_1001.txt");
  EXPECT_TRUE(has(feedback, "decibels: 10 of 10"));
  EXPECT_FALSE(has(feedback, "Elm"));
}

TEST_F(Class, LatenessComesFromEveryTimeThatADownloadHas) {
  write_file("all/Week_ash_attempt_2026-03-01-17-00-59.txt", "");
  write_file("all/Week_elm_attempt_2026-03-01-09-00-00.txt", "");
  write_file("all/Week_elm_attempt_2026-03-01-17-01-00.txt", "");
  write_file("all/Fir_12_assignsubmission_file_/essay.pdf", "");
  write_file("all/oak_1001_2001_essay.pdf", "");
  const bool has_git = shell(R"(git init -q all/yew && GIT_COMMITTER_DATE='2026-03-01 18:30' git -C all/yew \
                                  -c user.name=a -c user.email=a@b commit -qm a --allow-empty)")
                           .succeeded();
  const support::Ending ending = grade("--only decibels --deadline '2026-03-01 17:00' --csv marks.csv all");
  EXPECT_TRUE(has(ending.output, "no time for 1 student"));
  const std::string marks = read_file("marks.csv");
  for (const char* part :
       {R"("ash","no",)", R"("elm","yes",)", R"(12,"","",)", R"(1001,"no",)", "essay.pdf was not marked"})
    EXPECT_TRUE(has(marks, part));
  EXPECT_EQ(bool{has(marks, R"("yes","'2026-03-01-18-30-00")")}, has_git) << marks;
  EXPECT_TRUE(has(grade("--deadline 01/03/2026 --csv marks.csv all").output, "such as '2026-03-01 17:00'"));
}

TEST_F(Class, FeedbackNamesNoPathOfTheMarkers) {
  write_file("class/ash/decibels.cu", "void f() { cudaFree(); }");
  grade("--only decibels --csv marks.csv \"$PWD/class\"");
  const std::string feedback = read_file("marks-feedback/ash.txt");
  EXPECT_TRUE(has(feedback, "gpusim/include/"));
  for (const fs::path& path : {support::own_prefix(), fs::current_path().parent_path() / ""})
    EXPECT_FALSE(has(feedback, path));
}

TEST_F(Class, NamesStayTextAndNobodyIsDropped) {
  for (const char* name : {"=1+1", "007", "@a", "-b", "+c", "\td", "＝e", "Zoë, \"Z\""})
    fs::create_directories(fs::path("class") / name);
  write_file("class/polar.cu", "");
  write_file("class/list.xlsx", "");
  for (int run = 0; run < 2; ++run) {  // the second finds the first one's files among the students
    const Ending ending = grade("--only decibels --seed 1 --csv class/marks.csv class");
    EXPECT_TRUE(has(ending.output, "[9/9] "));
    EXPECT_TRUE(has(ending.output, "list.xlsx is no student's work"));
  }
  const std::string absent = R"(decibels: missing: no decibels.cu","","","","",1)"
                             "\n";
  std::string expected = "student,decibels,total,notes,flags,id,late,submitted,seed\n";
  for (const char* name : {"'?d", "'+c", "'-b", "'007", "'=1+1", "'@a", "Zoë, \"\"Z\"\""})
    expected.append("\"").append(name).append("\",0,0,\"") += absent;
  EXPECT_EQ(read_file("class/marks.csv"), expected +
                                              "\"polar.cu\",0,0,\"this file is in no student's folder | " +
                                              absent + "\"'＝e\",0,0,\"" + absent);
}

// The program prints its process's number, so a result that was kept shows the same one.
TEST_F(Class, ARunThatIsCutShortGoesOnAndOneStudentCanBeMarkedAgain) {
  const std::string start = "#include <unistd.h>\n" + std::string(kDecibels);
  write_file("class/ash/decibels.cu", start + R"({ printf("process %d\n", getpid()); })");
  write_file("class/elm/decibels.cu", start + "{ pause(); }");
  const std::string arguments = "--only decibels --jobs 1 --csv marks.csv class";
  EXPECT_EQ(interrupt("\"$GRADE\" --allow-unconfined " + arguments + " 2>shown", "grep -qs 1/2 shown", "TERM")
                .status,
            128 + SIGTERM);
  EXPECT_FALSE(fs::exists("marks.csv"));
  const std::string kept = shell("grep -ohm1 'process [0-9][0-9]*' marks-progress/*").output;
  ASSERT_NE(kept, "");
  write_file("class/elm/decibels.cu", "mended");
  EXPECT_EQ(grade(arguments).status, 1);
  EXPECT_TRUE(has(read_file("marks-feedback/ash.txt"), kept));
  EXPECT_TRUE(has(row_of("elm"), "does not compile"));
  const std::string marks = read_file("marks.csv");
  EXPECT_EQ(grade("--student ash " + arguments).status, 1);
  EXPECT_FALSE(has(read_file("marks-feedback/ash.txt"), kept));
  EXPECT_EQ(read_file("marks.csv"), marks);
}

TEST(Likeness, SeesThroughCommentsSpacingAndNamesOnly) {
  const std::string shape = shape_of("#define N 4\nvoid f(int* a) { cudaFree(a + N); }");
  EXPECT_EQ(
      shape_of("\xEF\xBB\xBF#include <x>\r\n# define M 4 // four\r\nvoid g(int*b){/* */cudaFree(b+M);}"),
      shape);
  EXPECT_NE(shape_of("#define N 5\nvoid f(int* a) { cudaFree(a + N); }"), shape);
  EXPECT_NE(shape_of("#define N 4\nvoid f(int* a) { cudaFreeHost(a + N); }"), shape);
}

}  // namespace
}  // namespace grade
