#include "run.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <random>
#include <sstream>

#include "trace/reader.h"

namespace grade {
namespace {

constexpr size_t kAlignment = 64;

// The disk's blocks are claimed first, for a mapping cannot report that the disk is full.
std::shared_ptr<char> map_new_file(const std::filesystem::path& file, size_t bytes) {
  std::filesystem::remove(file);
  const int descriptor = open(file.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  const int error = descriptor < 0 ? errno : posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
  void* const mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  if (error != 0 || mapping == MAP_FAILED) {
    throw std::system_error(error != 0 ? error : ENOMEM, std::generic_category(),
                            "cannot write in " + file.parent_path().string() + " (TMPDIR)");
  }
  return {static_cast<char*>(mapping), [bytes](char* start) { munmap(start, bytes); }};
}

}  // namespace

Run::Run(std::vector<Call> asked_for, const std::filesystem::path& job)
    : calls(std::move(asked_for)),
      key_(std::uint64_t{std::random_device()()} << 31 | std::random_device()()) {
  std::vector<checker::Call> wanted;
  size_t bytes = sizeof(checker::Job) + calls.size() * sizeof(checker::Call);
  for (const Call& call : calls) {
    checker::Call& one = wanted.emplace_back(call.trial->as_call());
    one.rounding = call.rounding;
    one.timed = call.timed;
    for (size_t i = 0; const Array& array : call.trial->arrays()) {
      bytes += kAlignment - bytes % kAlignment;
      one.arrays.at(i) = {bytes, array.bytes(), array.memory == Memory::pinned};
      bytes += one.arrays[i++].with_margins();
    }
  }
  job_ = map_new_file(job, bytes);
  std::memset(job_.get(), checker::kPoison, bytes);
  const checker::Job start{key_, calls.size()};
  std::memcpy(job_.get(), &start, sizeof start);
  std::memcpy(job_.get() + sizeof start, wanted.data(), wanted.size() * sizeof(checker::Call));
  for (size_t c = 0; c < calls.size(); ++c) {
    for (size_t i = 0; const Array& array : calls[c].trial->arrays()) {
      const checker::Array& place = wanted[c].arrays[i++];
      char* const values = job_.get() + place.offset + place.margin();
      std::ranges::copy(array.given, values);
      calls[c].results.push_back(values);
    }
  }
}

void Run::take(const std::string& word, std::istream& fields, std::ostream& records) {
  const auto rest = [&] {
    std::string text;
    std::getline(fields >> std::ws, text);
    return text;
  };
  if (word == "trace") records << rest() << '\n';
  if (word == "says") diagnoses.push_back({calls_begun, rest()});
  if (word == "fault") fault = rest();
  if (word == "signal" && signal == 0) fields >> signal;
  if (word == "line") line_of_signal = rest();
  if (word == "call") calls_begun = std::min(calls_begun + 1, calls.size());
  if (word == "end") ended = std::ranges::all_of(calls, &Call::is_back);
  if (calls_begun == 0) return;
  Call& call = calls[calls_begun - 1];
  if (word == "back") call.is_back = true;
  if (word == "memory") fields >> call.memory.emplace_back();
  if (word == "copies") fields >> call.bare_copies;
  if (word == "block") {
    Block& block = call.blocks.emplace_back();
    fields >> block.start >> block.end >> block.is_write >> block.count;
  }
  if (word == "returned") fields >> call.start >> call.end >> call.host_instructions;
  if (word == "kept" || word == "heap") {
    Kept& kept = word == "kept" ? call.kept : call.kept_on_heap;
    fields >> kept.bytes;
    kept.line = rest();
  }
}

void Run::read_report(std::istream& report) {
  std::stringstream records;
  std::uint64_t next = key_;
  for (std::string line; std::getline(report, line);) {
    if (line.empty()) continue;
    std::istringstream fields(line);
    std::uint64_t number = 0;
    std::string word;
    if (!(fields >> number >> word) || number - key_ > UINT32_MAX) continue;  // not the harness's
    damaged = damaged || number != next++;
    take(word, fields, records);
  }
  try {
    std::vector<trace::Process> processes = trace::read(records);
    if (!processes.empty()) trace = std::move(processes.front());
  } catch (const std::runtime_error&) {
    damaged = true;
  }
  // A list keeps ties in order. So would std::stable_sort, but clang++ warns about libstdc++ 12's.
  std::list in_order(trace.operations.begin(), trace.operations.end());
  in_order.sort([](const trace::Operation& a, const trace::Operation& b) { return a.issued < b.issued; });
  trace.operations.assign(in_order.begin(), in_order.end());
}

std::span<const trace::Operation> Run::operations(const Call& call) const {
  const auto first = std::ranges::lower_bound(trace.operations, call.start, {}, &trace::Operation::issued);
  return {first,
          std::ranges::lower_bound(first, trace.operations.end(), call.end, {}, &trace::Operation::issued)};
}

}  // namespace grade
