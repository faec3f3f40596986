// One run of a student's program: the job that it is given, and what it reported (harness/protocol.h).

#pragma once

#include <filesystem>
#include <memory>
#include <span>

#include "trace/records.h"
#include "trial.h"

namespace grade {

// A call of read_block or write_block.
struct Block {
  trace::Time start = 0;
  trace::Time end = 0;
  bool is_write = false;
  std::uint64_t count = 0;
};

// Memory that a call allocated and did not free.
struct Kept {
  std::uint64_t bytes = 0;
  std::string line;  // one that did so
};

// One call of the student's function. The first three say what is asked for, and the rest what happened.
struct Call {
  const Trial* trial = nullptr;
  checker::Rounding rounding{};
  bool timed = false;

  trace::Time start = 0;
  trace::Time end = 0;
  std::vector<Block> blocks{};
  std::vector<std::uint64_t> memory{};  // its sums before and after each kernel
  std::uint64_t host_instructions = 0;
  Kept kept{};  // of device and pinned memory
  Kept kept_on_heap{};
  trace::Time bare_copies = 0;
  Results results{};
  bool is_back = false;  // so the results are worth looking at

  std::string with() const { return "with " + trial->label() + ", "; }
  std::uint64_t bytes_in() const { return trial->as_call().bytes_in; }
  std::uint64_t bytes_out() const { return trial->as_call().bytes_out; }
};

struct Diagnosis {
  size_t calls_begun = 0;
  std::string text;
};

class Run {
 public:
  // Writes the job, which must be there for as long as the results are used.
  Run(std::vector<Call> asked_for, const std::filesystem::path& job);

  void read_report(std::istream& report);

  std::vector<Call> calls;
  size_t calls_begun = 0;
  std::vector<Diagnosis> diagnoses;
  std::string fault;
  int signal = 0;
  std::string line_of_signal;
  bool ended = false;
  bool damaged = false;  // a line of the report was lost
  trace::Process trace;  // with its operations in the order of issue

  std::span<const trace::Operation> operations(const Call& call) const;
  const Call& timed() const { return calls.back(); }
  std::span<const trace::Operation> timed_operations() const { return operations(timed()); }

 private:
  void take(const std::string& word, std::istream& fields, std::ostream& records);

  std::uint64_t key_;
  std::shared_ptr<char> job_;  // mapped
};

}  // namespace grade
