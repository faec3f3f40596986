#include "options.h"

#include <charconv>
#include <filesystem>
#include <set>
#include <stdexcept>

#include "config.h"
#include "source.h"
#include "support/tool.h"

namespace gpusim {
namespace {

using support::TakeWord;
using support::Value;
using Table = std::vector<support::Option>;

constexpr int kDefaultCardsArchitecture = 900;
constexpr int kDeepestOptionsFile = 16;
constexpr std::string_view kSpace = " \t\r\n";

// These steer tools and machine code that the simulator does not have.
constexpr std::string_view kIgnored =
    "pthread m64 profile pg generate-line-info lineinfo use_fast_math restrict keep save-temps "
    "objdir-as-tempdir objtemp allow-unsupported-compiler dlink-time-opt dlto lto gen-opt-lto "
    "no-exceptions noeh no-device-link nodlink extra-device-vectorization keep-device-functions "
    "source-in-ptx src-in-ptx resource-usage res-usage extensible-whole-program ewp no-compress "
    "display-error-number err-no no-display-error-number no-err-no dont-use-profile noprof use-local-env "
    "jobserver no-host-device-initializer-list nohdinitlist no-host-device-move-forward nohdmoveforward "
    "Wreorder Wdefault-stream-launch Wmissing-launch-bounds Wext-lambda-captures-this "
    "Wno-deprecated-gpu-targets ";
constexpr std::string_view kIgnoredWithValue =
    "compiler-bindir ccbin archiver-binary arbin gpu-code code machine cudart cudadevrt ptxas-options "
    "Xptxas nvlink-options Xnvlink archive-options Xarchive Xcudafe Xfatbin maxrregcount ftz prec-div "
    "prec-sqrt fmad threads t split-compile split-compile-extended keep-dir dopt Ofast-compile Ofc "
    "optimization-info opt-info diag-error diag-suppress diag-warn brief-diagnostics brief-diag "
    "compress-mode libdevice-directory ldir target-directory target-dir ftemplate-backtrace-limit "
    "static-global-template-stub device-entity-has-hidden-visibility device-stack-protector "
    "jump-table-density jtd frandom-seed ";

void ignore(const std::string& /*value*/) {}

template <class T>
TakeWord set(T& setting, T value) {
  return [&setting, value](const std::string&) { setting = value; };
}
TakeWord set(std::string& text) {
  return [&text](const std::string& value) { text = value; };
}
TakeWord pass(Words& to, const char* option) {
  return [&to, option](const std::string& value) { to.push_back(option + value); };
}
TakeWord not_simulated(const char* what) {
  return [what](const std::string&) { throw std::invalid_argument(what + std::string(" is not simulated")); };
}

// nvcc's -I=folder and -o=file.
TakeWord after_equals(TakeWord take) {
  return [take = std::move(take)](const std::string& value) { take(value.substr(value.starts_with('='))); };
}

// Double quotes or a backslash protect a separator. Unless `unquote`, the quotes stay, as a macro needs.
Words split(std::string_view text, std::string_view separators, bool unquote) {
  Words words{""};
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && i + 1 < text.size() && (unquote || text[i + 1] == ',')) {
      words.back() += text[++i];
    } else if (!quoted && separators.find(text[i]) != std::string_view::npos) {
      words.emplace_back();
    } else {
      quoted ^= text[i] == '"';
      if (text[i] != '"' || !unquote) words.back() += text[i];
    }
  }
  std::erase(words, "");
  return words;
}

// What is for another tool goes through a shell under nvcc, so spaces split it too.
TakeWord each_word(TakeWord take) {
  return [take = std::move(take)](const std::string& list) {
    for (const std::string& item : split(list, ",", false))
      std::ranges::for_each(split(item, kSpace, true), take);
  };
}

bool choose(const char* option, const std::string& value, const char* yes, const char* no) {
  if (value == yes || value == no) return value == yes;
  throw std::invalid_argument(std::string(option) + " takes " + yes + " or " + no + ", not '" + value + "'");
}

// A Makefile may name NVIDIA's headers, for which the simulator's stand in.
bool has_cuda_headers(const std::filesystem::path& folder) {
  std::error_code absent;
  return std::filesystem::exists(folder / "cuda_runtime.h", absent) &&
         std::filesystem::exists(folder / "driver_types.h", absent);
}

// The runtime is always linked, and a use of any other library has been refused with its header.
bool is_cuda_library(std::string_view name) {
  if (name.ends_with("_static")) name.remove_suffix(std::string_view("_static").size());
  return name == "cudart" || std::ranges::count(split(kOtherLibraries, ";", false), name) != 0;
}

class Parser {
 public:
  explicit Parser(bool as_nvcc) {
    o_.as_nvcc = as_nvcc;
    o_.compiler = kCompiler;
    o_.standard = as_nvcc ? "gnu++17" : "c++20";
    o_.dialect.extended_lambda = !as_nvcc;
  }

  void read(const Words& arguments) {
    const auto unknown = [&](const std::string& word) {
      if (word.starts_with("-isystem") || word.starts_with("-include"))
        return o_.preprocessor.push_back(word);
      if (!launcher_ && !forwards_) throw std::invalid_argument("unknown option " + word);
      take_for_host(word);
    };
    for (const std::string& word :
         support::parse_options(arguments, table(), {.single_dash = true, .unknown = unknown})) {
      if (!is_kind_of_warning(word)) o_.inputs.push_back(word);
    }
  }

  Options finish() {
    if (o_.goal == Goal::help || o_.goal == Goal::version) return o_;
    if (o_.inputs.empty()) throw std::invalid_argument("no input file");
    if (o_.goal >= Goal::objects && o_.inputs.size() > 1 && !o_.output.empty())
      throw std::invalid_argument("-o takes one input unless the inputs are linked");
    for (const int architecture : architectures_) {  // the code that the default card would pick
      if (architecture == *architectures_.begin() || architecture <= kDefaultCardsArchitecture)
        o_.architecture = architecture;
    }
    const auto is_sanitizer = [](const std::string& flag) { return flag.starts_with("-fsanitize="); };
    for (const std::string& flag : o_.flags) {
      if (is_sanitizer(flag) || flag.starts_with("-fopenmp")) o_.linker.push_back(flag);
    }
    // A build system's sanitizers still serve the runtime, but cannot share the program's code with the
    // hooks.
    if (o_.checked && std::erase_if(o_.flags, is_sanitizer) != 0 && !launcher_)
      throw std::invalid_argument("-fsanitize needs --unchecked");
    // Under nvcc these would leave kernels alone.
    std::erase_if(o_.flags,
                  [](const auto& flag) { return flag == "-ffast-math" || flag.starts_with("-flto"); });
    return o_;
  }

 private:
  // nvcc's -Werror is followed by these, and the C++ compiler's by nothing. Its warnings are not ours.
  static bool is_kind_of_warning(std::string_view list) {
    return is_among(list.substr(0, list.find(',')),
                    {"all-warnings", "cross-execution-space-call", "reorder", "default-stream-launch",
                     "missing-launch-bounds", "ext-lambda-captures-this", "deprecated-declarations"});
  }

  TakeWord list(TakeWord take) const {
    return after_equals([this, take = std::move(take)](const std::string& value) {
      std::ranges::for_each(o_.as_nvcc ? split(value, ",", false) : Words{value}, take);
    });
  }

  TakeWord include_folder(const char* option) {
    return list([this, option](const std::string& folder) {
      if (!has_cuda_headers(folder)) o_.preprocessor.push_back(option + folder);
    });
  }

  TakeWord want(Goal goal) {
    return [this, goal](const std::string&) { o_.goal = std::max(o_.goal, goal); };
  }

  TakeWord want_dependencies(const char* style, Goal goal) {
    return [=, this](const std::string& value) { o_.dependencies.style = style, want(goal)(value); };
  }

  TakeWord target(const char* option) {
    return [this, option](const std::string& name) {
      o_.dependencies.flags.push_back(option + name);
      o_.dependencies.has_target = true;
    };
  }

  void take_architecture(const std::string& name) {
    int number = 0;
    if (name.starts_with("sm_") || name.starts_with("compute_") || name.starts_with("lto_"))
      std::from_chars(name.data() + (name.find('_') + 1), name.data() + name.size(), number);
    if (is_among(name, {"native", "all", "all-major"})) number = kDefaultCardsArchitecture / 10;
    if (number < 10 || number > 999)
      throw std::invalid_argument("there is no GPU architecture '" + name + "'");
    architectures_.insert(10 * number);
  }

  void take_code(const std::string& specification) {
    for (const std::string& part : split(specification, ",", true)) {
      if (part.starts_with("arch=")) return take_architecture(part.substr(part.find('=') + 1));
    }
    throw std::invalid_argument("-gencode takes arch=compute_NN,code=sm_NN, not '" + specification + "'");
  }

  void take_language(const std::string& name) {
    if (!is_among(name, {"cu", "c++", "c"}))
      throw std::invalid_argument("-x takes cu, c++ or c, not '" + name + "'");
    o_.language = name == "cu" ? Language::cuda : name == "c" ? Language::c : Language::cxx;
  }

  void take_standard(const std::string& name) {
    if (name.ends_with("++03") || name.ends_with("++98"))
      throw std::invalid_argument("-std=" + name + " is not simulated; use c++11 or later");
    o_.standard = name;
  }

  void take_default_stream(const std::string& kind) {
    if (kind != "null" && choose("--default-stream", kind, "per-thread", "legacy"))
      o_.preprocessor.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM");
  }

  void take_library(const std::string& name) {
    if (!is_cuda_library(name)) o_.linker.push_back("-l" + name);
  }

  void take_for_host(const std::string& word) {
    if (word.starts_with("-l")) return take_library(word.substr(2));
    if (word.starts_with("-std=")) return take_standard(word.substr(word.find('=') + 1));
    o_.debug |= word.starts_with("-g");
    o_.shared |= word == "-shared";
    const bool links = word.starts_with("-Wl,") || word.starts_with("-L") || word.starts_with("-static") ||
                       word.starts_with("-fuse-ld=") ||
                       is_among(word, {"-rdynamic", "-shared", "-pie", "-no-pie"});
    (links ? o_.linker : o_.flags).push_back(word);
  }

  void read_file(const std::string& file) {
    if (++depth_ > kDeepestOptionsFile)
      throw std::invalid_argument(file + " names itself as an options file");
    read(split(support::read_file(file), kSpace, true));
    --depth_;
  }

  TakeWord call(void (Parser::*member)(const std::string&)) {
    return [this, member](const std::string& value) { (this->*member)(value); };
  }

  TakeWord for_host(const char* option) {
    return [this, option](const std::string& rest) { take_for_host(option + rest); };
  }

  // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): it loses track of a std::function in a list
  Table own_options() {
    return {
        {{"unchecked"}, Value::none, set(o_.checked, false)},
        {{"launcher"}, Value::required, [&](const auto& word) { launcher_ = true, o_.compiler = word; }},
        {{"through"}, Value::required, pass(o_.through, "")},
    };
  }

  Table goal_options() {
    return {
        {{"help", "h"}, Value::none, want(Goal::help)},
        {{"version", "V"}, Value::none, want(Goal::version)},
        {{"generate-dependencies", "M"}, Value::none, want_dependencies("-MD", Goal::dependencies)},
        {{"generate-nonsystem-dependencies", "MM"},
         Value::none,
         want_dependencies("-MMD", Goal::dependencies)},
        {{"preprocess", "E"}, Value::none, want(Goal::preprocessed)},
        {{"compile", "c", "device-w", "dw"}, Value::none, want(Goal::objects)},
        {{"device-c", "dc"},
         Value::none,
         [&](const auto& v) { o_.dialect.separate = true, want(Goal::objects)(v); }},
        {{"device-link", "dlink"}, Value::none, want(Goal::device_link)},
        {{"lib"}, Value::none, want(Goal::library)},
        {{"link"}, Value::none, want(Goal::program)},
        {{"shared"}, Value::none, for_host("-shared")},
        {{"run"}, Value::none, set(o_.run, true)},
        {{"run-args"}, Value::required, each_word(pass(o_.run_arguments, ""))},
        {{"ptx"}, Value::none, not_simulated("-ptx")},
        {{"cubin"}, Value::none, not_simulated("-cubin")},
        {{"fatbin"}, Value::none, not_simulated("-fatbin")},
        {{"cuda"}, Value::none, not_simulated("-cuda")},
        {{"optix-ir"}, Value::none, not_simulated("-optix-ir")},
        {{"ltoir"}, Value::none, not_simulated("-ltoir")},
        {{"dryrun"}, Value::none, not_simulated("-dryrun")},
        {{"verbose", "v"}, Value::none, set(o_.verbose, true)},
    };
  }

  Table file_options() {
    return {
        {{"output-file", "o"}, Value::required, after_equals(set(o_.output))},
        {{"output-directory", "odir"}, Value::required, set(o_.output_folder)},
        {{"options-file", "optf"}, Value::required, list(call(&Parser::read_file))},
        {{"include-path", "I"}, Value::required, include_folder("-I")},
        {{"system-include", "isystem"}, Value::required, include_folder("-isystem")},
        {{"pre-include", "include"}, Value::required, list(pass(o_.preprocessor, "-include"))},
        {{"define-macro", "D"}, Value::required, list(pass(o_.preprocessor, "-D"))},
        {{"undefine-macro", "U"}, Value::required, list(pass(o_.preprocessor, "-U"))},
        {{"library-path", "L"}, Value::required, list(pass(o_.linker, "-L"))},
        {{"library", "l"}, Value::required, list(call(&Parser::take_library))},
        {{"generate-dependencies-with-compile", "MD"}, Value::none, want_dependencies("-MD", Goal::program)},
        {{"generate-nonsystem-dependencies-with-compile", "MMD"},
         Value::none,
         want_dependencies("-MMD", Goal::program)},
        {{"dependency-output", "MF"}, Value::required, set(o_.dependencies.file)},
        {{"dependency-target-name", "MT"}, Value::required, target("-MT")},
        {{"MQ"}, Value::required, target("-MQ")},
        {{"generate-dependency-targets", "MP"}, Value::none, pass(o_.dependencies.flags, "-MP")},
    };
  }

  Table language_options() {
    return {
        {{"x"}, Value::required, after_equals(call(&Parser::take_language))},
        {{"std"}, Value::required, call(&Parser::take_standard)},
        {{"gpu-architecture", "arch"}, Value::required, call(&Parser::take_architecture)},
        {{"generate-code", "gencode"}, Value::required, call(&Parser::take_code)},
        {{"default-stream"}, Value::required, call(&Parser::take_default_stream)},
        {{"relocatable-device-code", "rdc"},
         Value::required,
         [&](const auto& value) { o_.dialect.separate = choose("-rdc", value, "true", "false"); }},
        {{"expt-relaxed-constexpr"}, Value::none, set(o_.dialect.relaxed_constexpr, true)},
        {{"extended-lambda", "expt-extended-lambda"}, Value::none, set(o_.dialect.extended_lambda, true)},
        {{"device-debug", "G"}, Value::none, [&](const auto&) { o_.debug = o_.device_debug = true; }},
    };
  }

  Table host_options() {
    return {
        {{"compiler-options", "Xcompiler"}, Value::required, each_word(for_host(""))},
        {{"linker-options", "Xlinker"}, Value::required, each_word(for_host("-Wl,"))},
        {{"forward-unknown-to-host-compiler", "forward-unknown-to-host-linker", "forward-unknown-opts"},
         Value::none,
         set(forwards_, true)},
        {{"optimize", "O"}, Value::required, after_equals(for_host("-O"))},
        {{"debug"}, Value::none, for_host("-g")},
        {{"g"}, Value::joined, for_host("-g")},
        {{"disable-warnings", "w"}, Value::none, for_host("-w")},
        {{"Werror"},
         Value::joined,
         [&](const auto& kind) {
           if (!kind.empty() && !is_kind_of_warning(kind)) take_for_host("-Werror=" + kind);
           if (kind.empty() && !o_.as_nvcc) take_for_host("-Werror");
         }},
        {{"W"}, Value::joined, for_host("-W")},
        {{"f"}, Value::joined, for_host("-f")},
        {{"m"}, Value::joined, for_host("-m")},
        {{"ftemplate-depth"}, Value::required, for_host("-ftemplate-depth=")},
        {{"pedantic"}, Value::none, for_host("-pedantic")},
        {{"pedantic-errors"}, Value::none, for_host("-pedantic-errors")},
        {{"Wno-deprecated-declarations"}, Value::none, for_host("-Wno-deprecated-declarations")},
    };
  }

  // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

  Table table() {
    Table all{{split(kIgnored, " ", false), Value::none, ignore},
              {split(kIgnoredWithValue, " ", false), Value::required, ignore}};
    for (const Table& part :
         {own_options(), goal_options(), file_options(), language_options(), host_options()})
      all.insert(all.end(), part.begin(), part.end());
    return all;
  }

  Options o_;
  std::set<int> architectures_;
  bool launcher_ = false, forwards_ = false;
  int depth_ = 0;
};

}  // namespace

Options parse_options(const Words& arguments, bool as_nvcc) {
  Parser parser(as_nvcc);
  parser.read(arguments);
  return parser.finish();
}

}  // namespace gpusim
