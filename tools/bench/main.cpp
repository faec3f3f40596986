// bench: the lessons' own programs beside their baselines and this machine's ceilings. See docs/speed.md.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <optional>
#include <thread>

#include "../../common/running/options.h"
#include "peers.h"
#include "rows.h"
#include "support/formats.h"
#include "support/options.h"
#include "support/output_file.h"
#include "support/tool.h"

namespace {

constexpr int kNoGpu = 77;

constexpr const char* kHelp = R"(usage: bench [--csv FILE] [--row NAME]... [N]

Times the lessons' own programs on the first GPU, beside their baselines and this machine's ceilings.

  N           floats, such as 1000003 or 64K (default 32M); file takes 8 times as many,
              scattered_pieces half as many, and small_frames a 2,048th
  --row NAME  only this row: ceilings, kernel, streams, pinned_arrays, zero_copy, cpu_and_gpu,
              ordinary_arrays, split_vectors, scattered_pieces, small_frames or file
  --csv FILE  also write name,baseline_ms,ours_ms,ratio for each row
  --help      this text
)";

std::vector<Row> choose_rows(const support::Words& names, size_t n) {
  std::vector<Row> all = all_rows(n);
  if (names.empty()) return all;
  std::vector<Row> chosen;
  for (const std::string& name : names) {
    const auto row = std::ranges::find(all, name, &Row::name);
    if (row == all.end()) throw std::invalid_argument("there is no row '" + name + "'");
    chosen.push_back(*row);
  }
  return chosen;
}

std::vector<Standing> run_row(const Row& row, size_t n) {
  std::vector<Turn> turns;
  if (row.against_peers) turns.emplace_back([n] { return take_peers_turn(n); });
  for (const Program& program : row.programs) {
    turns.emplace_back([&program] { return take_turn(program, support::own_prefix()); });
  }
  std::vector<Standing> standings = race(turns, row.rounds);
  if (!row.against_peers) return standings;
  if (std::ranges::count(standings, Role::baseline, &Standing::role) == 1) {
    std::puts("  Neither PyTorch nor CuPy has a GPU here, so lesson 01 is the baseline.");
  } else {  // the last baseline is lesson 01's, which only stands in for them
    std::ranges::find(standings.rbegin(), standings.rend(), Role::baseline, &Standing::role)->role =
        Role::beside;
  }
  return standings;
}

void print(const std::vector<Standing>& standings, size_t bytes) {
  const double ours_ms = best_ms(standings, Role::ours);
  for (const Standing& standing : standings) {
    if (standing.role == Role::setup) continue;
    const char* const role = standing.role == Role::baseline ? "baseline"
                             : standing.role == Role::floor  ? "floor"
                             : standing.role == Role::ours   ? "ours"
                                                             : "";
    std::printf("  %-9s%-31s %9.3f ms  (%.3f to %.3f)", role, standing.name.c_str(), standing.median_ms,
                standing.low_ms, standing.high_ms);
    if (!std::isfinite(ours_ms))
      std::printf("  %.1f GB/s", static_cast<double>(bytes) / standing.median_ms / 1e6);
    std::puts("");
  }
  if (std::isfinite(ours_ms)) std::printf("  ratio    %.3f\n", baseline_ms(standings) / ours_ms);
  for (const Standing& standing : standings) {
    if (standing.role == Role::setup)
      std::printf("  Not counted: %s took %.0f ms.\n", standing.name.c_str(), standing.median_ms);
  }
}

int bench(const std::vector<Row>& rows, size_t n, const std::optional<support::OutputFile>& csv) {
  std::printf("%s\n%u CPU threads. N = %zu. Medians, with the middle half of the runs.\n",
              describe_device(ceilings(1, {}), support::own_prefix()).c_str(),
              std::thread::hardware_concurrency(), n);
  std::vector<std::vector<support::Cell>> ratios;
  for (const Row& row : rows) {
    std::printf("\n%s\n", row.name.c_str());
    std::fflush(stdout);
    const std::vector<Standing> standings = run_row(row, n);
    print(standings, n * sizeof(float));
    const double baseline = baseline_ms(standings);
    const double ours = best_ms(standings, Role::ours);
    if (std::isfinite(ours)) ratios.push_back({row.name, baseline, ours, baseline / ours});
  }
  if (csv) {
    csv->write([&](std::ostream& out) {
      support::write_csv_heading(out, {"name", "baseline_ms", "ours_ms", "ratio"});
      for (const std::vector<support::Cell>& cells : ratios) support::write_csv_row(out, cells);
    });
  }
  std::puts("PASS");
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return support::run_tool("bench", [&] {
    bool help = false;
    support::Words row_names;
    std::optional<support::OutputFile> csv;
    const support::Words operands = support::parse_options(
        {argv + 1, argv + argc},
        {{{"help", "h"}, support::Value::none, [&](const std::string&) { help = true; }},
         {{"row"}, support::Value::required, [&](const std::string& name) { row_names.push_back(name); }},
         {{"csv"}, support::Value::required, [&](const std::string& path) {
            csv.emplace(path, support::kCsv);
          }}});
    if (help) {
      std::fputs(kHelp, stdout);
      return 0;
    }
    if (operands.size() > 1) throw std::invalid_argument("too many arguments");
    const size_t n = operands.empty() ? 32 * Mi : parse_count(operands[0]);
    const std::vector<Row> rows = choose_rows(row_names, n);
    try {
      if (LESSONS_ARE_SIMULATED) {
        throw NoGpu(
            "bench needs a real GPU. This build runs on the simulator, whose times are modelled, not "
            "measured.");
      }
      return bench(rows, n, csv);
    } catch (const NoGpu& reason) {
      std::puts(reason.what());
      return kNoGpu;
    }
  });
}
