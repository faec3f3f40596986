// The trace: what a CUDA program did, and when. gpusim writes its modelled schedule in this format and the
// CUPTI recorder writes the real one. This header is the specification.
//
// A program is traced when the environment variable TIMELINE_TRACE names a file. Records are appended to it
// as text, one a line, in any order but for Begin and End:
//
//     <process id> TAB <tag> TAB <field> TAB <field> ... NEWLINE
//
// The tag is the record's kTag and the fields are those of its fields(), in that order. Numbers, booleans and
// enumerators are unsigned decimals. In text, a backslash, tab and newline are written \\, \t and \n.
//
// Each line goes out in one write to a file opened for appending. So threads and child processes can share
// the file, and a crash loses nothing that was written. Ids and clocks mean something only within a process,
// but that the times measured on one machine share a clock.
//
// Version 1 had no HostWork and no Untimed, and its records stop after kFirstFields where that is given.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

namespace trace {

inline constexpr const char* kFileVariable = "TIMELINE_TRACE";
inline constexpr std::uint32_t kVersion = 2;

using Time = std::int64_t;  // nanoseconds from any origin, on one clock for the host and all devices
inline constexpr Time kMaxTime = Time{1} << 62;

// A process's first record.
struct Begin {
  std::uint32_t version = kVersion;

  static constexpr const char* kTag = "begin";
  static auto fields(auto& r) { return std::tie(r.version); }
};

inline bool starts_a_recording(std::string_view text) {
  const std::size_t digits = text.find_first_not_of("0123456789");
  return digits != 0 && digits != text.npos && text.substr(digits).starts_with("\tbegin\t");
}

struct Device {
  std::uint32_t id = 0;
  std::string name{};
  bool modelled = false;           // its times come from a model, not from a card
  std::uint32_t copy_engines = 2;  // with 1, uploads and downloads take turns
  bool in_order_queues = false;    // before Hyper-Q: a waiting operation holds up other streams' behind it
  std::uint64_t link_mbs = 0;      // MB/s of a large pinned copy, or 0 if not known
  std::uint64_t both_mbs = 0;      // the same, of an upload and a download together

  static constexpr const char* kTag = "device";
  static constexpr std::size_t kFirstFields = 5;
  static auto fields(auto& r) {
    return std::tie(r.id, r.name, r.modelled, r.copy_engines, r.in_order_queues, r.link_mbs, r.both_mbs);
  }
};

enum class Kind { upload, download, device_copy, memset, kernel, host_function, last = host_function };
enum class StreamKind { blocking, non_blocking, legacy_default, last = legacy_default };

// One piece of work in a stream. A peer copy is a device_copy; a copy from host to host is not recorded.
// A prefetch of managed memory is a copy of the bytes that it moved. So are pages that move on a fault,
// unless they are counted in the kernel that touched them.
struct Operation {
  Kind kind = Kind::kernel;
  std::uint32_t device = 0;  // of an upload or download, the one whose memory it touches
  std::uint64_t stream = 0;  // any number that no other stream of this device has had
  StreamKind stream_kind = StreamKind::blocking;
  std::uint64_t thread = 0;  // the host thread that issued it
  Time issued = 0;           // when the call that issued it began
  // When all that CUDA orders before it (its stream, awaited events, the default stream) had ended and it had
  // been issued. Any later start is the fault of the card's queues or of a busy engine. 0 if not known.
  Time ready = 0;
  Time start = 0;
  Time end = 0;
  std::uint64_t bytes = 0;      // copied or set, all rows together
  bool pageable = false;        // the host side of an upload or download is not pinned
  std::uint64_t row_bytes = 0;  // of a 2D or 3D copy; both 0 if it is one run of bytes
  std::uint64_t rows = 0;
  std::string name{};    // the kernel, or else the call: "cudaMemcpyAsync"
  std::string source{};  // "file.cu:LINE", or empty
  // Of a kernel. Only a simulator knows the bytes.
  std::uint64_t blocks = 0;
  std::uint64_t block_threads = 0;
  std::uint64_t device_read = 0;
  std::uint64_t device_written = 0;
  std::uint64_t mapped_read = 0;
  std::uint64_t mapped_written = 0;

  std::uint64_t graph = 0;          // not 0 for the nodes of a graph's launch, which share it and `issued`
  std::uint64_t pieces = 0;         // how many copies of a cudaMemcpyBatchAsync this record stands for
  std::uint64_t faulted_bytes = 0;  // managed memory that page faults moved,
  Time fault_time = 0;              // and the part of the operation's time that this took
  std::uint64_t host_pitch = 0;     // from row to row in the host's memory, where `rows` is set

  static constexpr const char* kTag = "op";
  static constexpr std::size_t kFirstFields = 21;
  static auto fields(auto& r) {
    return std::tie(r.kind, r.device, r.stream, r.stream_kind, r.thread, r.issued, r.ready, r.start, r.end,
                    r.bytes, r.pageable, r.row_bytes, r.rows, r.name, r.source, r.blocks, r.block_threads,
                    r.device_read, r.device_written, r.mapped_read, r.mapped_written, r.graph, r.pieces,
                    r.faulted_bytes, r.fault_time, r.host_pitch);
  }
};

// A call that held a host thread: a synchronize, a blocking or pageable copy, a free, an allocation, pinning.
// Stream-ordered allocations and frees are written so too, however brief.
// If the call issued an operation, `start` equals that operation's `issued`. A loop that polls an event or a
// stream is best written as one Wait.
struct Wait {
  std::uint64_t thread = 0;
  Time start = 0;
  Time end = 0;
  std::string name{};               // "cudaFree"
  std::string source{};             // "file.cu:LINE", or empty
  std::uint64_t faulted_bytes = 0;  // not 0 if it is no call, but a page fault that fetched managed memory

  static constexpr const char* kTag = "wait";
  static constexpr std::size_t kFirstFields = 5;
  static auto fields(auto& r) {
    return std::tie(r.thread, r.start, r.end, r.name, r.source, r.faulted_bytes);
  }
};

// A stretch in which a host thread ran the program's own code. Only a simulator knows of these.
struct HostWork {
  std::uint64_t thread = 0;
  Time start = 0;
  Time end = 0;

  static constexpr const char* kTag = "host";
  static auto fields(auto& r) { return std::tie(r.thread, r.start, r.end); }
};

// A kind of work that the program did and the producer cannot time.
struct Untimed {
  std::string name{};  // "host functions in graphs"

  static constexpr const char* kTag = "untimed";
  static auto fields(auto& r) { return std::tie(r.name); }
};

// An NVTX range, written when it closes. Ranges may nest.
struct Range {
  std::uint64_t thread = 0;
  Time start = 0;
  Time end = 0;
  std::string name{};

  static constexpr const char* kTag = "range";
  static auto fields(auto& r) { return std::tie(r.thread, r.start, r.end, r.name); }
};

// Records that the producer lost. The counts add up.
struct Dropped {
  std::uint64_t count = 0;

  static constexpr const char* kTag = "dropped";
  static auto fields(auto& r) { return std::tie(r.count); }
};

// Written at a normal exit. Without it, the process's last operations may be missing.
struct End {
  static constexpr const char* kTag = "end";
  static auto fields(auto& /*r*/) { return std::tie(); }
};

using Record = std::variant<Begin, Device, Operation, Wait, HostWork, Untimed, Range, Dropped, End>;

// All that one process recorded, in the order of the file.
struct Process {
  std::uint64_t id = 0;
  std::vector<Device> devices{};
  std::vector<Operation> operations{};
  std::vector<Wait> waits{};
  std::vector<Range> ranges{};
  std::vector<HostWork> host_work{};
  std::vector<Untimed> untimed{};
  std::uint64_t dropped = 0;
  bool ended = false;
  std::size_t first_line = 0;  // these show which processes ran one after another
  std::size_t last_line = 0;
};

}  // namespace trace
