#include "lateness.h"

#include <ctime>
#include <iomanip>
#include <sstream>

namespace grade {
namespace {

std::string text_of(const std::tm& time) {
  std::ostringstream text;
  text << std::put_time(&time, "%Y-%m-%d-%H-%M-%S");
  return text.str();
}

// Empty if git cannot tell.
std::string last_commit_in(const fs::path& repository, bool confined) {
  const fs::path history = repository / ".git";
  if (std::error_code shut; !fs::is_directory(fs::symlink_status(history, shut))) return {};
  const support::Scratch scratch("grade");
  const support::Ending ending =
      run_errand({{"/usr/bin/env", "git", "--git-dir", history, "rev-list", "-1", "--timestamp", "HEAD"},
                  scratch.path(),
                  {10, 1024, 1},
                  {history},
                  {"GIT_CONFIG_NOSYSTEM=1"}},
                 confined);
  std::time_t seconds = 0;
  std::tm time{};
  const bool is_known = ending.succeeded() && std::istringstream(ending.output) >> seconds &&
                        localtime_r(&seconds, &time) != nullptr;
  return is_known ? text_of(time) : "";
}

}  // namespace

std::string parse_deadline(const std::string& text) {
  for (const char* format : {"%F", "%F %R", "%FT%R", "%F %T", "%FT%T"}) {
    std::tm time{};
    time.tm_hour = 23;
    time.tm_min = time.tm_sec = 59;
    const char* const rest = strptime(text.c_str(), format, &time);
    if (rest != nullptr && *rest == '\0' && text.find('-') == 4) return text_of(time);
  }
  throw std::invalid_argument("--deadline takes a time such as '2026-03-01 17:00', not '" + text + "'");
}

void find_lateness(Person& person, const std::string& deadline, bool confined) {
  if (person.late.has_value()) return;
  if (person.platform == Platform::github || person.platform == Platform::none)
    person.submitted = last_commit_in(person.pieces.front().path, confined);
  if (!deadline.empty() && !person.submitted.empty()) person.late = person.submitted > deadline;
}

}  // namespace grade
