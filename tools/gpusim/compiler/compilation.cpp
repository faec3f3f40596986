#include "compilation.h"

#include <iostream>

#include "flags.h"
#include "rewrite.h"
#include "support/tool.h"
#include "unsimulated.h"

namespace gpusim {
namespace {

namespace fs = std::filesystem;

constexpr support::Kind kDependencies{
    "a list of dependencies", [](std::string_view start, const fs::path& file) {
      const bool is_rule = start.substr(0, start.find('\n')).find(": ") != start.npos;
      return file.extension() == ".d" || (is_rule && start.find_first_of("#;{\t") == start.npos);
    }};

// The compiler would complain of every character.
std::string read_source(const std::string& file) {
  std::string text = support::read_file(file);
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") || text.find('\0') < 2)
    throw Refusal(file +
                  ":1: error: this file is saved as UTF-16, which compilers do not read. Save it as UTF-8");
  if (text.starts_with("\177ELF"))
    throw Refusal(file + ":1: error: this is a compiled program, not a source");
  return text;
}

// Under its own name, it takes any C++ for CUDA.
Language language_of(const fs::path& input, bool as_nvcc) {
  const std::string ending = input.extension();
  if (ending == ".c") return Language::c;
  if (ending == ".cu" || !as_nvcc) return Language::cuda;
  if (is_among(ending, {".cpp", ".cc", ".cxx"})) return Language::cxx;
  throw std::invalid_argument("the name of " + input.string() + " does not tell its language; use -x cu");
}

}  // namespace

// One reading of a source, by the preprocessor.
struct Compilation::Reading {
  std::unique_ptr<Source> source;
  support::Paths files{};
  bool names_architecture = false;
  std::string warnings{};
};

Compilation::Compilation(const Options& options, const Tools& tools, const fs::path& input)
    : options_(options), tools_(tools), input_(input) {
  if (options_.language == Language::by_name) options_.language = language_of(input, options.as_nvcc);
  options_.dialect.cuda = options_.language == Language::cuda;
}

Compilation::Reading Compilation::read(const Words& more_flags) const {
  read_source(input_);
  const std::string text = tools_.scratch("source.ii");
  const auto ending = tools_.capture(preprocess_command(options_) + more_flags + Words{input_, "-o", text});
  if (!ending.succeeded()) {
    refuse_unsimulated_header(ending.output, own_file(""));
    std::cerr << ending.output;
    throw CompilerFailed{};
  }
  Reading reading{.source = std::make_unique<Source>(support::read_file(text)), .warnings = ending.output};
  for (const File& file : reading.source->files()) {
    if (std::error_code absent; file.system || !fs::is_regular_file(file.name, absent)) continue;
    reading.files.emplace_back(file.name);
    if (!file.own)
      reading.names_architecture |= read_source(file.name).find("__CUDA_ARCH__") != std::string::npos;
  }
  return reading;
}

Compilation::Reading Compilation::read_for_host(const support::OutputFile& output) const {
  Reading host = read(dependency_flags(output.path()));
  std::cerr << host.warnings;
  output.spare(host.files);
  host.files.push_back(output.path());
  write_dependencies(fs::path(output.path()).replace_extension(".d"), host.files);
  return host;
}

Words Compilation::dependency_flags(const std::string& target) const {
  const Options::Dependencies& wanted = options_.dependencies;
  if (wanted.style.empty()) return {};
  return Words{wanted.style, "-MF", tools_.scratch("source.d")} + wanted.flags +
         (wanted.has_target ? Words{} : Words{"-MQ", target});
}

void Compilation::write_dependencies(const std::string& usual_file, const support::Paths& in_use) const {
  const Options::Dependencies& wanted = options_.dependencies;
  if (wanted.style.empty()) return;
  support::OutputFile(wanted.file.empty() ? usual_file : wanted.file, kDependencies, in_use)
      .write([&](std::ostream& out) { out << support::read_file(tools_.scratch("source.d")); });
}

void Compilation::list_dependencies(const std::string& target, const std::string& output) const {
  write_dependencies(output, read(dependency_flags(target)).files);
}

void Compilation::preprocess(const support::OutputFile& output) const {
  read_for_host(output);
  output.write([&](std::ostream& out) { out << support::read_file(tools_.scratch("source.ii")); });
}

void Compilation::compile(const std::string& object, const support::OutputFile& output) const {
  Reading host = read_for_host(output);
  if (options_.language == Language::c)
    return tools_.run(compile_command(options_) + Words{tools_.scratch("source.ii"), "-o", object});
  Reading device;
  if (host.names_architecture && options_.dialect.cuda) {
    device = read({"-D__CUDA_ARCH__=" + std::to_string(options_.architecture)});
    output.spare(device.files);
  }
  Translation translation(std::move(host.source), device.source.get(), options_.dialect);
  const auto build = [&](const Words& command, const char* name, const std::string& text,
                         const std::string& to) {
    return tools_.capture(command + Words{tools_.write(name, text), "-o", to});
  };
  // Only the whole text can show that the program is at fault.
  support::Ending probed;
  if (const std::string probe = translation.probe(); !probe.empty()) {
    const std::string assembly = tools_.scratch("probe.s");
    probed = build(probe_command(options_), "probe.ii", probe, assembly);
    if (!probed.succeeded() && translation.keep_everything())
      probed = build(probe_command(options_), "probe.ii", translation.probe(), assembly);
    if (probed.succeeded()) translation.check({support::read_file(assembly), probed.output});
  }
  // If the probe failed, this says why with the program's own lines.
  support::Ending compiled = build(compile_command(options_), "source.ii", translation.finish(), object);
  if (!compiled.succeeded() && translation.keep_everything())
    compiled = build(compile_command(options_), "source.ii", translation.text(), object);
  if (!compiled.succeeded()) refuse_unsimulated_names(compiled.output, translation.source(), own_file(""));
  std::cerr << compiled.output;
  if (!compiled.succeeded()) throw CompilerFailed{};
  if (!probed.succeeded())
    throw std::runtime_error("cannot check the device code in " + input_ + ":\n" + probed.output);
}

}  // namespace gpusim
