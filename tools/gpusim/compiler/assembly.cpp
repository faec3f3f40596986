#include "assembly.h"

#include <cxxabi.h>

#include <cctype>
#include <charconv>
#include <cstdlib>
#include <memory>

#include "source.h"

namespace gpusim {
namespace {

using Fields = std::vector<std::string_view>;

// A line's names and numbers. A register keeps its %, and a relocation its @.
Fields fields_of(std::string_view line) {
  const auto in_name = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '$' ||
           (c & 0x80) != 0;
  };
  Fields fields;
  for (size_t i = 0; i < line.size() && line[i] != '#' && !line.substr(i).starts_with("//");) {
    size_t end = i + 1;
    if (in_name(line[i]) || line[i] == '%' || line[i] == '@') {
      while (end < line.size() && in_name(line[end])) ++end;
      fields.push_back(line.substr(i, end - i));
    }
    i = end;
  }
  return fields;
}

size_t number(std::string_view text) {
  size_t value = 0;
  std::from_chars(text.begin(), text.end(), value);
  return value;
}

class AssemblyReader {
 public:
  void take(std::string_view line) {
    const Fields fields = fields_of(line);
    if (fields.empty()) return;
    if (line[0] != '\t' && line[0] != ' ' && line.find(':') != std::string_view::npos) {
      label(fields[0]);
    } else if (fields[0].starts_with('.')) {
      directive(fields);
    } else if (function_ != nullptr) {
      instruction(fields, line);
    }
  }

  std::map<std::string, Symbol> finish() {
    for (const auto& [alias, original] : aliases_) symbols_[alias] = symbols_[original];
    return std::move(symbols_);
  }

 private:
  void label(std::string_view name) {
    if (name.starts_with(".L")) return;
    Symbol& symbol = symbols_[std::string(name)];
    symbol.read_only = section_.starts_with(".rodata") || section_.starts_with(".data.rel.ro");
    if (symbol.is_function) function_ = &symbol;
  }

  void directive(const Fields& fields) {
    const std::string_view name = fields[0];
    if (is_among(name, {".text", ".data", ".bss"})) section_ = name;
    if (name == ".section" && fields.size() > 1) section_ = fields[1];
    if (fields.size() < 3 || fields[1].starts_with(".L")) return;
    if (name == ".loc") {
      if (number(fields[2]) != 0) line_ = number(fields[2]);
      if (function_ != nullptr && function_->line == 0) function_->line = number(fields[2]);
    } else if (name == ".type") {
      symbols_[std::string(fields[1])].is_function = fields[2].ends_with("function");
    } else if (name == ".size" || name == ".comm") {
      symbols_[std::string(fields[1])].bytes = number(fields[2]);
    } else if (name == ".set") {
      aliases_.emplace(fields[1], fields[2]);
    }
  }

  void instruction(const Fields& fields, std::string_view line) {
    const bool is_call = is_among(fields[0], {"call", "callq", "bl"});
    if (!is_call && fields[0] != "adrp" && line.find("(%rip)") == std::string_view::npos) return;
    for (size_t i = fields[0] == "adrp" ? fields.size() - 1 : 1; i < fields.size(); ++i) {
      if (std::string_view("%@$.0123456789").find(fields[i][0]) == std::string_view::npos)
        function_->uses.push_back({std::string(fields[i]), line_, is_call, fields[0] == "leaq"});
    }
  }

  std::map<std::string, Symbol> symbols_;
  std::map<std::string, std::string> aliases_;
  Symbol* function_ = nullptr;
  std::string_view section_;
  size_t line_ = 0;
};

std::string demangled(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return text == nullptr ? symbol : text.get();
}

// The length of "operator<<", "operator()" or "operator new" at the start of the text, or 0.
size_t operator_length(std::string_view text) {
  constexpr std::string_view kWord = "operator";
  if (!text.starts_with(kWord) || text.size() == kWord.size()) return 0;
  const char next = text[kWord.size()];
  if (std::isalnum(static_cast<unsigned char>(next)) != 0 || next == '_') return 0;
  if (next == '(') return kWord.size() + 2;
  const size_t end =
      next == ' ' ? text.find_first_of("(<") : text.find_first_not_of("+-*/%^&|~!=<>,[]", kWord.size());
  return std::min(end, text.size());
}

}  // namespace

std::map<std::string, Symbol> read_assembly(std::string_view assembly) {
  AssemblyReader reader;
  for (size_t end = 0; (end = assembly.find('\n')) != std::string_view::npos; assembly.remove_prefix(end + 1))
    reader.take(assembly.substr(0, end));
  return reader.finish();
}

Name::Name(const std::string& symbol) {
  const std::string text = demangled(symbol);
  std::vector<std::string> parts{""};
  int depth = 0;
  bool after_parameters = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (const size_t length =
            parts.back().empty() || depth > 0 ? operator_length(std::string_view(text).substr(i)) : 0) {
      // The demangler runs `operator>` and its template arguments together, as in operator><int>.
      const size_t arguments =
          text.substr(i, length).ends_with('<') && !is_among(text.substr(i + length, 1), {"(", " "});
      if (depth == 0) parts.back() = text.substr(i, length - arguments);
      i += length - arguments - 1;
    } else if (c == '<' || c == '(' || c == '{' || c == '[') {
      is_template |= c == '<' && depth == 0;
      after_parameters |= c == '(' && depth == 0 && !parts.back().empty();
      ++depth;
    } else if ((c == '>' && text[i - 1] != '-') || c == ')' || c == '}' || c == ']') {
      --depth;
    } else if (depth == 0 && c == ':') {
      if (text[i + 1] != ':') parts.emplace_back();
      after_parameters = false;
    } else if (depth == 0 && !after_parameters) {
      if (c != ' ') parts.back() += c;
      if (c == ' ' && !parts.back().starts_with("operator")) parts = {""};  // that was a template's result
    }
  }
  std::erase(parts, "__cxx11");
  last = parts.back();
  // g++ calls its class {lambda...}, and clang $_0.
  is_lambda = parts.size() > 1 && (parts.end()[-2].empty() || parts.end()[-2].starts_with('$'));
  if (is_lambda && last.starts_with('$')) last.clear();
  is_special = last.empty() || last.starts_with('~') || last == "operator=" ||
               (parts.size() > 1 && parts[parts.size() - 2] == last);
  std::erase(parts, "");
  for (const std::string& part : parts) qualified += (qualified.empty() ? "" : "::") + part;
}

}  // namespace gpusim
