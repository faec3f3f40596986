#include "spaces.h"

#include <charconv>
#include <set>

#include "assembly.h"
#include "folded.h"

namespace gpusim {
namespace {

constexpr size_t kMostStaticShared = 48 << 10;
constexpr size_t kMostConstant = 64 << 10;
constexpr std::string_view kProbeFile = "probe";

// What a function is to its callers.
enum class Role {
  host,
  device,
  kernel,
  both,     // as good as what it calls: __host__ __device__, or written by the compiler
  library,  // CUDA has it on both sides
};

Role role_of(Space space) {
  if (space == Space::host) return Role::host;
  return space == Space::device ? Role::device : space == Space::kernel ? Role::kernel : Role::both;
}

Role role_of_own(const Name& name, std::string_view path) {
  const auto has = [&](std::string_view part) { return path.find(part, path.rfind('/')) != path.npos; };
  if (name.qualified != name.last || has("16") || has("half") || has("narrow")) return Role::library;
  if (name.last.starts_with("cuda") || name.last.starts_with("nvtx")) return Role::host;
  return name.last.starts_with("__") || name.last.starts_with("atomic") || name.last == "clock64"
             ? Role::device
             : Role::library;
}

// The parts of the C and C++ libraries that nvcc has on the device too.
Role role_of_system(const Name& name, std::string_view path) {
  const std::string_view file = path.substr(path.rfind('/') + 1);
  // Its mathematics takes floating-point arguments of one type, and pow any.
  if (file == "cmath" || file == "math.h")
    return name.is_template && name.last != "pow" ? Role::host : Role::library;
  const bool has_it = file.starts_with("mathcalls") ||
                      is_among(file, {"std_abs.h", "new", "initializer_list", "type_traits", "compare"}) ||
                      (file == "move.h" && is_among(name.last, {"move", "forward"})) ||
                      is_among(name.qualified, {"printf", "memcpy", "memset", "abs", "labs", "llabs", "clock",
                                                "free", "alloca"});
  return has_it ? Role::library : Role::host;
}

class SpaceChecker {
 public:
  SpaceChecker(const Source& source, const Outline& outline, const std::map<size_t, size_t>& launches,
               std::string_view assembly, const Dialect& dialect)
      : source_(source),
        outline_(outline),
        launches_(launches),
        symbols_(read_assembly(assembly)),
        dialect_(dialect) {
    for (const Declaration& declaration : outline.declarations) {
      for (const size_t name : declaration.names) declared_.emplace(source.at(name), &declaration);
    }
    for (size_t i = 1; i < source.size(); ++i) {
      if (source.at(i) != "__shared__") continue;
      const std::optional<Declaration> variable = declaration_around(source, i);
      if (!variable || source.find(variable->first, variable->end, "extern") != 0) continue;
      for (const size_t name : variable->names) shared_names_.insert(source.at(name));
    }
  }

  void check_functions() {
    for (const auto& [symbol, function] : symbols_) {
      if (!function.is_function || !source_.token(function.line).file->is_users()) continue;
      const Name name(symbol);
      if (definition(name, function) == nullptr) continue;
      const Role role = role_of_function(symbol);
      if (role == Role::device || role == Role::kernel) {
        Walk walk{.root = describe(name, role), .from_kernel = role == Role::kernel};
        check_device_code(function, walk, 0, "");
        check_folded(*definition(name, function), walk);
        if (walk.from_kernel && walk.shared_bytes > kMostStaticShared) refuse_shared(function, walk);
      } else if (role == Role::host || !name.is_template) {
        check_host_code(function, role);
      }
    }
  }

  void check_variables() {
    size_t constant_bytes = 0;
    for (const auto& [symbol, defined] : symbols_) {
      if (symbol.find("__static_init") != std::string::npos || symbol.starts_with("__cxx_global_var"))
        check_initializers(defined);
      if (defined.is_function) continue;
      const auto [first, end] = declared_.equal_range(Name(symbol).last);
      if (first == end || source_.find(first->second->first, first->second->end, "__constant__") == 0)
        continue;
      constant_bytes += defined.bytes;
      if (constant_bytes <= kMostConstant) continue;
      refuse(first->second->name(), "the file has at least " + std::to_string(constant_bytes) +
                                        " bytes of __constant__ variables; the most is " +
                                        std::to_string(kMostConstant) + ". Use __device__ memory");
    }
  }

  void check_arrays(std::string_view warnings) {
    for (size_t end = 0; (end = warnings.find('\n')) != std::string_view::npos;
         warnings.remove_prefix(end + 1)) {
      const std::string_view warning = warnings.substr(0, end);
      if (!warning.starts_with(kProbeFile) || warning.find("[-Wvla") == std::string_view::npos) continue;
      size_t i = 0;
      std::from_chars(warning.begin() + kProbeFile.size() + 1, warning.end(), i);
      if (outline_.space_at(i) != Space::host) {
        refuse(
            i,
            "the size of an array in device code must be a constant. Use a fixed size that is large enough, "
            "or memory from the host");
      }
    }
  }

  void check_try_blocks() {
    for (const Declaration& function : outline_.functions) {
      if (function.space() != Space::device && function.space() != Space::kernel) continue;
      for (size_t i = function.body; i < function.end; ++i) {
        if (source_.at(i) == "try") refuse(i, kNoExceptions);
      }
    }
  }

  void finish() const {
    std::string text;
    for (const auto& [i, message] : faults_) text += (text.empty() ? "" : "\n") + source_.error(i, message);
    if (!text.empty()) throw Refusal(text);
  }

 private:
  static constexpr const char* kNoExceptions = "device code cannot throw or catch exceptions";
  static constexpr const char* kMarkAdvice =
      "Mark it __device__, or __host__ __device__ if the host calls it too";

  struct Walk {
    std::string root;
    bool from_kernel;
    std::set<std::string> seen{};
    size_t shared_bytes = 0;
  };

  static std::string describe(const Name& name, Role role) {
    if (name.is_lambda) return "a lambda of device code";
    return (role == Role::kernel ? "the kernel " : "the __device__ function ") + name.qualified;
  }

  // One fault is kept for each line.
  void refuse(size_t i, const std::string& message) {
    if (faulty_lines_.emplace(source_.token(i).file, source_.token(i).line).second)
      faults_.emplace(i, message);
  }

  void refuse_shared(const Symbol& kernel, const Walk& walk) {
    refuse(kernel.line, walk.root + " has " + std::to_string(walk.shared_bytes) +
                            " bytes of __shared__ variables; the most is " +
                            std::to_string(kMostStaticShared) + ". Use smaller tiles");
  }

  void check_initializers(const Symbol& at_start) {
    for (const Use& use : at_start.uses) {
      const auto after = std::ranges::upper_bound(outline_.declarations, use.line, {}, &Declaration::first);
      if (!use.is_call || after == outline_.declarations.begin() || !after[-1].marked_device ||
          after[-1].parameters != 0 || role_of_function(use.symbol) != Role::host)
        continue;
      refuse(use.line, "the device variable " + std::string(source_.at(after[-1].name())) +
                           " is initialized by the host function " + Name(use.symbol).qualified +
                           ". Give it a constant, or fill it with cudaMemcpyToSymbol");
    }
  }

  void check_folded(const Declaration& function, const Walk& walk) {
    for (const FoldedUse& use : folded_uses(source_, outline_, declared_, function)) {
      if (!use.is_call) {
        refuse_variable(use.token, walk, use.name);
      } else if (!dialect_.relaxed_constexpr) {
        refuse(use.token, walk.root + " calls the host function " + use.name + ". " +
                              (use.name.starts_with("std::") ? advice_for_call(use.name) : kMarkAdvice));
      }
    }
  }

  void refuse_variable(size_t i, const Walk& walk, const std::string& name) {
    refuse(i,
           walk.root + " uses the host variable " + name + ". " +
               (name.starts_with("std") ? "Use printf"
                                        : "Pass it as an argument, or mark it __device__ or __constant__"));
  }

  // nvcc works out the length of a literal.
  bool measures_literal(const Use& use) const {
    if (use.symbol != "strlen") return false;
    bool found = false;
    for (size_t i = use.line; source_.token(i).line == source_.token(use.line).line && i < source_.size();
         ++i) {
      if (source_.at(i) != "strlen") continue;
      if (!source_.at(i + 2).starts_with('"') || source_.at(i + 3) != ")") return false;
      found = true;
    }
    return found;
  }

  // Where the program defines a function; null if the compiler wrote it.
  const Declaration* definition(const Name& name, const Symbol& function) const {
    const Declaration* found = outline_.function_at(function.line);
    if (found == nullptr || name.last.starts_with("__static_init") || name.last.starts_with("_GLOBAL_") ||
        name.last.starts_with("__cxx_global"))
      return nullptr;
    if (!name.is_special) return found;
    const std::string_view word = source_.at(found->name());
    return !word.empty() && name.last.find(word) <= 1 ? found : nullptr;
  }

  Role role_in(const Declaration& declaration, const Name& name) const {
    const File& file = *source_.token(declaration.first).file;
    if (file.own) return role_of_own(name, file.name);
    if (declaration.marked_kernel && name.last != source_.at(declaration.name()))
      return Role::device;  // a lambda in it
    if (declaration.space() != Space::host) return role_of(declaration.space());
    if (dialect_.relaxed_constexpr && is_constexpr(declaration)) return Role::library;
    return file.system ? role_of_system(name, file.name) : Role::host;
  }

  bool is_constexpr(const Declaration& function) const {
    return source_.find(function.first, function.parameters, "constexpr") != 0;
  }

  Role role_of_function(const std::string& symbol) const {
    const Name name(symbol);
    if (name.qualified.starts_with("gpusim::")) return Role::library;
    if (const auto defined = symbols_.find(symbol); defined != symbols_.end()) {
      const Declaration* found = definition(name, defined->second);
      return found == nullptr ? Role::both : role_in(*found, name);
    }
    if (name.qualified.starts_with("std::")) return name.last == "terminate" ? Role::library : Role::host;
    // With no body here, only the name is known. Overloads that disagree get the benefit of the doubt.
    std::set<Role> roles;
    const auto [first, end] =
        declared_.equal_range(name.last.starts_with("operator")
                                  ? "operator"
                                  : std::string_view(name.last).substr(name.last.starts_with('~') ? 1 : 0));
    for (auto entry = first; entry != end; ++entry) {
      const Declaration& declaration = *entry->second;
      const bool is_member_or_cxx = symbol != name.last && source_.token(declaration.first).file->system;
      if (declaration.parameters != 0 && !is_member_or_cxx) roles.insert(role_in(declaration, name));
    }
    const bool is_the_compilers =
        symbol.starts_with("__") || symbol.starts_with("_Unwind") || name.last.starts_with("operator delete");
    if (is_the_compilers && symbol != "__errno_location") return Role::library;
    return roles.empty() ? Role::host : roles.size() == 1 ? *roles.begin() : Role::library;
  }

  bool is_host_variable(const Use& use) const {
    const std::string& symbol = use.symbol;
    // A function's statics belong to its side, and virtual tables and guards to the compiler.
    if (symbol.starts_with("_ZZ") || symbol.starts_with("_ZT") || symbol.starts_with("_ZG")) return false;
    const Name name(symbol);
    const auto defined = symbols_.find(symbol);
    if (defined != symbols_.end() && defined->second.is_function) return false;
    bool found = false;
    const auto [first, end] = declared_.equal_range(name.last);
    for (auto entry = first; entry != end; ++entry) {
      const Declaration& declaration = *entry->second;
      if (declaration.marked_device || declaration.marked_shared ||
          source_.token(declaration.first).file->own)
        return false;
      // Device code may use a constant's value, which an unoptimized program may fetch from memory.
      const bool is_constant = defined != symbols_.end() && defined->second.read_only;
      const bool is_number =
          source_.is(declaration.name() - 1, {"int", "unsigned", "long", "size_t", "float", "double"});
      found |= defined == symbols_.end() ? declaration.parameters == 0 && !declaration.in_class
                                         : !is_constant || source_.at(declaration.name() + 1) == "[" ||
                                               (is_number && use.takes_address && std::next(first) == end);
    }
    return found && !name.qualified.starts_with("gpusim");
  }

  std::string advice_for_call(const std::string& symbol) const {
    const Name name(symbol);
    const auto defined = symbols_.find(symbol);
    const Declaration* found = defined == symbols_.end() ? nullptr : definition(name, defined->second);
    if (found != nullptr && source_.token(found->first).file->is_users()) return kMarkAdvice;
    if (is_among(name.qualified, {"std::min", "std::max"})) return "Call " + name.last + " without std::";
    if (found != nullptr && source_.token(found->first).file->name.ends_with("/cmath"))
      return "Give it arguments that are all float, or all double";
    if (name.qualified.starts_with("std::numeric_limits")) return "Use FLT_MAX, INT_MAX or their like";
    if (name.qualified.find("stream") != std::string::npos || name.last == "operator<<") return "Use printf";
    if (name.qualified.starts_with("std::"))
      return "Device code has no std:: containers or algorithms: use plain arrays, pointers and loops";
    return "Device code can call only what is marked __device__";
  }

  // `site` is where the program's own device code led here, if this function is not that.
  void check_device_code(const Symbol& function, Walk& walk, size_t site, const std::string& through) {
    for (const Use& use : function.uses) {
      const Declaration* block = outline_.function_at(use.line);
      if (block != nullptr && block->marked_host && source_.at(block->first) == "__host__" &&
          block->body == block->first + 1)
        continue;
      const size_t at = site != 0 ? site : use.line;
      const Name name(use.symbol);
      if (!use.is_call) {
        check_device_variable(use, walk, at);
      } else if (is_among(use.symbol, {"__cxa_allocate_exception", "__cxa_rethrow"})) {
        refuse(at, kNoExceptions);
      } else if (is_among(name.qualified, {"malloc", "operator new", "operator new[]"}) &&
                 !symbols_.contains(use.symbol)) {
        refuse(at,
               (use.symbol == "malloc" ? "malloc" : "new") + std::string(" in device code is not simulated"));
      } else if (!measures_literal(use)) {
        check_device_call(use, walk, at, through);
      }
    }
  }

  void check_device_variable(const Use& use, Walk& walk, size_t at) {
    const Name name(use.symbol);
    const auto defined = symbols_.find(use.symbol);
    if (is_host_variable(use)) {
      refuse_variable(at, walk, name.qualified);
    } else if (defined != symbols_.end() && is_shared(use.symbol, name) &&
               walk.seen.insert(use.symbol).second) {
      walk.shared_bytes += defined->second.bytes;
    }
  }

  bool is_shared(const std::string& symbol, const Name& name) const {
    if (symbol.starts_with("_ZZ")) return shared_names_.contains(name.last);
    const auto [first, end] = declared_.equal_range(name.last);
    return std::any_of(first, end, [](const auto& entry) { return entry.second->marked_shared; });
  }

  void check_device_call(const Use& use, Walk& walk, size_t at, const std::string& through) {
    const Name name(use.symbol);
    const Role role = role_of_function(use.symbol);
    if (role == Role::kernel) return refuse_plain_call(at, name);
    if (role == Role::host) {
      return refuse(at, walk.root + " calls the host function " + name.qualified + through + ". " +
                            advice_for_call(use.symbol));
    }
    const auto defined = symbols_.find(use.symbol);
    if (role != Role::library && defined == symbols_.end() && walk.from_kernel && !dialect_.separate) {
      return refuse(at, walk.root + " calls " + name.qualified +
                            ", which this file does not define. Move its "
                            "definition into a header, or compile every file with -rdc=true");
    }
    if (role == Role::library || defined == symbols_.end() || !walk.seen.insert(use.symbol).second) return;
    const Declaration* found = definition(name, defined->second);
    if (found == nullptr) return check_device_code(defined->second, walk, at, through);
    if (!walk.from_kernel) return;
    // Of a __host__ __device__ function nvcc only warns, but it leaves the call out and the kernel goes
    // wrong.
    check_device_code(defined->second, walk, 0, " through " + name.qualified);
  }

  bool is_launch(size_t i) const {
    const auto after = launches_.upper_bound(i);
    return std::any_of(launches_.begin(), after, [&](const auto& launch) { return i <= launch.second; });
  }

  void refuse_plain_call(size_t i, const Name& kernel) {
    if (!is_launch(i))
      refuse(i, "the kernel " + kernel.qualified + " is called without <<<blocks, threads>>>");
  }

  void check_host_code(const Symbol& function, Role role) {
    for (const Use& use : function.uses) {
      if (outline_.space_at(use.line) == Space::device) continue;  // the device's half of a function
      const Name name(use.symbol);
      if (!use.is_call) {
        if (role == Role::host &&
            is_among(use.symbol, {"gpusim_place", "threadIdx", "blockIdx", "blockDim", "gridDim"}) &&
            !symbols_.contains(use.symbol))
          refuse(use.line,
                 "host code has no threadIdx, blockIdx, blockDim or gridDim. Mark the function __global__ or "
                 "__device__");
        continue;
      }
      const Role callee = role_of_function(use.symbol);
      if (callee == Role::kernel) refuse_plain_call(use.line, name);
      if (callee != Role::device || (role == Role::both && name.is_lambda)) continue;
      refuse(use.line,
             "host code calls " + describe(name, callee) +
                 (role == Role::both
                      ? ". Put the call under #ifdef __CUDA_ARCH__"
                      : ". Call it from a kernel, or mark a function of your own __host__ __device__"));
    }
  }

  const Source& source_;
  const Outline& outline_;
  const std::map<size_t, size_t>& launches_;
  std::map<std::string, Symbol> symbols_;
  Dialect dialect_;
  DeclaredNames declared_;
  std::set<std::string_view> shared_names_;
  std::set<std::pair<const File*, unsigned>> faulty_lines_;
  std::map<size_t, std::string> faults_;
};

}  // namespace

std::string probe_text(const Source& source, const Outline& outline, const std::map<size_t, size_t>& launches,
                       const std::vector<bool>& left_out) {
  std::vector<bool> starts_stretch(source.size() + 1);
  for (const Declaration& declaration : outline.declarations) starts_stretch[declaration.first] = true;
  for (const Declaration& function : outline.functions)
    starts_stretch[function.first] = starts_stretch[function.end] = true;
  for (const auto& [first, last] : launches) starts_stretch[first] = starts_stretch[last + 1] = true;
  std::string out;
  for (size_t i = 1; i < source.size(); ++i) {
    const Token& token = source.token(i);
    const std::string pragmas = token.pragmas();
    out += pragmas;
    if (left_out[i]) {
      if (!pragmas.empty()) out += '\n';
      continue;
    }
    const bool new_line =
        !pragmas.empty() || (!token.file->system && token.before.find('\n') != std::string_view::npos);
    if (new_line || starts_stretch[i]) {
      out += line_marker(i, kProbeFile, token.file->system);
    } else if (!token.before.empty()) {
      out += ' ';
    }
    out += is_among(token.text, {"always_inline", "__always_inline__"}) ? "unused" : source.edited(i);
  }
  return out + '\n';
}

void check_spaces(const Source& source, const Outline& outline, const std::map<size_t, size_t>& launches,
                  const ProbeResult& probe, const Dialect& dialect) {
  SpaceChecker checker(source, outline, launches, probe.assembly, dialect);
  checker.check_try_blocks();
  checker.check_functions();
  checker.check_variables();
  checker.check_arrays(probe.warnings);
  checker.finish();
}

}  // namespace gpusim
