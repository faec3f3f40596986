#include <algorithm>
#include <iostream>
#include <thread>

#include "commands.h"
#include "config.h"
#include "output.h"
#include "workers.h"

namespace grade {
namespace {

constexpr std::chrono::milliseconds kBetweenLooks(250);

Submission submission_of(const Options& options) {
  std::vector<Piece> pieces;
  pieces.reserve(options.paths.size());
  for (const fs::path& path : options.paths) pieces.push_back({path, path});
  return {pieces, options.settings.confined};
}

// Whoever built the course has trusted its files already.
bool may_use_gpu(const Options& options) {
  const auto is_in_course = [](const fs::path& file) {
    std::error_code absent;
    const fs::path lesson = fs::canonical(file, absent).parent_path().parent_path();
    return lesson.filename().string().starts_with('0') &&
           fs::equivalent(lesson.parent_path(), kCourse, absent);
  };
  return options.allow_unconfined || std::ranges::all_of(options.paths, is_in_course);
}

Result mark_choice(const Exercise& exercise, const Choice& choice, const Options& options) {
  return result_of(exercise, choice, [&](const std::string& source) {
    const Paper paper(exercise, options.settings.seed);
    Marks marks = mark(paper, source, options.settings);
    if (options.files_only && built_for_gpu() && marks.score > 0) {
      marks.on_gpu = may_use_gpu(options)
                         ? try_on_gpu(paper, source, options.settings)
                         : "not run, since it cannot be confined there; see --allow-unconfined.";
    }
    return result_of(marks);
  });
}

// An editor may leave no file, or an empty one, for a moment.
Choice next_save(const Exercise& exercise, const Choice& last, const Options& options) {
  const auto is_same = [](const Choice& a, const Choice& b) {
    return std::ranges::equal(a.sources, b.sources, {}, &Source::text, &Source::text);
  };
  for (Choice before = last;;) {
    std::this_thread::sleep_for(kBetweenLooks);
    Choice now = submission_of(options).choose(exercise);
    if (!now.sources.empty() && !is_same(now, last) && is_same(now, before)) return now;
    before = std::move(now);
  }
}

}  // namespace

bool mark_student(const Options& options) {
  Student student;
  for (const Exercise* exercise : options.exercises) {
    student.results.push_back(result_of(
        Marks{.exercise = exercise, .rejected = "not marked, since the run was cut short", .marked = false}));
  }
  const auto write_json = [&] {
    if (options.json)
      options.json->write(
          [&](std::ostream& out) { write_gradescope_json(out, student, options.settings.seed); });
  };
  until_interrupted(options.partial ? "the marks so far were written" : "no marks were written", [&] {
    if (options.partial) write_json();
    const Submission submission = submission_of(options);
    student.notes = submission.notes();
    std::mutex results;
    in_parallel(student.results.size(), options.jobs, [&](std::size_t i) {
      const Exercise& exercise = *options.exercises[i];
      Result result = mark_choice(exercise, submission.choose(exercise), options);
      const std::lock_guard lock(results);
      student.results[i] = std::move(result);
      if (options.partial) write_json();
    });
  });
  write_json();  // first, since a closed pipe ends grade at its first line of text
  if (options.files_only) {
    for (const Result& result : student.results) std::cout << result.details << '\n';
  } else {
    std::cout << table_text(student) << "\nName one file to see all its checks.\n";
  }
  std::cout << seed_text(options.settings.seed) << '\n';
  return student.score() == student.out_of();
}

bool watch(const Options& options) {
  for (const Exercise* exercise : options.exercises) {
    for (Choice choice = submission_of(options).choose(*exercise);;
         choice = next_save(*exercise, choice, options)) {
      const Result result = mark_choice(*exercise, choice, options);
      std::cout << result.details << std::endl;  // NOLINT(performance-avoid-endl): it may be a pipe
      if (result.score == kFullMarks) break;
      std::cout << seed_text(options.settings.seed) << " Waiting for you to save "
                << (choice.sources.empty() ? exercise->file() : choice.sources[0].name)
                << "; Ctrl-C stops.\n\n"
                << std::flush;
    }
  }
  const Exercise* const next = options.exercises.back() + 1;
  if (next == catalog().data() + catalog().size()) {
    std::cout << "That was the last exercise.\n";
  } else {
    std::cout << (next->task == Task::extra ? "Next, as an extra: " : "Next: ") << next->name
              << ". Its task is in " << next->lesson() << "/exercises/README.md.\n  build/bin/grade --watch "
              << next->starter() << '\n';
  }
  return true;
}

}  // namespace grade
