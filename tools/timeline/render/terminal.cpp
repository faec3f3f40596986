#include "render/terminal.h"

#include <algorithm>
#include <array>
#include <iomanip>
#include <limits>
#include <ostream>
#include <set>
#include <sstream>

#include "analysis/text.h"
#include "render/layout.h"

namespace timeline {
namespace {

constexpr std::size_t kCrowded = 4;  // bars in one column
constexpr int kBusyColumns = 6;
constexpr int kTickSpacing = 10;

char symbol_of(const Cell& cell) {
  if (cell.is_blank()) return ' ';
  if (cell.bars < kCrowded || cell.stream < kHostWait) return stream_symbol(cell.stream);
  return cell.filled >= 0.5 ? '#' : ':';
}

// Black on a colour of the stream's own.
std::string colour_of(const Cell& cell) {
  if (cell.is_blank() || cell.bars >= kCrowded || cell.stream < 0) return "\033[0m";
  constexpr std::array kBackgrounds{46, 43, 42, 45, 103, 104, 101, 102};
  const int background =
      cell.stream == kDefaultStream ? 47 : kBackgrounds[(cell.stream - 1) % kBackgrounds.size()];
  return "\033[30;" + std::to_string(background) + 'm';
}

std::string draw_cells(const std::vector<Cell>& cells, bool colour) {
  const std::string plain = colour_of({});
  std::string text;
  std::string current = plain;
  for (const Cell& cell : cells) {
    if (colour && colour_of(cell) != current) text += current = colour_of(cell);
    text += symbol_of(cell);
  }
  return current == plain ? text : text + plain;
}

void write_axis(std::ostream& out, Time scale, int indent, int columns) {
  std::string line(columns + 2, '-');
  std::string labels;
  for (const Time tick : choose_ticks(scale, std::max(1, columns / kTickSpacing))) {
    const auto at = static_cast<std::size_t>(share(tick, scale) * (columns + 1));
    line[at] = '+';
    const std::string label = tick_text(tick);
    const std::size_t from = at - std::min(at, label.size() / 2);
    if (from >= labels.size()) labels += std::string(from - labels.size(), ' ') + label;
  }
  out << std::string(indent, ' ') << line << '\n' << std::string(indent, ' ') << labels << '\n';
}

void write_wrapped(std::ostream& out, const std::string& text, std::size_t width) {
  std::istringstream words(text);
  std::size_t used = 0;
  for (std::string word; words >> word; used += word.size()) {
    if (used > 0) {
      used = used + 1 + word.size() > width ? 0 : used + 1;
      out << (used == 0 ? '\n' : ' ');
    }
    out << word;
  }
  out << '\n';
}

// The rarer marks are explained only where they occur.
std::string legend_for(const std::vector<std::vector<Row>>& charts) {
  std::string legend =
      "1 2 3 ... a b c are streams, 0 is the default stream, % is time busy. Where operations crowd, # "
      "is mostly busy and : mostly idle.";
  std::set<int> marks;
  bool threads = false;
  for (const std::vector<Row>& rows : charts) {
    for (const Row& row : rows) {
      for (const Bar& bar : row.bars) marks.insert(std::min(bar.stream, 0));
      threads |= row.label.starts_with("thread");
    }
  }
  if (threads) legend += " At = a thread waits for CUDA.";
  if (marks.contains(kHostWork)) legend += " At - the host runs its own code.";
  if (marks.contains(kPoolCall)) legend += " At + it allocates or frees in stream order.";
  if (marks.contains(kPageFaults)) legend += " At ~ page faults move managed memory.";
  return legend;
}

}  // namespace

void write_text(std::ostream& out, std::span<const Report> reports, Terminal terminal) {
  const std::vector<Time> scales = choose_scales(reports);
  std::vector<std::vector<Row>> charts;
  int indent = 0;
  for (const Report& report : reports) {
    for (const Row& row : charts.emplace_back(make_rows(report))) {
      indent = std::max(indent, static_cast<int>(row.label.size()) + 1);
    }
  }
  const int columns = std::max(10, terminal.width - indent - 2 - kBusyColumns);

  for (std::size_t i = 0; i < reports.size(); ++i) {
    const Report& report = reports[i];
    const char* zoomed = scales[i] < std::ranges::max(scales) ? ", enlarged" : "";
    out << '\n';
    write_wrapped(out,
                  "== " + printable(report.chart.name) + " [" + devices_text(report.chart) + zoomed + ']',
                  terminal.width);
    for (const Row& row : charts[i]) {
      out << std::left << std::setw(indent) << row.label << '|'
          << draw_cells(make_cells(row, scales[i], columns), terminal.colour) << '|' << std::right
          << std::setw(row.busy.empty() ? 0 : kBusyColumns) << row.busy << '\n';
    }
    write_axis(out, scales[i], indent, columns);
    write_wrapped(out, summary_text(report), terminal.width);
    if (const std::string contents = contents_text(report.chart); !contents.empty())
      write_wrapped(out, contents, terminal.width);
    const int limit = terminal.piped ? std::numeric_limits<int>::max() : terminal.width;
    for (const Finding& finding : report.findings)
      write_wrapped(out, "finding: " + finding.kind + ": " + finding.text(), limit);
    if (!report.doubt.empty()) write_wrapped(out, "note: " + report.doubt, limit);
  }
  out << '\n';
  write_wrapped(out, legend_for(charts), terminal.width);
}

}  // namespace timeline
