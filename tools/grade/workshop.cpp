#include "workshop.h"

#include <fstream>

#include "analysis/text.h"
#include "config.h"
#include "explain.h"
#include "likeness.h"
#include "support/tool.h"

namespace grade {
namespace {

using support::Ending;
using support::Limits;
using support::Words;
using timeline::contains;

constexpr std::uintmax_t kLargestSource = 1 << 20;
constexpr std::size_t kMemoryMib = 2048;
constexpr std::size_t kOutputMib = 16;

// A sanitizer reserves far more address space than it uses, as CUDA does, so neither can run under the limit.
constexpr std::size_t kMemoryLimit = kSanitized ? 0 : kMemoryMib;
constexpr Limits kCompilerLimits{60, kMemoryLimit, 256};

// A student's test main() needs stand-ins for these two, which must give way to the harness's.
constexpr const char* kWeakBlocks =
    "[[gnu::weak]] decltype(sizeof 0) read_block(float*);\n"
    "[[gnu::weak]] void write_block(const float*, decltype(sizeof 0));\n";

std::string simulator_compiler() { return support::own_prefix() / "bin/gpusim-cc"; }

// The program comes by a descriptor, so that nothing which the compiler may write is ever run.
Errand compilation(const fs::path& scratch, const Words& arguments) {
  fs::create_directories(scratch / "sources");
  Words command{simulator_compiler(), "-w", kLinkerFlag, "-o", "/dev/fd/3"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return {
      command,
      scratch / "sources",
      kCompilerLimits,
      {simulator_compiler(), support::own_prefix() / "lib/gpusim", part("common"), part("libharness_sim.a")},
      {},
      {"--append", scratch / "program"}};
}

Errand execution(const fs::path& scratch, Limits limits) {
  fs::create_directories(scratch / "work");
  Errand errand{{scratch / "program"}, scratch / "work", limits, {scratch / "program"}};
  if (kSanitized) {
    errand.environment.push_back(
        "ASAN_OPTIONS=detect_leaks=0:alloc_dealloc_mismatch=0:handle_segv=0:hard_rss_limit_mb=" +
        std::to_string(kMemoryMib));
  }
  return errand;
}

// What the linker calls the student's function.
std::string symbol_in(const std::string& source, const Paper& paper) {
  const std::string& name = paper.exercise.name;
  const std::string code = code_of(source);
  for (const char* linkage : {R"(extern "C" void )", R"(extern "C" { void )"}) {
    if (contains(code, linkage + name + " (")) return name;
  }
  return paper.repeated.symbol_of(name);
}

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size())
    text.replace(at, from.size(), to);
}

// Empty if an empty program can be built and run.
std::string trouble(bool confined) {
  const support::Scratch scratch("grade");
  const Errand compile = compilation(scratch.path(), {"empty.cu"});
  std::ofstream(compile.folder / "empty.cu") << "int main() {}\n";
  const Ending built = run_errand(compile, confined);
  if (built.output.starts_with("confine: ")) return first_line_with(built.output, "").substr(9);
  if (!built.succeeded()) return "gpusim-cc cannot build an empty program:\n" + built.output;
  if (run_errand(execution(scratch.path(), kCompilerLimits), confined).succeeded()) return {};
  return "cannot run a program in " + scratch.path().string() + "; set TMPDIR to a folder that allows it";
}

}  // namespace

std::string read_source(const fs::path& file) {
  if (!std::ifstream(file)) throw Rejected("cannot be read");
  if (fs::file_size(file) > kLargestSource) throw Rejected("is larger than 1 MiB");
  std::string source = support::read_file(file);
  if (source.starts_with('\xFF') || source.starts_with('\xFE'))
    throw Rejected("is saved as UTF-16, which compilers do not read; save it as UTF-8");
  return source;
}

Workshop::Workshop(const Paper& paper, const std::string& source, Backend backend, const Settings& settings)
    : settings_(settings), backend_(backend) {
  const Exercise& exercise = paper.exercise;
  const std::string function = "--defsym=students_function=" + symbol_in(source, paper);
  const bool uses_openmp = contains(source, "omp.h>") || contains(source, "pragma omp");
  Errand errand = compilation(scratch_.path(),
                              {exercise.starter(), part("libharness_sim.a"), "-Wl,--wrap=main," + function});
  if (uses_openmp) errand.command.emplace_back("-fopenmp");
  if (backend == Backend::gpu) {
    errand.command = {kNvcc,
                      "-w",
                      "-std=c++20",
                      "-arch=native",
                      "-o",
                      scratch_.path() / "program",
                      exercise.starter(),
                      part("libharness_cuda.a"),
                      "-ldl",
                      "-Xlinker",
                      "--wrap=main," + function};
    if (uses_openmp) errand.command.emplace_back("-Xcompiler=-fopenmp");
    if (*kNvccHostCompiler != '\0')
      errand.command.insert(errand.command.end(), {"-ccbin", kNvccHostCompiler});
    errand.limits.memory_mib = 0;
    errand.descriptors.clear();
  }
  if (paper.repeated.as_call().blocks.source != checker::kNone) {
    std::ofstream(errand.folder / "blocks.h") << kWeakBlocks;
    errand.command.insert(errand.command.end(), {"-include", "blocks.h"});
  }
  const fs::path file = errand.folder / exercise.starter();
  fs::create_directories(file.parent_path());
  fs::create_directory_symlink(part("common"), errand.folder / "common");
  if (!(std::ofstream(file) << source << std::flush))
    throw std::runtime_error("cannot write " + file.string());

  const Ending ending = start(errand);
  if (ending.succeeded()) return;
  const std::string error = first_error(ending);
  if (contains(error, "not simulated")) throw BeyondSimulator(error);
  if (uses_openmp && (contains(error, "'omp.h' file not found") || ending.has("cannot find -lomp")))
    throw BeyondSimulator("OpenMP, which is not installed for this compiler");
  throw Rejected(why_not_built(exercise.name, ending));
}

Ending Workshop::start(const Errand& errand) const {
  Ending ending = run_errand(errand, settings_.confined && backend_ == Backend::simulator);
  replace_all(ending.output, errand.folder.string() + '/', "");
  replace_all(ending.output, scratch_.path().string() + '/', "");
  replace_all(ending.output, (support::own_prefix() / "lib/").string(), "");
  return ending;
}

Outcome Workshop::run(std::vector<Call> calls, const std::string& cards) const {
  const fs::path job = scratch_.path() / "job";
  const fs::path report = scratch_.path() / "report";
  const bool on_gpu = backend_ == Backend::gpu;
  Errand errand = execution(scratch_.path(), {settings_.cpu_seconds, on_gpu ? 0 : kMemoryLimit, kOutputMib});
  errand.descriptors = {"--share", job, "--append", report};
  // The driver keeps a cache of compiled kernels, whose files the limit on output must not cut short.
  errand.environment.push_back(on_gpu ? "CUDA_CACHE_DISABLE=1" : "GPUSIM_DEVICES=" + cards);

  errand.environment.emplace_back("CUDA_MODULE_LOADING=EAGER");  // or a kernel's first launch would be timed

  Run run(std::move(calls), job);
  const Ending ending = start(errand);
  std::ifstream lines(report);
  run.read_report(lines);
  return explain(std::move(run), ending, errand.limits);
}

bool built_for_gpu() { return *kNvcc != '\0'; }

std::string check_installation() {
  for (const fs::path& file :
       {fs::path(simulator_compiler()), part("common"), part("confine"), part("libharness_sim.a")}) {
    if (!fs::exists(file))
      throw std::runtime_error(file.string() + " is missing; build the target grade again");
  }
  std::string when_confined = trouble(true);
  if (when_confined.empty()) return {};
  if (const std::string anyway = trouble(false); !anyway.empty()) throw std::runtime_error(anyway);
  return when_confined;
}

}  // namespace grade
