// Reads who is in a class from the names in a platform's bulk download, or in a folder of students' folders.

#pragma once

#include <list>
#include <optional>

#include "submission.h"
#include "support/scratch.h"

namespace grade {

enum class Platform { none, canvas, moodle, blackboard, github };

struct Person {
  std::string name;
  std::string id{};  // the platform's
  Platform platform = Platform::none;
  std::optional<bool> late{};
  std::string submitted{};  // as in lateness.h
  bool is_stray = false;    // a source that lies in no student's folder
  std::vector<Piece> pieces{};
};

class Roster {
 public:
  // `download` is a folder or an archive, and `ours` are what the grader itself writes. Throws
  // std::invalid_argument.
  Roster(const fs::path& download, std::vector<fs::path> ours, bool confined);

  std::vector<Person> people;         // in order of name
  std::vector<std::string> left_out;  // the names that are nobody's work

 private:
  void read_archive(const fs::path& file);
  void read_folder(const fs::path& folder);
  void read_entry(const fs::path& entry, const std::string& blackboard_title);
  bool is_download(const fs::path& entry) const;
  void enrol(Person person, Piece piece);

  std::vector<fs::path> ours_;
  bool confined_;
  Allowance allowance_ = kClassAllowance;
  std::list<support::Scratch> unpacked_;
};

}  // namespace grade
