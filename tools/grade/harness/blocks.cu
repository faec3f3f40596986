// Each call takes the host some time, so that grade can see whether the GPU works meanwhile.

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "backend.h"
#include "blocks.h"
#include "channel.h"

namespace {

constexpr unsigned kBlockMicroseconds = 40;  // longer than a simulated T4 needs for the largest block

// Reading and writing change nothing that the other uses, since a host function may do one of them.
struct Flow {
  const float* source = nullptr;
  float* sink = nullptr;
  size_t n = 0;
  size_t block = 0;
  size_t read = 0;
  size_t written = 0;
};
Flow flow;

void move_block(const float* from, size_t count, float* to, bool is_write) {
  const long long start = checker::trace_time();
  std::memcpy(to, from, count * sizeof(float));
  usleep(kBlockMicroseconds);
  checker::report("block", {start, checker::trace_time(), is_write ? 1 : 0, static_cast<long long>(count)});
}

}  // namespace

size_t read_block(float* to) {
  const size_t count = std::min(flow.block, flow.n - flow.read);
  if (count > 0) move_block(flow.source + flow.read, count, to, false);
  flow.read += count;
  return count;
}

void write_block(const float* from, size_t count) {
  if (count > flow.n - flow.written) checker::fault("more was written than had been read");
  if (count > 0) move_block(from, count, flow.sink + flow.written, true);
  flow.written += count;
}

void checker::begin_blocks(const float* source, float* sink, size_t n, size_t block) {
  flow = {source, sink, n, block};
}

void checker::end_blocks() {
  if (flow.sink == nullptr || flow.written == flow.n) return;
  fault("in blocks of " + std::to_string(flow.block) + ", only " + std::to_string(flow.written) + " of the " +
        std::to_string(flow.n) + " results were written");
}
