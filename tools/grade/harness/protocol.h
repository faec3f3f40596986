// What passes between grade and the harness, which shares a process with a student's code.
//
// The job is a file that the harness maps: a Job, its Calls, then their arrays. The harness copies each
// call's arrays out, calls the student's function, and copies them back for grade to judge. It is told
// neither the seed nor what the results should be.
//
// The report is text. A line starts with the job's key plus the count of lines before it, so grade can tell
// one that the harness did not write, or that was lost. Times are on the trace's clock.
//
//     call                                        the student's function is about to be called
//     block START END IS_WRITE COUNT              it was inside read_block or write_block
//     memory SUM                                  of all that kernels can read, round each, while the host's
//                                                 rounding is changed
//     returned START END INSTRUCTIONS             what host code ran
//     kept BYTES LINE, heap BYTES LINE            CUDA's memory, and ordinary memory, that stayed allocated
//     fault TEXT                                  it broke a rule, and the program ends
//     back                                        the call's arrays are back in the job
//     copies TIME                                 how long the bare copies of a timed call take
//     signal NUMBER, then perhaps: line LINE      the program crashed there, or ran out of time
//     says TEXT, trace RECORD                     from the simulator
//     end

#pragma once

#include <array>
#include <cfenv>
#include <cstdint>

namespace checker {

inline constexpr int kJobFile = 3;  // descriptors
inline constexpr int kReportFile = 4;
inline constexpr int kNoGpuStatus = 77;

inline constexpr std::size_t kMostArguments = 8;
inline constexpr std::size_t kMargin = 4096;    // round a pageable array; the simulator guards pinned memory
inline constexpr unsigned char kPoison = 0xFF;  // in outputs and margins; a float of these bytes is a NaN
inline constexpr int kNone = -1;

struct Array {
  std::size_t offset = 0;  // in the job, of its first margin
  std::size_t bytes = 0;
  bool pinned = false;

  std::size_t margin() const { return pinned ? 0 : kMargin; }
  std::size_t with_margins() const { return bytes + 2 * margin(); }
};

struct Argument {
  int array = kNone;  // otherwise it is the number
  std::size_t number = 0;
};

// The arrays of floats that read_block() hands out and write_block() fills.
struct Blocks {
  int source = kNone;
  int sink = kNone;
  std::size_t size = 0;
};

// Results change in their last bits when whoever computed them rounds differently.
struct Rounding {
  int kernels = FE_TONEAREST;
  int host = FE_TONEAREST;
};

struct Call {
  std::array<Array, kMostArguments> arrays{};  // up to the first empty one
  std::array<Argument, kMostArguments> arguments{};
  Blocks blocks{};
  Rounding rounding{};
  bool timed = false;
  std::size_t bytes_in = 0;  // that any solution's kernels must read
  std::size_t bytes_out = 0;
};

struct Job {
  std::uint64_t key = 0;
  std::size_t calls = 0;
};

}  // namespace checker
