#include "roster.h"

#include <algorithm>
#include <fstream>
#include <regex>
#include <set>

#include "workshop.h"

namespace grade {
namespace {

// name_LATE_user_upload_file. Short numbers are more likely part of a name.
const std::regex& canvas_name() {
  static const std::regex name(R"((.+?)_(LATE_|late_)?(\d{3,})_(?:\d{3,}_(.+)|((?:text|link)\.html)))");
  return name;
}

// Full Name_participant_assignsubmission_file_, as a folder or before a file's name.
const std::regex& moodle_name() {
  static const std::regex name(R"((.*)_(\d+)_assignsubmission_[a-z]+_?(.*))");
  return name;
}

// Title_username_attempt_time_file, and a receipt for each attempt.
const std::regex& blackboard_name() {
  static const std::regex name(R"((.+)_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)?)");
  return name;
}

// GitHub Classroom clones title-username into a folder of this name.
constexpr std::string_view kClassroom = "-submissions";

bool is_platforms(const std::string& name) {
  return std::regex_match(name, moodle_name()) || std::regex_match(name, blackboard_name()) ||
         std::regex_match(name, canvas_name());
}

bool are_mostly_platforms(const std::set<std::string>& names) {
  return 2 * static_cast<size_t>(std::ranges::count_if(names, is_platforms)) > names.size();
}

// A title and a username may both hold underscores. A receipt starts "Name: Full Name (username)". Without
// one, the title is what all the names share.
std::string blackboard_title_in(const std::vector<fs::path>& entries) {
  std::string title;
  for (const fs::path& entry : entries) {
    const std::string name = entry.filename();
    std::smatch match;
    if (!std::regex_match(name, match, blackboard_name())) continue;
    const std::string start = match[1];
    std::string line;
    if (!match[3].matched && fs::is_regular_file(fs::symlink_status(entry)))
      std::getline(std::ifstream(entry), line, ')');
    if (const std::string user = line.substr(line.rfind('(') + 1); start.ends_with('_' + user))
      return start.substr(0, start.size() - user.size());
    title = title.empty() ? start : std::string(start.begin(), std::ranges::mismatch(start, title).in1);
    title.resize(title.rfind('_') + 1);
  }
  return title;
}

}  // namespace

Roster::Roster(const fs::path& download, std::vector<fs::path> ours, bool confined)
    : ours_(std::move(ours)), confined_(confined) {
  fs::is_directory(download) ? read_folder(fs::canonical(download)) : read_archive(download);
  if (std::ranges::all_of(people, &Person::is_stray))
    throw std::invalid_argument(download.string() +
                                " holds no student's folder, and is no platform's download");
  std::ranges::sort(people, {}, [](const Person& person) { return std::tie(person.name, person.id); });
}

// An archive of a folder holds that folder.
void Roster::read_archive(const fs::path& file) {
  fs::path folder = unpacked_.emplace_back("grade").path() / file.filename();
  try {
    Archive(file, confined_).unpack(folder, allowance_);
  } catch (const Rejected& rejected) {
    throw std::invalid_argument(file.filename().string() + ' ' + rejected.what());
  }
  std::vector<fs::path> entries = entries_of(folder);
  std::erase_if(entries, is_hidden);
  if (entries.size() == 1 && fs::is_directory(fs::symlink_status(entries[0])) &&
      !is_platforms(entries[0].filename())) {
    const auto is_work = [](const fs::path& path) {
      const std::string name = path.filename();
      return name == k01 || (is_source(name) && !is_platforms(name));
    };
    if (std::ranges::none_of(entries_of(entries[0]), is_work)) folder = entries[0];
  }
  read_folder(folder);
}

void Roster::read_folder(const fs::path& folder) {
  const std::vector<fs::path> entries = entries_of(folder);
  const std::string title = blackboard_title_in(entries);
  for (const fs::path& entry : entries) {
    const std::string name = entry.filename();
    const auto is_it = [&](const fs::path& own) { return fs::weakly_canonical(own) == entry; };
    if (std::ranges::any_of(ours_, is_it) || is_litter(entry)) continue;
    // The marker may have made a link to a folder, but an archive's could lead anywhere.
    const auto holds_it = [&](const support::Scratch& scratch) {
      return entry.string().starts_with(scratch.path().string());
    };
    if (is_hidden(entry) || (fs::is_symlink(entry) && std::ranges::any_of(unpacked_, holds_it))) {
      left_out.push_back(name);
    } else {
      read_entry(entry, title);
    }
  }
}

// Such as one section's, inside the folder that was named.
bool Roster::is_download(const fs::path& entry) const {
  if (without_ending(entry).ends_with(kClassroom)) return true;
  std::set<std::string> names;
  try {
    const bool is_folder = fs::is_directory(entry);
    for (const fs::path& inner : is_folder ? entries_of(entry) : Archive(entry, confined_).entries()) {
      const fs::path name = is_folder || inner.empty() ? inner.filename() : *inner.begin();
      if (!is_hidden(name)) names.insert(name);
    }
  } catch (const Rejected&) {  // its owner's row will say what is wrong with it
    return false;
  } catch (const fs::filesystem_error&) {
    return false;
  }
  return are_mostly_platforms(names);
}

void Roster::read_entry(const fs::path& entry, const std::string& blackboard_title) {
  const std::string name = entry.filename();
  const bool is_folder = fs::is_directory(entry);
  std::smatch m;
  if (std::regex_match(name, m, moodle_name())) return enrol({m[1], m[2], Platform::moodle}, {entry, m[3]});
  if (std::regex_match(name, m, blackboard_name())) {
    const std::string user =
        m.str(1).substr(m.str(1).starts_with(blackboard_title) ? blackboard_title.size() : 0);
    return enrol({user, user, Platform::blackboard, {}, m[2]}, {entry, m[3], m[2]});
  }
  if (std::regex_match(name, m, canvas_name()) &&
      !m.str(1).ends_with("_question"))  // a quiz's number is no id
    return enrol({m[1], m[3], Platform::canvas, m[2].matched}, {entry, m.str(4) + m.str(5)});
  if (!is_folder && is_source(name)) return enrol({.name = name, .is_stray = true}, {entry, name});
  if (!is_folder && !is_archive(name)) return left_out.push_back(name);
  if (is_download(entry)) return is_folder ? read_folder(entry) : read_archive(entry);

  Person person{is_folder ? name : without_ending(name)};
  if (std::string title = without_ending(entry.parent_path()); title.ends_with(kClassroom)) {
    title.resize(title.size() - kClassroom.size() + 1);
    if (person.name.starts_with(title))
      person = {person.name, person.name.substr(title.size()), Platform::github};
  }
  enrol(person, {entry, is_folder ? "" : name});
}

void Roster::enrol(Person person, Piece piece) {
  const auto is_same = [&](const Person& other) {
    return other.name == person.name && other.id == person.id;
  };
  auto known = std::ranges::find_if(people, is_same);
  if (known == people.end()) known = people.insert(people.end(), person);
  known->late = std::max(known->late, person.late);
  known->submitted = std::max(known->submitted, person.submitted);
  known->pieces.push_back(std::move(piece));
}

}  // namespace grade
