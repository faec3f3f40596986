#include "explain.h"

#include <algorithm>
#include <csignal>
#include <regex>
#include <set>
#include <sstream>

#include "analysis/text.h"

namespace grade {
namespace {

using support::Ending;
using timeline::contains;
using timeline::printable;

constexpr size_t kLongestLine = 800;
constexpr size_t kMostDiagnoses = 3;
constexpr size_t kMostSteps = 8;

// The first few lines that match, made safe to show. Each follows a newline.
std::string lines_of(const std::string& output, size_t most, auto matches) {
  std::string lines;
  std::istringstream input(output);
  for (std::string line; most > 0 && std::getline(input, line);) {
    if (line.ends_with('\r')) line.pop_back();
    if (line.empty() || !matches(line)) continue;
    lines.append("\n").append(printable(line, kLongestLine));
    --most;
  }
  return lines;
}

// The simulator names lines of the harness, which the student has never seen. This says what they are.
std::string in_students_terms(const std::string& diagnosis) {
  static const std::pair<std::regex, const char*> terms[] = {
      {std::regex(R"(race: [^:]* at (\S+ from )?blocks\.cu:\d+ writes)"), "race: read_block writes"},
      {std::regex(R"(race: [^:]* at (\S+ from )?blocks\.cu:\d+)"), "race: write_block"},
      {std::regex(R"(race: [^:]* at (\S+ from )?calls\.cu:\d+)"),
       "race: the checker, after your function returned,"},
      {std::regex(R"(memory from (\S+ from )?calls\.cu:\d+)"), "memory in the checker's array"},
      {std::regex(R"(\b(blocks|calls)\.cu:\d+)"), "a line of the checker"}};
  std::string text = printable(diagnosis, kLongestLine);
  for (const auto& [place, term] : terms) text = std::regex_replace(text, place, term);
  return text;
}

// What the call gave the GPU to do, since a wrong result has no line of its own.
std::string steps_of(const Run& run, const Call& call) {
  std::vector<std::string> steps;
  for (const trace::Operation& op : run.operations(call)) {
    const std::string step = timeline::describe(op);
    if (steps.size() < kMostSteps && std::ranges::count(steps, step) == 0) steps.push_back(step);
  }
  std::string text;
  for (const std::string& step : steps) text += (text.empty() ? "\nThe call issued " : ", ") + step;
  return text;
}

std::string why_signalled(const Run& run, int signal, support::Limits limits) {
  const std::string line =
      contains(run.line_of_signal, ".cu:") ? " at " + in_students_terms(run.line_of_signal) : "";
  if (signal == SIGXCPU)
    return "it hung" + line + ", or passed the limit of " + std::to_string(limits.cpu_seconds) + " s";
  if (signal == SIGXFSZ)
    return "it made more CUDA calls than " + std::to_string(limits.file_mib) + " MiB of trace can hold";
  return "it crashed" + line + ": " + strsignal(signal);
}

// Empty if the program came to its end.
std::string why_stopped(const Run& run, const Ending& ending, support::Limits limits) {
  const int signal = run.signal != 0 ? run.signal : ending.signal;
  for (const char* sign : {"bad_alloc", "rss limit exhausted"}) {
    if (!run.ended && ending.has(sign)) return "it ran out of memory";
  }
  if (signal != 0) return why_signalled(run, signal, limits);
  if (!run.fault.empty()) return printable(run.fault, 300);
  if (run.damaged) return "it interfered with the checker's report";
  if (run.ended && (ending.status == 0 || !run.diagnoses.empty())) return {};
  if (std::string error = first_line_with(ending.output, "error: "); !error.empty()) return error;
  if (run.calls_begun == 0) return "it exited before the checker began";
  return "it exited with status " + std::to_string(ending.status) + " before the checker had finished";
}

// Those of the first few calls. Whatever stops a program early leaves its work unfinished, which is then no
// fault of its own.
std::string diagnoses_in(const Run& run, size_t calls) {
  std::set<std::string> seen;  // two accesses on one line can get the same diagnosis
  std::string shown;
  for (const auto& [calls_begun, text] : run.diagnoses) {
    if (calls_begun > calls || seen.size() == kMostDiagnoses) break;
    if (text == "the run ends here" || (!run.ended && text.starts_with("unfinished: the program ends")))
      continue;
    // A fault that was found before it stands. Nothing after it can be trusted.
    if (text.starts_with("unsupported: ") && seen.empty()) throw BeyondSimulator(in_students_terms(text));
    if (!seen.insert(text).second) continue;
    shown += shown.empty() && calls_begun > 0 ? run.calls[calls_begun - 1].with() : shown.empty() ? "" : "\n";
    shown += "gpusim: " + in_students_terms(text);
  }
  return shown;
}

}  // namespace

std::string first_line_with(const std::string& output, std::string_view words) {
  return lines_of(output, 1, [&](const std::string& line) { return contains(line, words); }).erase(0, 1);
}

// The bare word comes last, since a line that introduces an error may name a function such as check_error.
std::string first_error(const Ending& ending) {
  for (const char* sign : {"undefined reference", "multiple definition", "error: "}) {
    if (std::string line = first_line_with(ending.output, sign); !line.empty()) return line;
  }
  return first_line_with(ending.output, "error");
}

std::string why_not_built(const std::string& function, const Ending& ending) {
  if (ending.signal == SIGXCPU) return "does not compile: the compiler ran out of time";
  if (contains(first_line_with(ending.output, "undefined symbol"), function)) {
    return "does not link: it must define " + function +
           "() as the starter does: with its parameters, not static or inline, and in no namespace";
  }
  const std::string error = first_error(ending);
  const bool in_linker = ending.has("collect2: error") || ending.has("linker command failed");
  return (in_linker ? "does not link: " : "does not compile: ") + error +
         lines_of(ending.output, 16, [&](const std::string& line) { return line != error; });
}

Outcome explain(Run run, const Ending& ending, support::Limits limits) {
  std::string wrong;
  size_t calls = 0;
  for (; wrong.empty() && calls < run.calls_begun && run.calls[calls].is_back; ++calls) {
    const Call& call = run.calls[calls];
    wrong = what_is_wrong(*call.trial, call.results);
    if (!wrong.empty()) wrong = call.with().append(wrong).append(steps_of(run, call));
  }
  if (wrong.empty()) {
    calls = run.calls_begun;
    wrong = why_stopped(run, ending, limits);
    if (!wrong.empty() && calls > 0 && !run.ended) wrong.insert(0, run.calls[calls - 1].with());
  }
  std::string diagnoses = diagnoses_in(run, calls);
  std::string printed = lines_of(ending.output, 10, [&](const std::string& line) {
    return line != "FAIL" && !line.starts_with("gpusim found") &&
           !(line.starts_with("error: ") && contains(wrong, line));
  });
  const bool no_gpu = ending.status == checker::kNoGpuStatus && run.calls_begun == 0;
  return {std::move(run), std::move(wrong), std::move(diagnoses), std::move(printed), no_gpu};
}

}  // namespace grade
