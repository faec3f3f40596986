#include "flags.h"

#include <unistd.h>

#include "config.h"
#include "support/tool.h"
#include "toolkit.h"

namespace gpusim {
namespace {

// A program must fare the same on every machine, so where Arm's habits differ it is given those of x86-64.
#ifdef __aarch64__
constexpr bool kOnArm = true;
#else
constexpr bool kOnArm = false;
#endif

// ThreadSanitizer's instrumentation calls a hook at each access, and the coverage pass at each basic block;
// runtime/hooks/ supplies both. The rest keeps one hook for each access in the source, on that access's line.
Words hook_flags(bool clang) {
  Words both = {"-fsanitize=thread,float-cast-overflow,shift-exponent,return",
                "-fsanitize-coverage=trace-pc",
                "-fno-unroll-loops",
                "-fno-tree-vectorize",
                "-fno-tree-slp-vectorize",
                "-fno-optimize-sibling-calls",
                "-fno-builtin-sinf",  // or g++ would make one sincosf of a sinf and a cosf
                "-fno-builtin-sqrt",
                "-fno-builtin-sqrtf"};
  if (kOnArm) both.emplace_back("-fsanitize=integer-divide-by-zero");
  if (clang) {
    return both + Words{"-fsanitize=alignment,array-bounds",
                        "-fsanitize-coverage=bb,no-prune",
                        "-fno-sanitize-thread-func-entry-exit",
                        "-mllvm",
                        "-tsan-instrument-read-before-write",
                        "-mllvm",
                        "-tsan-distinguish-volatile",
                        "-mllvm",
                        "-simplifycfg-sink-common=false",
                        "-mllvm",
                        "-simplifycfg-hoist-common=false",
                        "-mllvm",
                        "-enable-tail-merge=false",
                        "-fno-builtin-memcmp",
                        "-fno-builtin-bcmp"};
  }
  return both + Words{"-fsanitize=alignment,bounds,object-size",
                      // Idle. g++ inlines across host code and device code only if both have such a check.
                      "-fsanitize=vla-bound",
                      "-fdelete-null-pointer-checks",  // see run_thread
                      "--param=tsan-instrument-func-entry-exit=0", "--param=tsan-distinguish-volatile=1",
                      "-Wno-tsan", "-fno-builtin-memcpy", "-fno-builtin-memmove", "-fno-builtin-memset",
                      "-fno-builtin-memcmp", "-fno-crossjumping", "-fno-tree-tail-merge", "-fno-ipa-icf",
                      "-fno-tree-loop-distribute-patterns"};
}

// CUDA code casts float* to float4* freely.
Words language(const Options& options) {
  Words command{options.compiler, "-pthread", "-fno-strict-aliasing", "-Wno-unknown-pragmas"};
  if (kOnArm) command = command + Words{"-fsigned-char", "-ffp-contract=off"};
  if (options.language != Language::c) command.push_back("-std=" + options.standard);
  if (!kCompilerIsClang) return command;
  // It would warn of what macros expanded to, and of g++'s attributes.
  return command +
         Words{
             "-Wno-unused-command-line-argument", "-Wno-parentheses-equality",     "-Wno-self-assign",
             "-Wno-tautological-compare",         "-Wno-constant-logical-operand", "-Wno-unknown-attributes"};
}

// The line tables are for diagnoses.
Words code(const Options& options) {
  Words command = language(options) + Words{"-O2", "-g1", "-gdwarf-4", "-fstack-clash-protection"};
  // A fifth of the compile time, for variables that -g1 does not describe.
  if (!kCompilerIsClang && !options.debug) command.emplace_back("-fno-var-tracking");
  if (isatty(STDERR_FILENO) != 0)
    command.emplace_back("-fdiagnostics-color=always");  // we pass its messages on
  command = command + options.flags;
  if (options.device_debug) return command + Words{"-O0", "-g"};
  return options.checked ? command + Words{"-O2"} : command;
}

}  // namespace

std::string own_file(const std::string& name) { return support::own_prefix() / "lib/gpusim" / name; }

Words preprocess_command(const Options& options) {
  Words command = code(options) + options.preprocessor + version_macros() +
                  Words{"-E", "-U_FORTIFY_SOURCE", "-isystem", own_file("include")};
  if (options.language == Language::c) return command + Words{"-x", "c"};
  if (options.checked) command = command + Words{"-include", own_file("include/gpusim/checked.h")};
  command = command + Words{"-D__GPUSIM__", "-x", "c++"};
  if (!options.dialect.cuda) return command;
  if (options.dialect.separate) command.emplace_back("-D__CUDACC_RDC__");
  if (options.dialect.extended_lambda) command.emplace_back("-D__CUDACC_EXTENDED_LAMBDA__");
  if (options.dialect.relaxed_constexpr) command.emplace_back("-D__CUDACC_RELAXED_CONSTEXPR__");
  if (options.device_debug) command.emplace_back("-D__CUDACC_DEBUG__");
  return command + Words{"-D__CUDACC__", "-include", own_file("include/cuda_runtime.h")};
}

Words probe_command(const Options& options) {
  Words command = options.through + language(options);
  for (const std::string& flag : options.flags) {
    const bool changes_meaning = flag.starts_with("-m") || flag.starts_with("-f");
    const bool adds_code = flag.starts_with("-fsanitize") || flag.starts_with("-fprofile") ||
                           flag.starts_with("-fopenmp") || flag.starts_with("-finstrument");
    if (changes_meaning && !adds_code) command.push_back(flag);
  }
  return command + Words{"-S",
                         "-O0",
                         "-g1",
                         "-fPIE",
                         "-fno-builtin",
                         "-Wvla",
                         "-fdiagnostics-color=never",
                         kCompilerIsClang ? "-fno-caret-diagnostics" : "-fno-diagnostics-show-caret"};
}

Words compile_command(const Options& options) {
  return options.through + code(options) + (options.checked ? hook_flags(kCompilerIsClang) : Words{}) +
         Words{"-c", "-x", options.language == Language::c ? "cpp-output" : "c++-cpp-output"};
}

// A shared library uses the runtime of the program that it is linked to.
Words link_command(const Options& options, const Words& objects) {
  Words command = Words{options.compiler} + objects + options.linker + Words{kWrapAlways};
  if (options.checked) command.emplace_back(kWrapChecked);
  if (options.shared) return command;
  if (options.checked) command.push_back(own_file("libgpusim_hooks.a"));
  return command + Words{own_file("libgpusim.a"), "-pthread"} + Words{GPUSIM_RUNTIME_LINK_FLAGS};
}

}  // namespace gpusim
