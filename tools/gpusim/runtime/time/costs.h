// How long one operation takes when it has the card to itself, and what it takes up meanwhile.

#pragma once

#include <cstddef>
#include <utility>

#include "time/cards.h"

namespace gpusim {

// What the host pays, in microseconds. Every card is given the H100's host.
namespace host_cost {
inline constexpr double kCall = 0.3;
inline constexpr double kIssue = 2.85, kIssueUpload = 2.25, kIssueDownload = 1.75;  // more, to queue work
inline constexpr double kToDevice = 2;   // from the call until the card can start; the host does not wait
inline constexpr double kWakeUp = 1.5;   // from the end of the work until a waiting call returns
inline constexpr double kSeeFlag = 1.2;  // the same, until a host that polls a flag sees it
inline constexpr double kCreate = 5;     // a stream
inline constexpr double kLoadModule = 200, kLoadKernel = 14;  // at the first launch of any, and of each
inline constexpr double kMalloc = 45;                         // or a free
inline constexpr double kPin = 80;                            // or an unpinning; the bytes come on top
inline constexpr double kAllocatePinnedGbs = 2.6, kFreePinnedGbs = 6;
inline constexpr double kRegisterGbs = 20, kUnregisterGbs = 40;
inline constexpr double kMemcpyGbs = 7;
inline constexpr double kHostFunction = 5;  // handing over to a host thread and back

inline constexpr double kInstruction = 0.00018;
inline constexpr double kCachedGbs = 70;  // for each end of a copy within a core's own cache
inline constexpr double kJump = 0.008;    // and for an end that lies far from the last, outside that cache
inline constexpr double kSignal = 0.005;  // an atomic, or taking or leaving a mutex
inline constexpr double kReadClock = 0.025;
inline constexpr double kRandom = 0.018;
inline constexpr double kNumberAsText = 0.13;  // writing or reading one
inline constexpr double kSystemCall = 0.5;
inline constexpr double kStartThread = 30;  // for the thread that starts it, and as much again for itself
inline constexpr double kJoinThread = 15;
inline constexpr double kWakeThread = 18;  // one that sleeps
inline constexpr double kWakeSpinner = 1;  // OpenMP's threads do not sleep at once
// Files are in the system's cache. The rates come on top of reading or writing the program's buffer.
inline constexpr double kFileReadGbs = 11, kFileWriteGbs = 6;
inline constexpr double kFilePagesGbs = 2.9, kFilePagesAlone = 0.27;  // mapping them for writing
inline constexpr double kDiskGbs = 2.2;                               // flushing them
}  // namespace host_cost

inline constexpr size_t kStagedAtOnce = 64 << 10;  // a pageable upload this small does not hold the host

inline double transfer_time(double bytes, double gbs) { return bytes / gbs / 1000; }

enum class Engine { none, upload, download, compute, host_functions };

struct Cost {
  Engine engine = Engine::none;
  double time = 0;
  // The share of each resource that it takes while it runs at full speed.
  double slots = 0;  // room for blocks on the multiprocessors
  double arithmetic = 0, dram = 0, up = 0, down = 0, both = 0;
  double wave = 0;                              // how long a kernel's block keeps its place
  double cores = 0, host_memory = 0, file = 0;  // of the host's own work
};

// What a kernel really did. The kernel's accesses fill this in.
struct KernelWork {
  struct Traffic {
    double bytes = 0;      // asked for
    double distinct = 0;   // of those
    double requests = 0;   // loads or stores by single threads; a float4 is one
    double pieces = 0;     // that warps asked for: 128-byte lines of device memory, 32-byte sectors of mapped
    double following = 0;  // the share of requests for what the thread's previous one there has fetched too
  };
  Traffic device_read, device_written, mapped_read, mapped_written;
  double blocks = 0, block_threads = 0, shared_bytes = 0;
  double shared_traffic = 0;                      // bytes that threads asked of shared memory
  double instructions = 0;                        // of all threads
  double peer_bytes = 0;                          // of the device memory that it touched: on other cards
  double float_atomics = 0, integer_atomics = 0;  // on the word of global memory that has most
  double stalled = 0;                             // time that all threads slept
  double longest_thread = 0;                      // its instructions and sleep, as time
};

// What one thread takes for its instructions, each of which waits for the one before.
inline double chain_time(const Card& card, double instructions) {
  return instructions * 4 / card.sm.ghz / 1000;
}

struct LinkCopy {
  Engine direction;
  size_t width, rows;
  bool pageable = false;
  size_t source_bytes = 0;  // with the gaps between its rows
};

Cost link_copy_cost(const Card& card, const LinkCopy& copy);
// Its two ends: leaving one card and entering the other.
std::pair<Cost, Cost> peer_copy_cost(const Card& from, const Card& to, size_t width, size_t rows,
                                     bool direct);
double time_in_batch(const Cost& alone, size_t bytes);  // of one copy
Cost device_copy_cost(const Card& card, size_t bytes_moved);
Cost kernel_cost(const Card& card, const KernelWork& work);

}  // namespace gpusim
