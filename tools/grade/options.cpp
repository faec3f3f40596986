#include "options.h"

#include <sched.h>

#include <algorithm>
#include <random>

#include "lateness.h"
#include "support/options.h"

namespace grade {

const char* const kUsage = R"(Marks the course's exercises on the simulator.

  grade FILE...        marks these exercises, shows every check, and tries them on the GPU if there is one
  grade DIR...         finds one student's exercises in these folders or archives, and prints a table
  grade --csv F CLASS  marks a platform's download, or a folder for each student; writes F, and feedback beside it

  --watch              marks again at each save, until the marks are full
  --json F             also writes one student's marks to F, as Gradescope's results.json
  --partial            with --json, writes F after each exercise, so that a run that is cut short keeps its marks
  --deadline TIME      with --csv, says who was late for '2026-03-01 17:00', where the download has times
  --only WHAT          marks only this lesson (03) or exercise (polar), the extras, or all; may be repeated
  --student WHO        with --csv, marks this name or id afresh; the other marks are those kept from the last run
  --seed N             makes the inputs from N, to repeat a run; the default is a fresh seed, or the class's last
  --jobs N             marks N files at once; the default is one for each core
  --time-limit S       allows each run S seconds of CPU time; the default is 10
  --allow-unconfined   lets a submission run with your files and network where it cannot be confined

Exit status: 0 full marks, 1 anything less, 2 nothing could be marked.
)";

namespace {

[[noreturn]] void refuse(const std::string& why) { throw std::invalid_argument(why); }

// An exercise that is still empty has no kind to protect it, but for its name.
support::OutputFile output_file(const fs::path& file, const support::Kind& kind, const Options& options) {
  if (file.extension() == ".cu") refuse("the marks would overwrite " + file.string());
  support::Paths sources;
  for (const fs::path& path : options.paths) {
    sources.push_back(path);
    std::error_code unreadable;
    for (fs::recursive_directory_iterator
             entry(path, fs::directory_options::skip_permission_denied, unreadable),
         end;
         entry != end; entry.increment(unreadable)) {
      if (is_source(entry->path())) sources.push_back(entry->path());
    }
  }
  return {file, kind, sources};
}

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

bool is_named(const Exercise& exercise, const std::string& word) {
  if (word == exercise.name || word == "all") return true;
  if (exercise.task == Task::extra) return word == "extras";
  return word == exercise.lesson() || word == exercise.lesson().substr(0, 2);
}

std::string all_names() {
  std::string names;
  for (const Exercise& exercise : catalog()) names += ' ' + exercise.name;
  return names;
}

bool holds_files(const fs::path& path) { return fs::is_directory(path) || is_archive(path); }

void check_paths(const Options& options) {
  if (options.paths.empty()) refuse("name a file or a folder to mark");
  for (const fs::path& path : options.paths) {
    if (!fs::is_directory(path) && !fs::is_regular_file(path))
      refuse(path.string() + " is no file or folder");
    const auto is_it = [&](const Exercise& exercise) { return is_file_of(exercise, path); };
    if (!holds_files(path) && std::ranges::none_of(catalog(), is_it)) {
      refuse(path.string() + " is not named after an exercise; they are" + all_names());
    }
  }
}

void choose_exercises(Options& options, const std::vector<std::string>& only) {
  for (const std::string& word : only) {
    if (std::ranges::none_of(catalog(), [&](const Exercise& exercise) { return is_named(exercise, word); })) {
      refuse("--only takes a lesson's number or an exercise, not '" + word + "'; the exercises are" +
             all_names());
    }
  }
  for (const Exercise& exercise : catalog()) {
    const auto names_it = [&](const std::string& word) { return is_named(exercise, word); };
    const auto is_it = [&](const fs::path& path) { return is_file_of(exercise, path); };
    const bool is_given = std::ranges::any_of(options.paths, is_it);
    const bool is_wanted =
        only.empty() ? is_given || exercise.task != Task::extra : std::ranges::any_of(only, names_it);
    if (is_wanted && (is_given || !options.files_only)) {
      options.exercises.push_back(&exercise);
    }
  }
  if (options.exercises.empty()) refuse("--only leaves out every file that was named");
}

}  // namespace

Options parse_options(const std::vector<std::string>& arguments) {
  constexpr unsigned kLargestSeed = 999'999'999;
  Options options;
  options.jobs = usable_cores();
  options.settings.seed = kLargestSeed + 1;
  std::vector<std::string> only;
  fs::path json, csv;
  const auto number = [](const char* name, auto& setting, unsigned least, unsigned most) {
    return support::Option{{name}, support::Value::required, [=, &setting](const std::string& text) {
                             setting = support::parse_number(std::string("--") + name, text, least, most);
                           }};
  };
  const support::Words paths = support::parse_options(
      arguments,
      {{{"json"}, support::Value::required, [&](auto& file) { json = file; }},
       {{"csv"}, support::Value::required, [&](auto& file) { csv = file; }},
       {{"only"}, support::Value::required, [&](auto& word) { only.push_back(word); }},
       {{"student"}, support::Value::required, [&](auto& who) { options.again.push_back(who); }},
       {{"deadline"}, support::Value::required, [&](auto& time) { options.deadline = parse_deadline(time); }},
       {{"partial"}, support::Value::none, [&](auto&) { options.partial = true; }},
       {{"watch"}, support::Value::none, [&](auto&) { options.watch = true; }},
       {{"allow-unconfined"}, support::Value::none, [&](auto&) { options.allow_unconfined = true; }},
       number("seed", options.settings.seed, 0, kLargestSeed),
       number("jobs", options.jobs, 1, 1024),
       number("time-limit", options.settings.cpu_seconds, 1, 3600),
       {{"help", "h"}, support::Value::none, [&](auto&) { options.help = true; }}});
  if (options.help) return options;
  options.paths.assign(paths.begin(), paths.end());
  options.files_only = std::ranges::none_of(options.paths, holds_files);
  options.seed_given = options.settings.seed <= kLargestSeed;
  if (!options.seed_given) options.settings.seed = std::random_device()() % kLargestSeed;
  check_paths(options);
  choose_exercises(options, only);
  if (!json.empty() && !csv.empty()) refuse("--json is for one student, and --csv for a class");
  if (!csv.empty() && (options.paths.size() > 1 || options.files_only)) {
    refuse("--csv takes one folder or archive, which holds the class");
  }
  if (csv.empty() && !options.again.empty()) refuse("--student is for a class, with --csv");
  if (csv.empty() && !options.deadline.empty()) refuse("--deadline is for a class, with --csv");
  if (options.partial && (json.empty() || json == "-")) refuse("--partial is for a file, with --json");
  if (options.watch && !(csv.empty() && json.empty())) refuse("--watch writes no file of marks");
  if (!json.empty()) options.json = output_file(json, support::kJson, options);
  if (!csv.empty()) options.csv = output_file(csv, support::kCsv, options);
  return options;
}

}  // namespace grade
