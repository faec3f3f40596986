#include "time/costs.h"

#include <algorithm>
#include <cmath>

#include "time/feature_costs.h"

namespace gpusim {
namespace {

// These are fitted to the H100, and the other cards borrow them.
constexpr double kCopyStart = 2, kUploadStart = 2.5;
constexpr double kPageableDownStart = 1;  // more, for a download to pageable memory
constexpr double kKernelStart = 2;
constexpr double kBlockTurnover = 0.2;     // from one block's end to the start of the next in its place
constexpr double kBlockStartCycles = 160;  // a multiprocessor starts blocks no closer together
constexpr double kLinkLatency = 1.45;
constexpr double kReadsInFlight = 2;      // for one thread
constexpr double kDramEfficiency = 0.82;  // of the peak
constexpr double kLineBytes = 74;  // a request for a line, however little of it is used, costs like this many
constexpr double kCachedLineBytes = 25;  // the same, where all that the kernel uses fits in the L2 cache
constexpr size_t kNarrowRow = 16;        // a row of fewer bytes takes longer to upload,
constexpr double kNarrowRowCost = 1.7;   // by this factor,
constexpr double kNarrowRowBytes = 4;    // and to download to pageable memory, as long as one of this many
constexpr double kInlineStart = 0.5;    // a small pageable upload travels with its command: it starts sooner,
constexpr double kInlineStaging = 1.6;  // but each byte takes this many times as long
constexpr size_t kShortRow = 1024;      // rows of fewer bytes are staged more slowly
constexpr double kShortRowStaging = 1.45;  // by this factor
constexpr double kFirstPiece = 2 << 20;  // of a pageable download: it crosses the link before staging starts
constexpr double kBatchPiece = 1.15;     // the least that each copy of a batch takes
constexpr double kBatchPieceDown = 0.6;  // a download takes this on top of its bytes instead,
constexpr double kBatchPacketDown = 0.47;                     // or this
constexpr size_t kOnePacket = 512;                            // if it has no more than these
constexpr double kAtomicCycles = 3.5, kOldAtomicCycles = 30;  // from one to the next on the same word
constexpr double kIntegerAtomicGain = 2.4;                    // against those on floats

// Fitted to textbook kernels on an H200. A multiprocessor's cache, which holds its shared memory too, gives
// one line in each cycle.
constexpr double kCacheLine = 128;
constexpr double kTagCycles = 0.4;  // more, for each load of a warp from device memory
// A thread has a few reads on their way, and waits this long for each that the launch has made before, or
// that follows its own last one.
constexpr double kRereadCycles = 56, kFollowingCycles = 6;

// Estimates, for a copy between cards that goes by way of the host's memory, a piece at a time.
constexpr double kRelayStart = 12, kRelayEfficiency = 0.75;

double dram_time(const Card& card, double bytes) {
  return transfer_time(bytes, card.dram.peak_gbs * kDramEfficiency);
}

// Of a kernel's reads of device memory: those that a cache answers.
double share_reread(const Card& card, const KernelWork::Traffic& read) {
  return card.dram.l2_kib > 0 && read.bytes > read.distinct ? 1 - read.distinct / read.bytes : 0;
}

// What one thread spends waiting for its reads of device memory. Writes are not waited for.
double read_time(const Card& card, const KernelWork::Traffic& read, double threads) {
  const double reads = read.requests / threads;
  const double following = card.dram.l2_kib > 0 ? reads * read.following : 0;
  const double reread = (reads - following) * share_reread(card, read), misses = reads - following - reread;
  return std::max(std::min(reads, 1.0), misses / kReadsInFlight) * card.dram.latency +
         (reread * kRereadCycles + following * kFollowingCycles) / card.sm.ghz / 1000;
}

// The larger of two times, and up to a quarter more where they are close: reads queue at a busy link or
// memory.
double soft_max(double a, double b) { return std::cbrt(a * a * a + b * b * b); }

double kernel_dram_time(const Card& card, const KernelWork& work) {
  const double distinct = work.device_read.distinct + work.device_written.distinct;
  const double line_bytes = distinct <= card.dram.l2_kib * 1024.0 ? kCachedLineBytes : kLineBytes;
  const double lines =
      work.device_read.pieces * (1 - share_reread(card, work.device_read)) + work.device_written.pieces;
  return dram_time(card, std::max(distinct, lines * line_bytes));
}

double kernel_cache_time(const Card& card, const KernelWork& work) {
  const double cycles = work.device_read.pieces + work.device_read.requests / 32 * kTagCycles +
                        work.shared_traffic / kCacheLine;
  return cycles / (card.sm.count * card.sm.ghz * 1000);
}

double bytes_of(const LinkCopy& copy) { return static_cast<double>(copy.width * copy.rows); }
double rows_time(const LinkCopy& copy, double row_ns) {
  return static_cast<double>(copy.rows) * row_ns / 1000;
}
bool is_inline(const LinkCopy& copy) {
  return copy.direction == Engine::upload && copy.pageable && copy.width * copy.rows <= kStagedAtOnce;
}

double upload_staging(const Card& card, const LinkCopy& copy) {
  const double uncached = transfer_time(bytes_of(copy), card.pageable.up_gbs);
  if (is_inline(copy)) return uncached * kInlineStaging;
  // From three quarters of the host's cache to five quarters, more and more of the source misses it.
  const double missed =
      2 * (static_cast<double>(copy.source_bytes) / static_cast<double>(modelled_host().cache_bytes) - 0.75);
  return std::lerp(transfer_time(bytes_of(copy), card.pageable.cached_up_gbs), uncached,
                   std::clamp(missed, 0.0, 1.0)) *
         (copy.width < kShortRow ? kShortRowStaging : 1);
}

// These two are what a copy needs apart from the link: for its rows, and for staging pageable memory.
double upload_handling(const Card& card, const LinkCopy& copy) {
  const double narrow = copy.width < kNarrowRow ? kNarrowRowCost : 1;
  if (!copy.pageable) return rows_time(copy, card.rows.up * narrow);
  return std::hypot(rows_time(copy, card.rows.pageable_up * narrow), upload_staging(card, copy));
}

double download_handling(const Card& card, const LinkCopy& copy) {
  if (!copy.pageable) return rows_time(copy, card.rows.down);
  const double paid_for = copy.width < kNarrowRow ? kNarrowRowBytes : static_cast<double>(copy.width);
  const double row_ns = std::min(card.rows.pageable_down, paid_for * card.rows.pageable_down_byte);
  const double staging = transfer_time(bytes_of(copy), card.pageable.down_gbs);
  const double first_piece = transfer_time(std::min(bytes_of(copy), kFirstPiece), card.link.down_gbs);
  return kPageableDownStart + first_piece + std::max(rows_time(copy, row_ns), staging);
}

}  // namespace

Cost link_copy_cost(const Card& card, const LinkCopy& copy) {
  const Card::Link& link = card.link;
  const bool up = copy.direction == Engine::upload;
  const double bytes = bytes_of(copy);
  const double on_link = transfer_time(bytes, up ? link.up_gbs : link.down_gbs);
  const double handling = up ? upload_handling(card, copy) : download_handling(card, copy);
  Cost cost{copy.direction, (is_inline(copy) ? kInlineStart
                             : up            ? kUploadStart
                                             : kCopyStart) +
                                std::max(on_link, handling)};
  (up ? cost.up : cost.down) = on_link / cost.time;
  cost.both = transfer_time(bytes, link.both_gbs) / cost.time;
  return cost;
}

std::pair<Cost, Cost> peer_copy_cost(const Card& from, const Card& to, size_t width, size_t rows,
                                     bool direct) {
  const LinkCopy leaving{Engine::download, width, rows};
  if (direct && from.link.nvlink_gbs > 0) {
    const double time = kCopyStart + std::max(transfer_time(bytes_of(leaving), from.link.nvlink_gbs),
                                              rows_time(leaving, from.rows.down));
    return {{Engine::download, time}, {Engine::upload, time}};
  }
  const Cost down = link_copy_cost(from, leaving), up = link_copy_cost(to, {Engine::upload, width, rows});
  const double slower = std::max(down.time, up.time);
  const double time = direct ? slower : kRelayStart + slower / kRelayEfficiency;
  return {stretched(down, time), stretched(up, time)};
}

double time_in_batch(const Cost& alone, size_t bytes) {
  const double moving =
      std::max(alone.time - (alone.engine == Engine::upload ? kUploadStart : kCopyStart), 0.0);
  if (alone.engine != Engine::download) return std::hypot(kBatchPiece, moving);
  return (bytes > kOnePacket ? kBatchPieceDown : kBatchPacketDown) + moving;
}

Cost device_copy_cost(const Card& card, size_t bytes_moved) {
  const double busy = dram_time(card, static_cast<double>(bytes_moved));
  const double time = kKernelStart + busy;
  return {.engine = Engine::compute, .time = time, .slots = busy / time, .dram = busy / time};
}

// A kernel takes as long as its tightest bound: arithmetic, memory and its cache, the link, the latency of
// its threads, starting its blocks, or the atomics on one word.
Cost kernel_cost(const Card& card, const KernelWork& work) {
  const double threads = work.blocks * work.block_threads;
  const double idle_lanes = std::ceil(work.block_threads / 32) * 32 / work.block_threads;
  const double arithmetic =
      work.instructions * idle_lanes / (card.sm.count * card.sm.lanes * card.sm.ghz * 1000);
  const double busiest_sm = std::ceil(work.blocks / card.sm.count) * card.sm.count / work.blocks;

  const double dram = kernel_dram_time(card, work);
  const double cached = kernel_cache_time(card, work);

  const double up_bytes = work.mapped_read.pieces * 32, down_bytes = work.mapped_written.pieces * 32;
  const double up = transfer_time(up_bytes, card.link.down_gbs);  // a kernel reads faster than an upload does
  const double down = transfer_time(down_bytes, card.link.down_gbs);
  const double both = transfer_time(up_bytes + down_bytes, card.link.mapped_both_gbs);

  const int resident =
      resident_blocks(card, static_cast<size_t>(work.block_threads), static_cast<size_t>(work.shared_bytes));
  const double waves = work.blocks / (std::max(resident, 1) * card.sm.count);
  const double reading_host = work.mapped_read.requests / threads * kLinkLatency;
  const double reading = read_time(card, work.device_read, threads) + reading_host;
  const double thread = (chain_time(card, work.instructions) + work.stalled) / threads;
  const double latency = std::max(waves * (kBlockTurnover + reading + thread), reading + work.longest_thread);
  const double starting = work.blocks / card.sm.count * kBlockStartCycles / card.sm.ghz / 1000;

  const double link_waits = std::max(waves, 1.0) * reading_host;
  const double first_answer = up > 0 ? kLinkLatency : 0;
  const double link =
      first_answer + soft_max(std::max({up, down, both}), std::max(link_waits - first_answer, 0.0));

  const double atomics = std::max(work.float_atomics, work.integer_atomics / kIntegerAtomicGain) *
                         (card.limits.major >= 3 ? kAtomicCycles : kOldAtomicCycles) / card.sm.ghz / 1000;

  const double peers =
      transfer_time(work.peer_bytes, card.link.nvlink_gbs > 0 ? card.link.nvlink_gbs : card.link.up_gbs);

  const double time = kKernelStart + std::max({std::max(arithmetic, cached) * busiest_sm,
                                               soft_max(dram, latency), link, peers, starting, atomics});
  return {Engine::compute, time,        std::min(waves, 1.0), arithmetic / time,      dram / time,
          up / time,       down / time, both / time,          time / std::ceil(waves)};
}

}  // namespace gpusim
