#include <algorithm>
#include <deque>
#include <iostream>
#include <set>

#include "analysis/text.h"
#include "commands.h"
#include "lateness.h"
#include "ledger.h"
#include "likeness.h"
#include "output.h"
#include "workers.h"

namespace grade {
namespace {

using timeline::printable;

constexpr size_t kMostNamed = 3;
constexpr std::array kImporting{Platform::canvas, Platform::moodle, Platform::blackboard};

const support::Kind kFeedback{"a student's feedback", [](std::string_view start, const fs::path&) {
                                return start.starts_with(kFeedbackStart);
                              }};

// What is written beside marks.csv: marks-feedback, and so on. Nothing is if that is a pipe or a device.
class Beside {
 public:
  explicit Beside(const fs::path& csv)
      : csv_(csv),
        is_possible_(!csv.string().starts_with("/dev/std") && !csv.string().starts_with("/dev/fd/") &&
                     (!fs::exists(csv) || fs::is_regular_file(csv))) {}

  explicit operator bool() const { return is_possible_; }
  fs::path progress() const { return named("progress"); }
  fs::path feedback() const { return named("feedback"); }
  fs::path import_for(Platform platform) const { return named(name_of(platform) + std::string(".csv")); }

  std::vector<fs::path> all() const {
    std::vector<fs::path> paths{csv_, progress(), feedback()};
    for (const Platform platform : kImporting) paths.push_back(import_for(platform));
    return paths;
  }

 private:
  fs::path named(const std::string& what) const { return fs::path(csv_).replace_extension() += '-' + what; }

  fs::path csv_;
  bool is_possible_;
};

bool is_called(const Person& person, const std::string& word) {
  return word == person.name || word == person.id;
}

// `choices` has one for each student. Many honest repairs are alike, so the flag says when it is one.
void flag_likenesses(const Exercise& exercise, const std::vector<Choice>& choices,
                     std::vector<Student>& students) {
  std::map<std::string, std::set<size_t>> owners;
  for (size_t who = 0; who < choices.size(); ++who) {
    for (const Source& source : choices[who].sources) {
      if (source.rank != Source::Rank::starter && !code_of(source.text).empty())
        owners[shape_of(source.text)].insert(who);
    }
  }
  const std::string solution = shape_of(original_solution(exercise));
  const std::string subject =
      exercise.name + (exercise.task == Task::repair ? ", a repair," : "") + " is the same as ";
  for (const auto& [shape, group] : owners) {
    for (const size_t who : group) {
      std::string others;
      for (size_t named = 0; const size_t other : group) {
        if (other != who && named++ < kMostNamed)
          others += (others.empty() ? "that of " : "; ") + students[other].person.name;
      }
      if (group.size() > kMostNamed + 1)
        others += " and " + std::to_string(group.size() - kMostNamed - 1) + " more";
      if (shape == solution) others = "the public solution";
      if (!others.empty()) students[who].flags.push_back(subject + others);
    }
  }
}

std::vector<Student> mark_everyone(const Roster& roster, const Ledger& ledger, const Options& options,
                                   const Settings& settings) {
  const size_t count = roster.people.size();
  const size_t exercises = options.exercises.size();
  std::vector<Student> students(count);
  std::vector<std::vector<Choice>> choices(exercises, std::vector<Choice>(count));
  in_parallel(count, options.jobs, [&](size_t who) {
    const Submission submission(roster.people[who].pieces, settings.confined);
    students[who] = {roster.people[who], std::vector<Result>(exercises), submission.notes()};
    find_lateness(students[who].person, options.deadline, settings.confined);
    for (size_t i = 0; i < exercises; ++i) choices[i][who] = submission.choose(*options.exercises[i]);
  });
  std::deque<Paper> papers;
  for (size_t i = 0; i < exercises; ++i) {
    flag_likenesses(*options.exercises[i], choices[i], students);
    papers.emplace_back(*options.exercises[i], settings.seed);
  }

  std::mutex progress;
  std::vector<size_t> marked(count);
  size_t finished = 0;
  in_parallel(count * exercises, options.jobs, [&](size_t task) {
    const size_t who = task / exercises, i = task % exercises;
    Student& student = students[who];
    const bool afresh =
        std::ranges::any_of(options.again, [&](auto& word) { return is_called(student.person, word); });
    student.results[i] = result_of(papers[i].exercise, choices[i][who], [&](const std::string& source) {
      if (std::optional<Result> kept = ledger.find(papers[i].exercise, source); kept && !afresh) return *kept;
      Result result = result_of(mark(papers[i], source, settings));
      ledger.keep(result, source);
      return result;
    });
    const std::lock_guard lock(progress);
    if (++marked[who] < exercises) return;
    std::cerr << '[' << ++finished << '/' << count << "] " << printable(student.person.name) << ": "
              << student.score() << " of " << student.out_of() << '\n';
  });
  return students;
}

void write_beside(const Beside& beside, const std::vector<Student>& students, const std::string& title,
                  std::uint64_t seed) {
  fs::create_directory(beside.feedback());
  std::set<std::string> taken;
  for (const Student& student : students) {
    const Person& person = student.person;
    const bool shows_id = !person.id.empty() && !person.name.ends_with(person.id);
    std::string name = printable(person.name, 40) + (shows_id ? '_' + printable(person.id, 20) : "");
    for (const std::string first = name; !taken.insert(name).second;)
      name = first + '_' + std::to_string(taken.size());
    support::OutputFile(beside.feedback() / (name + ".txt"), kFeedback).write([&](std::ostream& out) {
      write_feedback(out, student, seed);
    });
  }
  std::cout << "Wrote each student's feedback in " << beside.feedback().string() << ".\n";
  for (const Platform platform : kImporting) {
    if (std::ranges::none_of(students, [&](auto& student) { return student.person.platform == platform; }))
      continue;
    support::OutputFile(beside.import_for(platform), support::kCsv).write([&](std::ostream& out) {
      write_import_csv(out, students, platform, title);
    });
    std::cout << "Wrote " << beside.import_for(platform).string() << ", for the gradebook.\n";
  }
}

}  // namespace

bool mark_class(const Options& options, const support::OutputFile& csv) {
  const Beside beside(csv.path());
  Settings settings = options.settings;
  std::vector<Student> students;
  until_interrupted(beside ? "the same command goes on from here" : "no marks were written", [&] {
    const Roster roster(options.paths[0], beside.all(), settings.confined);
    for (const std::string& word : options.again) {
      if (std::ranges::none_of(roster.people, [&](const Person& person) { return is_called(person, word); }))
        throw std::invalid_argument("no student has the name or id '" + word + "'");
    }
    for (const std::string& name : roster.left_out)
      std::cerr << "grade: " << printable(name, 200) << " is no student's work, and is not marked\n";
    const support::Scratch for_now("grade");
    const Ledger ledger(beside ? beside.progress() : for_now.path(), settings, options.seed_given);
    students = mark_everyone(roster, ledger, options, settings);
  });
  const auto untimed =
      std::ranges::count_if(students, [](const Student& student) { return !student.person.late; });
  if (!options.deadline.empty() && untimed > 0) {
    std::cerr << "grade: the download has no time for " << timeline::count_text(untimed, "student")
              << ", whose lateness is left empty\n";
  }
  csv.write([&](std::ostream& out) { write_class_csv(out, students, settings.seed); });
  if (beside) write_beside(beside, students, csv.path().stem(), settings.seed);
  std::cout << "Wrote " << csv.path().string() << ". " << seed_text(settings.seed) << '\n';
  return std::ranges::all_of(students,
                             [](const Student& student) { return student.score() == student.out_of(); });
}

}  // namespace grade
