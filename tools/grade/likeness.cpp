#include "likeness.h"

#include <algorithm>
#include <cctype>

#include "support/tool.h"
#include "tokens.h"

namespace grade {
namespace {

std::string without_mark(const std::string& source) {
  return source.substr(source.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string joined_tokens(const std::string& source, bool keep_names) {
  std::string text = without_mark(source);
  std::ranges::replace(text, '#', '@');  // or the simulator's reader would pass over the line
  std::deque<gpusim::File> files;
  const std::vector<gpusim::Token> tokens = gpusim::tokenize(text, files);
  std::string joined;
  unsigned included_on = 0;
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    const gpusim::Token& token = tokens[i];
    if (token.text == "@" && tokens[i + 1].text == "include") included_on = token.line;
    if (token.line == included_on) continue;
    const bool kept =
        keep_names || !token.is_word() || token.text.starts_with("cuda") || token.text.starts_with("__");
    joined.append(kept ? token.text : "name") += ' ';
  }
  return joined;
}

std::string original(const std::string& file) {
  const std::filesystem::path path = support::own_prefix() / "share/grade/originals" / (file + ".original");
  return std::filesystem::exists(path) ? support::read_file(path) : "";
}

}  // namespace

std::string without_spacing(std::string source) {
  std::erase_if(source, [](unsigned char c) { return std::isspace(c) != 0; });
  return without_mark(source);
}

std::string code_of(const std::string& source) { return joined_tokens(source, true); }
std::string shape_of(const std::string& source) { return joined_tokens(source, false); }

std::string original_starter(const Exercise& exercise) { return original(exercise.starter()); }

std::string original_solution(const Exercise& exercise) {
  return original(exercise.lesson() + "/solutions/" + exercise.file());
}

}  // namespace grade
