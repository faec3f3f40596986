#include "folded.h"

namespace gpusim {
namespace {

class Finder {
 public:
  Finder(const Source& source, const DeclaredNames& declared, const Declaration& function)
      : source_(source), declared_(declared), function_(function) {}

  // The function's name, if this token starts a call of a constexpr function that only the host has.
  std::string host_call(size_t i) const {
    if (source_.at(i) == "std") return library_call(i + 3);
    const auto is_hosts = [&](const Declaration* found) {
      return found->parameters != 0 && found->space() == Space::host && is_users(*found) &&
             is_constexpr(*found);
    };
    return source_.at(after_arguments(i)) == "(" && means_only(i, is_hosts) ? std::string(source_.at(i)) : "";
  }

  // Device code has the values of the host's scalar constants, but not its arrays or what its library
  // computes.
  bool reads_host_constant(size_t i) const {
    return means_only(i, [&](const Declaration* found) {
      if (found->parameters != 0 || found->in_class || found->names.size() != 1 || found->marked_device ||
          found->marked_shared || found->initializer == 0 || !is_users(*found))
        return false;
      const bool is_array = source_.at(found->name() + 1) == "[";
      if (is_constexpr(*found)) return is_array && source_.at(i + 1) == "[" && !may_be_constant_expression(i);
      return (source_.at(i + 1) == "[" && (is_array || source_.at(found->name() - 2) == "*")) ||
             calls_mathematics(*found);
    });
  }

 private:
  bool is_users(const Declaration& found) const { return source_.token(found.first).file->is_users(); }
  bool is_constexpr(const Declaration& found) const {
    return source_.find(found.first, found.name(), "constexpr") != 0;
  }
  size_t after_arguments(size_t i) const {
    return source_.at(i + 1) == "<" ? closing_angle(source_, i + 1) + 1 : i + 1;
  }
  auto declarations_of(size_t i) const {
    const auto [first, end] = declared_.equal_range(source_.at(i));
    std::vector<const Declaration*> found;
    for (auto entry = first; entry != end; ++entry) found.push_back(entry->second);
    return found;
  }

  std::string library_call(size_t name) const {
    const size_t next = after_arguments(name);
    if (source_.is(name, {"min", "max"}) && source_.at(next) == "(")
      return "std::" + std::string(source_.at(name));
    if (source_.at(name) != "numeric_limits" || source_.at(next + 3) != "(") return "";
    return "std::numeric_limits::" + std::string(source_.at(next + 2));
  }

  template <class Test>
  bool means_only(size_t i, Test test) const {
    const std::vector<const Declaration*> found = declarations_of(i);
    return !found.empty() && std::ranges::all_of(found, test) && !may_be_local(i);
  }

  // A declaration has a type before the name. A parameter or a member is also written without what follows
  // here.
  bool may_be_local(size_t name) const {
    const auto is_followed = [&](size_t i) { return source_.is(i + 1, {"(", "[", "<"}); };
    for (size_t i = function_.first; i < function_.end; ++i) {
      if (source_.at(i) != source_.at(name)) continue;
      if (source_.is_word(i - 1) && !source_.is(i - 1, {"return", "else", "case"})) return true;
      if (i < function_.body || source_.at(i - 1) == "." ||
          (source_.at(i - 1) == ">" && source_.at(i - 2) == "-") || is_followed(i) != is_followed(name) ||
          (source_.at(i + 1) == "=" && source_.at(i + 2) != "="))
        return true;
    }
    return false;
  }

  bool may_be_constant_expression(size_t i) const {
    for (; !source_.is(i, {";", "}"}) && i > function_.body; --i) {
      if (source_.is(i, {"const", "constexpr", "static_assert", "case", "enum", "<", "["})) return true;
    }
    return false;
  }

  bool calls_mathematics(const Declaration& variable) const {
    for (size_t i = variable.initializer; i < variable.end; ++i) {
      if (source_.at(i + 1) != "(") continue;
      for (const Declaration* found : declarations_of(i)) {
        if (source_.token(found->first).file->name.ends_with("/mathcalls.h")) return true;
      }
    }
    return false;
  }

  const Source& source_;
  const DeclaredNames& declared_;
  const Declaration& function_;
};

}  // namespace

std::vector<FoldedUse> folded_uses(const Source& source, const Outline& outline,
                                   const DeclaredNames& declared, const Declaration& function) {
  const Finder finder(source, declared, function);
  std::vector<FoldedUse> uses;
  for (size_t i = function.body; i < function.end; ++i) {
    if (source.at(i) == "if" && source.at(i + 1) == "constexpr" && source.at(function.first) == "template")
      break;  // what follows may be left out
    if (source.is(i, {"sizeof", "decltype", "alignof", "noexcept"})) {
      i = source.next(i + 1) - 1;
    } else if (source.is_word(i) && outline.space_at(i) != Space::host) {
      if (std::string name = finder.host_call(i); !name.empty()) uses.push_back({i, std::move(name), true});
      if (finder.reads_host_constant(i)) uses.push_back({i, std::string(source.at(i)), false});
    }
  }
  return uses;
}

}  // namespace gpusim
