#include "exercise.h"

namespace grade {
namespace {

void set_diffuse(Trial& trial, Size size) {
  const size_t n = size.width;
  const size_t steps = n < 255 ? n % 3 + 1 : n < 100'000 ? 6 + n % 2 : 23;
  const auto in = trial.input("in", n, Memory::pinned, 0, 100);
  std::vector<double> now(n + 2), next(n + 2);
  std::copy_n(in.values, n, now.begin() + 1);
  for (size_t step = 0; step < steps; ++step, now.swap(next)) {
    for (size_t i = 1; i <= n; ++i) next[i] = now[i] + 0.3 * (now[i - 1] - 2 * now[i] + now[i + 1]);
  }
  trial.call(in, trial.output("out", n, Memory::pinned, [&](size_t i) { return now[i + 1]; }), n, steps);
}

// clang-format off
Exercise diffuse() { return {
  "diffuse", Task::extra, {{k07, "The current device"}}, {100'003}, set_diffuse, {
  in_device_memory("t4,t4,t4"),
  {0, "every GPU does its share", "t4,t4,t4", uses_every_gpu, {{k07, "One thread, every GPU"}}},
  {6, "copies only the rod and its halos", "t4,t4,t4", exchanges_halos(1.1, 8), {{k07, "One thread, every GPU"}}, {},
   "Between two steps, a share needs one value from each neighbour. Swap two pointers to make the next step's input."}},
  /*more_cards=*/{"t4"}};
}
// clang-format on

const Listed listed_diffuse(diffuse);

}  // namespace
}  // namespace grade
