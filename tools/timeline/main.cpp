// timeline: runs a CUDA program, draws what the GPU did, and says why overlap is missing.

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>

#include "analysis/text.h"
#include "launch.h"
#include "options.h"
#include "render/chrome.h"
#include "render/svg.h"
#include "render/terminal.h"
#include "support/tool.h"
#include "trace/reader.h"

namespace timeline {
namespace {

void say(const std::string& message) { std::cerr << "timeline: " << message << '\n'; }

Terminal standard_output() {
  const auto variable = [](const char* name) -> std::string {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  Terminal terminal;
  if (winsize size{}; ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0)
    terminal.width = size.ws_col;
  if (const long columns = std::strtol(variable("COLUMNS").c_str(), nullptr, 10); columns > 0) {
    terminal.width = static_cast<int>(std::min(columns, 1000L));
  }
  terminal.piped = isatty(STDOUT_FILENO) == 0;
  terminal.colour = !terminal.piped && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
  return terminal;
}

bool has_work(const trace::Process& process) { return !process.operations.empty(); }

// A recording is saved only once it has been read and holds work, so that nothing else can take an older
// one's place.
std::vector<trace::Process> read_and_save(std::ifstream& file, const Options& options) {
  std::stringstream from_pipe;
  const bool read_once = options.save && file.tellg() < 0;
  if (read_once) from_pipe << file.rdbuf();
  std::istream input(read_once ? static_cast<std::streambuf*>(from_pipe.rdbuf()) : file.rdbuf());
  std::vector<trace::Process> processes;
  try {
    processes = trace::read(input);
    if (input.bad()) throw std::system_error(errno, std::generic_category());
    if (processes.empty() && !options.load.empty()) throw std::runtime_error("it is empty");
  } catch (const std::runtime_error& error) {
    const std::string name = options.load.empty() ? "the recording" : options.load;
    throw std::runtime_error("cannot read " + name + ": " + error.what());
  }
  if (options.save && std::ranges::any_of(processes, has_work)) {
    input.rdbuf()->pubseekpos(0);
    options.save->write([&](std::ostream& out) { out << input.rdbuf(); });
  }
  return processes;
}

std::string why_nothing_to_draw(const std::vector<trace::Process>& processes, const Options& options) {
  if (std::ranges::any_of(processes, has_work))
    return "no range with GPU work has '" + options.range + "' in its name";
  if (!options.load.empty()) return "the recording holds no copy and no kernel";
  if (!processes.empty()) return "no copy and no kernel was recorded, so there is nothing to draw";
  const std::string trouble = recorder_trouble();
  if (trouble.empty()) return "the program made no CUDA call that reached a GPU, so there is nothing to draw";
  return "the program made no call to the simulator, and a real GPU cannot be traced: " + trouble;
}

std::string outside_text(const Charts& charts) {
  Intervals busy;
  for (const Operation* op : charts.outside) busy.add(*op);
  return "not drawn: " + count_text(charts.outside.size(), "operation") + " (" +
         time_text(static_cast<double>(busy.length())) +
         (charts.by_range ? ") outside the NVTX ranges" : ") of start-up") + "; see all with --whole";
}

// Analyzes one process, and notes what its charts leave out.
void add_reports(trace::Process& process, bool one_of_several, const Options& options,
                 std::vector<Report>& reports, std::vector<std::string>& notes) {
  const std::string who = one_of_several ? "process " + std::to_string(process.id) + ": " : "";
  Charts charts = options.whole ? make_whole_chart(process) : make_charts(process, options.range);
  for (Chart& chart : charts.shown) {
    chart.name.insert(0, who);
    reports.push_back(analyze(chart));
  }
  if (!charts.outside.empty()) notes.push_back(who + outside_text(charts));
  if (!charts.by_range && !charts.shown.empty()) {
    const Chart& whole = charts.shown.front();
    if (const Time outside = host_work_outside(whole); outside > whole.elapsed() / 20) {
      notes.push_back(
          who + "not drawn: " + time_text(static_cast<double>(outside)) +
          " of the host's own work before the first operation and after the last; see it with --trace");
    }
  }
  for (const trace::Untimed& work : process.untimed)
    notes.push_back(who + "not drawn: " + printable(work.name) + ", which could not be timed");
  if (charts.left_out > 0) {
    notes.push_back(who + count_text(charts.left_out, "range") +
                    " not drawn; choose with --range, or see them all with --trace");
  }
  if (process.dropped > 0) {
    notes.push_back(who + count_text(process.dropped, "record") +
                    " dropped, so charts and findings may be wrong");
  }
  if (!process.ended)
    notes.push_back(who + "the recording stops short, so the last operations may be missing");
}

void show(std::vector<trace::Process>& processes, const Options& options) {
  const auto working = std::ranges::count_if(processes, has_work);
  std::vector<Report> reports;
  std::vector<std::string> notes;
  for (trace::Process& process : processes) add_reports(process, working > 1, options, reports, notes);
  if (reports.empty()) notes.push_back(why_nothing_to_draw(processes, options));
  // Files first: a closed pipe ends timeline at its first line of text.
  const auto write = [&](const std::optional<support::OutputFile>& file, bool has_content, const auto& fill) {
    if (file && has_content) file->write(fill);
    if (file && !has_content) notes.push_back(file->path().string() + " was not written");
  };
  std::string caption = kLegend;
  for (const std::string& note : notes) caption += '\n' + note;
  write(options.svg, !reports.empty(),
        [&](std::ostream& out) { out << to_svg({reports}, Detail::full, caption); });
  write(options.chrome, working > 0, [&](std::ostream& out) { write_chrome_trace(out, processes); });
  if (options.save && working == 0) notes.push_back(options.save->path().string() + " was not written");
  if (!reports.empty()) write_text(std::cout, reports, standard_output());
  std::cout.flush();
  for (const std::string& note : notes) say(note);
}

int run(const Options& options) {
  if (options.help) {
    std::cout << kUsage;
    return 0;
  }
  Outcome outcome;
  if (options.command.empty()) {
    outcome.recording.open(options.load);
    if (!outcome.recording)
      throw std::system_error(errno, std::generic_category(), "cannot read " + options.load);
  } else {
    outcome = run_traced(options.command);
  }
  if (!outcome.trouble.empty()) say(outcome.trouble);
  if (!outcome.recording.is_open()) return outcome.status;
  try {
    std::vector<trace::Process> processes = read_and_save(outcome.recording, options);
    show(processes, options);
    return outcome.status;
  } catch (const std::exception& error) {
    say(error.what());
    return std::max(outcome.status, 1);
  }
}

}  // namespace
}  // namespace timeline

int main(int argc, char** argv) {
  return support::run_tool("timeline",
                           [&] { return timeline::run(timeline::parse_options({argv + 1, argv + argc})); });
}
