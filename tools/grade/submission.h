// Finds the answer to each exercise among all that a student handed in.

#pragma once

#include <map>
#include <optional>

#include "archive.h"
#include "exercise.h"

namespace grade {

// A file, a folder or an archive.
struct Piece {
  fs::path path;
  std::string name;        // as the student knows it
  std::string attempt{};   // a later one replaces an earlier
  bool in_course = false;  // in a whole copy of it, most of whose files are not the student's
};

struct Source {
  enum class Rank {
    named,
    found,
    copy_of_solution,
    starter,
    in_courses_solutions
  };  // the first outranks the rest

  std::string name;
  std::string text{};
  std::string unreadable{};  // why there is no text
  Rank rank = Rank::named;
  std::string attempt{};
};

struct Choice {
  std::vector<Source> sources;  // several if it is unclear which is meant
  std::string note;             // on the student's other files for the exercise
  bool may_be_shut_in = false;  // the answer may be in something that could not be opened
};

// Hidden files and build folders are left out.
class Submission {
 public:
  Submission(const std::vector<Piece>& pieces, bool confined);

  Choice choose(const Exercise& exercise) const;

  // On the archives, links and sources that were of no use.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void add(const Piece& piece, unsigned archives_above);
  void add_folder(const Piece& piece, unsigned archives_above);
  void add_archive(const Piece& piece, unsigned archives_above);
  void add_file(const Piece& piece);
  void note(const Piece& piece, const std::string& text);

  bool confined_;
  std::optional<std::string> shut_attempt_;  // the latest in which something could not be opened
  Allowance allowance_ = kStudentsAllowance;
  std::map<const Exercise*, std::vector<Source>> sources_;
  std::vector<std::string> notes_;
};

// "Polar.CU", "polar (1).cu" and "polar.cu.txt" are all polar's.
bool is_file_of(const Exercise& exercise, const fs::path& file);
bool is_source(const fs::path& file);

bool is_hidden(const fs::path& path);
bool is_litter(const fs::path& path);                      // what macOS and git leave about
std::vector<fs::path> entries_of(const fs::path& folder);  // in order of name; throws fs::filesystem_error

}  // namespace grade
