#include "unsimulated.h"

#include <fnmatch.h>

#include <set>
#include <sstream>

#include "support/tool.h"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

// The list explains its own form.
class CudaNames {
 public:
  explicit CudaNames(const fs::path& own_folder) {
    std::istringstream list(support::read_file(own_folder / "cuda_names.txt"));
    for (std::string pattern; list >> pattern;) {
      if (pattern.starts_with('#'))
        std::getline(list, pattern);
      else
        patterns_.push_back(pattern);
    }
  }

  bool has(const std::string& name) const {
    return std::ranges::any_of(patterns_, [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    });
  }

  const std::vector<std::string>& patterns() const { return patterns_; }

 private:
  std::vector<std::string> patterns_;
};

// A program that fails on one of these has only left out a header.
std::set<std::string> words_in_own_headers(const fs::path& own_folder) {
  std::set<std::string> words;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(own_folder / "include")) {
    if (!entry.is_regular_file() || entry.path().filename() == "unsimulated.h") continue;
    std::string text = support::read_file(entry.path());
    std::ranges::replace(text, '#', ' ');  // so that macros count
    const Source header(std::move(text));
    for (const Token& token : header.tokens()) words.emplace(token.text);
  }
  return words;
}

// Older textbooks are full of these. Empty for any other name.
std::string_view successor_of(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kSuccessors{
      {"cudaThreadSynchronize", "cudaDeviceSynchronize"},
      {"cudaThreadExit", "cudaDeviceReset"},
      {"deviceOverlap", "asyncEngineCount"},
      {"clockRate", "cudaDeviceGetAttribute with cudaDevAttrClockRate"},
      {"memoryClockRate", "cudaDeviceGetAttribute with cudaDevAttrMemoryClockRate"},
      {"computeMode", "cudaDeviceGetAttribute with cudaDevAttrComputeMode"},
      {"kernelExecTimeoutEnabled", "cudaDeviceGetAttribute with cudaDevAttrKernelExecTimeout"}};
  const auto found = kSuccessors.find(name);
  return found == kSuccessors.end() ? "" : found->second;
}

struct Error {
  std::string place, message;  // file.cu:12
};

std::string without_colours(std::string line) {
  for (size_t at = 0; (at = line.find('\033', at)) != std::string::npos;)
    line.erase(at, std::min(line.find_first_of("mK", at), line.size()) - at + 1);
  return line;
}

// They read "file.cu:12:5: error: ...", or "fatal error".
std::vector<Error> errors_in(const std::string& output) {
  constexpr std::string_view kMark = " error: ";
  std::vector<Error> errors;
  std::istringstream lines(without_colours(output));
  for (std::string line; std::getline(lines, line);) {
    const size_t mark = line.find(kMark);
    if (mark == std::string::npos) continue;
    const size_t column = line.rfind(':', line.rfind(':', mark) - 1);
    errors.push_back({line.substr(0, column), line.substr(mark + kMark.size())});
  }
  return errors;
}

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

// In the words of g++ and of clang++.
bool says_unknown(std::string_view message) {
  return has_any(message, {"not declared", "not been declared", "undeclared", "does not name a",
                           "unknown type name", "not a member of", "no member named", "no type named",
                           "no template named", "must be available", "incomplete type", "declared void"});
}

}  // namespace

void refuse_unsimulated_header(const std::string& errors, const fs::path& own_folder) {
  // Some have a stand-in, which says so itself. Of the lines that lead there, the last of this form is the
  // nearest.
  constexpr std::string_view kFrom = "In file included from ";
  const std::string plain = without_colours(errors);
  if (const size_t said = plain.find("\"the header <"), from = plain.rfind(kFrom, said);
      said != std::string::npos && from != std::string::npos) {
    const std::string place =
        plain.substr(from + kFrom.size(), plain.find('\n', from) - from - kFrom.size() - 1);
    throw Refusal(place + ": error: " + plain.substr(said + 1, plain.find('"', said + 1) - said - 1));
  }
  for (const Error& error : errors_in(errors)) {
    if (!has_any(error.message, {": No such file", "' file not found"})) continue;
    const size_t first = error.message.starts_with('\'') ? 1 : 0;
    const std::string header =
        std::string("<").append(error.message, first, error.message.find_first_of(":'", 1) - first) + '>';
    if (CudaNames(own_folder).has(header))
      throw Refusal(error.place + ": error: the header " + header + " is not simulated");
  }
}

void refuse_unsimulated_names(const std::string& errors, const Source& source, const fs::path& own_folder) {
  std::multimap<std::string, std::string> unknown_at;
  for (const Error& error : errors_in(errors)) {
    if (says_unknown(error.message)) unknown_at.emplace(error.place, error.message);
  }
  const CudaNames cuda(own_folder);
  const std::set<std::string> own = words_in_own_headers(own_folder);
  std::set<std::string> seen;
  std::string refusals;
  for (size_t i = 1; i < source.size(); ++i) {
    if (!source.is_word(i) || !source.token(i).file->is_users()) continue;
    const std::string name(source.at(i));
    const bool is_member = source.is(i - 1, {".", ">", ":"});
    for (auto [error, end] = unknown_at.equal_range(source.place(i)); error != end; ++error) {
      const std::string& message = error->second;
      if (message.find(name) == std::string::npos || !seen.insert(name).second) continue;
      const bool of_cudas = is_member && has_any(message, {"cuda", "cooperative_groups", "cg", "nvtx"});
      std::string refusal = name + " is not simulated";
      if (const std::string_view successor = successor_of(name);
          !successor.empty() && has_any(message, {"cuda"})) {
        refusal.append(", since CUDA 13 has removed it. Use ").append(successor);
      } else if (own.contains(name) ||
                 !(cuda.has(name) || (of_cudas && cuda.has(std::string(".").append(name))))) {
        continue;
      }
      refusals.append(refusals.empty() ? "" : "\n").append(source.error(i, refusal));
    }
  }
  if (!refusals.empty()) throw Refusal(refusals);
}

std::vector<std::string> unsimulated_runtime_names(const fs::path& own_folder) {
  const std::set<std::string> own = words_in_own_headers(own_folder);
  std::vector<std::string> names = CudaNames(own_folder).patterns();
  std::erase_if(names, [&](const std::string& name) {
    return !name.starts_with("cuda") || name.ends_with('*') || own.contains(name);
  });
  return names;
}

}  // namespace gpusim
