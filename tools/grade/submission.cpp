#include "submission.h"

#include <algorithm>
#include <cctype>
#include <list>
#include <regex>

#include "analysis/text.h"
#include "likeness.h"
#include "workshop.h"

namespace grade {
namespace {

using Rank = Source::Rank;
using timeline::contains;

constexpr unsigned kMostNested = 3;
constexpr size_t kMostSources = 4;  // that differ, and are marked for one exercise
constexpr size_t kMostNotes = 10;

// Windows and macOS let a name's case change unnoticed.
std::string lower_name(const fs::path& path) {
  std::string name = path.filename();
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

std::string letters_of(std::string name) {
  std::erase_if(name, [](unsigned char c) { return std::isalpha(c) == 0; });
  return name;
}

bool is_lesson(const fs::path& folder) {
  return std::ranges::count(catalog(), folder.filename().string(), &Exercise::lesson) > 0;
}

// In a whole copy of the course, the tools and what has been built hold no answers.
bool holds_no_answers(const fs::path& folder) {
  const fs::path name = folder.filename();
  std::error_code shut;
  return fs::exists(folder / "CMakeCache.txt", shut) ||
         ((name == "tools" || name == "cmake") &&
          fs::exists(folder.parent_path() / k01 / "CMakeLists.txt", shut));
}

bool is_courses_program(const Piece& piece) {
  const fs::path folder = piece.path.parent_path();
  return (piece.in_course && folder.filename() == "docs") ||
         (is_lesson(folder) && fs::exists(folder / "CMakeLists.txt"));
}

bool defines(const std::string& text, const Exercise& exercise) {
  return contains(code_of(text), " void " + exercise.name + " ( ") && contains(text, "__global__");
}

Rank rank_of(const Exercise& exercise, const Piece& piece, const std::string& text) {
  const std::string solution = original_solution(exercise);
  const fs::path folder = fs::absolute(piece.path).lexically_normal().parent_path();
  const bool in_solutions = folder.filename() == "solutions";
  const bool in_lessons_solutions = in_solutions && is_lesson(folder.parent_path());
  if (solution.empty() ? in_lessons_solutions : in_solutions && code_of(text) == code_of(solution))
    return Rank::in_courses_solutions;
  if (code_of(text) == code_of(original_starter(exercise))) return Rank::starter;
  // The public solution differs from ours where the instructor has varied the exercise.
  if (in_lessons_solutions || without_spacing(text) == without_spacing(solution))
    return Rank::copy_of_solution;
  return is_file_of(exercise, piece.name) ? Rank::named : Rank::found;
}

std::string shown(const std::string& name) { return timeline::printable(name, 200); }

}  // namespace

bool is_source(const fs::path& file) {
  return lower_name(file).ends_with(".cu") || lower_name(file).ends_with(".cu.txt");
}

bool is_file_of(const Exercise& exercise, const fs::path& file) {
  static const std::regex added(R"(( ?\(\d+\)|[- ]\d+)*\.cu(( ?\(\d+\)|[- ]\d+)*\.(txt|cu))?)");
  const std::string name = lower_name(file);
  return name.starts_with(exercise.name) && std::regex_match(name.substr(exercise.name.size()), added);
}

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  return name.starts_with('.') || name == "__MACOSX";
}

bool is_litter(const fs::path& path) {
  const std::string name = path.filename();
  return name == "__MACOSX" || name == ".DS_Store" || name.starts_with("._") || name.starts_with(".git");
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries(fs::directory_iterator(folder), {});
  std::ranges::sort(entries);
  return entries;
}

Submission::Submission(const std::vector<Piece>& pieces, bool confined) : confined_(confined) {
  for (const Piece& piece : pieces) add(piece, 0);
  if (notes_.size() <= kMostNotes) return;
  notes_[kMostNotes] = "and " + std::to_string(notes_.size() - kMostNotes) + " more files were not marked";
  notes_.resize(kMostNotes + 1);
}

void Submission::note(const Piece& piece, const std::string& text) {
  notes_.push_back(shown(piece.name) + ' ' + text);
}

// One student's odd folder must not stop a class's marking.
void Submission::add(const Piece& piece, unsigned archives_above) {
  const auto leave_shut = [&](const std::string& why) {
    shut_attempt_ = std::max(shut_attempt_.value_or(""), piece.attempt);
    note(piece, why);
  };
  try {
    if (fs::is_directory(piece.path)) return add_folder(piece, archives_above);
    if (!fs::is_regular_file(piece.path)) return note(piece, "is no file or folder");
    is_archive(piece.name) ? add_archive(piece, archives_above) : add_file(piece);
  } catch (const fs::filesystem_error& error) {
    leave_shut("cannot be read: " + error.code().message());
  } catch (const Rejected& rejected) {
    leave_shut(std::string("was not unpacked: it ") + rejected.what());
  }
}

void Submission::add_folder(const Piece& piece, unsigned archives_above) {
  const bool in_course = piece.in_course || fs::exists(piece.path / k01 / "CMakeLists.txt");
  for (const fs::path& path : entries_of(piece.path)) {
    const Piece inner{path, fs::path(piece.name) / path.filename(), piece.attempt, in_course};
    if (is_hidden(path) || holds_no_answers(path)) {
      if (!in_course && !is_litter(path)) note(inner, "was not opened, as it is hidden or a build folder");
    } else if (fs::is_symlink(path)) {
      note(inner, "is a link, and was not followed");
    } else {
      add(inner, archives_above);
    }
  }
}

void Submission::add_archive(const Piece& piece, unsigned archives_above) {
  if (archives_above == kMostNested)
    throw Rejected("lies inside " + std::to_string(kMostNested) + " other archives");
  const support::Scratch scratch("grade");
  Archive(piece.path, confined_).unpack(scratch.path(), allowance_);
  add_folder({scratch.path(), piece.name, piece.attempt}, archives_above + 1);
}

// A file with another name is an answer if it defines the exercise's function.
void Submission::add_file(const Piece& piece) {
  const std::string name = lower_name(piece.name);
  const auto is_named = [&](const Exercise& exercise) { return is_file_of(exercise, name); };
  const auto is_hinted = [&](const Exercise& exercise) {
    return contains(letters_of(name), letters_of(exercise.name));
  };
  const bool named = std::ranges::any_of(catalog(), is_named);
  const bool hinted = std::ranges::any_of(catalog(), is_hinted);
  const bool is_courses = piece.in_course || name == "readme.md" || name == "cmakelists.txt";
  if (name.empty() || (is_courses && !hinted && !is_source(name)))
    return;  // a platform's receipt has no name
  Source source{.name = shown(piece.name), .attempt = piece.attempt};
  static const std::regex text_ending(R"(\.(txt|c|cc|cpp|cuh|cuda|h)$)");
  const bool is_text = named || is_source(name) || std::regex_search(name, text_ending);
  try {
    if (is_text) source.text = read_source(piece.path);
  } catch (const Rejected& rejected) {
    source.unreadable = rejected.what();
  }
  bool used = false;
  for (const Exercise& exercise : catalog()) {
    if (named ? !is_named(exercise) : !defines(source.text, exercise)) continue;
    used = true;
    source.rank = source.text.empty() ? Rank::named : rank_of(exercise, piece, source.text);
    sources_[&exercise].push_back(source);
  }
  if (!used && !is_courses_program(piece)) note(piece, "was not marked: it is no exercise's file");
}

Choice Submission::choose(const Exercise& exercise) const {
  if (!sources_.contains(&exercise)) return {{}, "", shut_attempt_.has_value()};
  std::vector<Source> all = sources_.at(&exercise);
  const auto outranks = [](const Source& a, const Source& b) {
    const bool a_is_own = a.rank <= Rank::found, b_is_own = b.rank <= Rank::found;
    return std::tie(b_is_own, b.attempt, a.rank) < std::tie(a_is_own, a.attempt, b.rank);
  };
  std::list ranked(all.begin(), all.end());  // its sort keeps ties in order
  ranked.sort(outranks);
  all.assign(ranked.begin(), ranked.end());
  if (shut_attempt_ && (all.front().rank >= Rank::starter || all.front().attempt < *shut_attempt_))
    return {{}, "", true};
  Choice choice;
  for (const Source& source : all) {
    const auto is_same = [&](const Source& chosen) { return code_of(chosen.text) == code_of(source.text); };
    if (std::ranges::any_of(choice.sources, is_same)) continue;
    if (!outranks(all.front(), source) && choice.sources.size() < kMostSources) {
      choice.sources.push_back(source);
    } else if (source.rank <= Rank::copy_of_solution) {
      choice.note += (choice.note.empty() ? ", not " : " or ") + source.name;
    }
  }
  if (!choice.note.empty() || all.front().rank == Rank::found)
    choice.note.insert(0, "marked " + all.front().name);
  return choice;
}

}  // namespace grade
