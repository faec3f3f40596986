// A pipeline with a heavy kernel against its two copies alone.
#define main depth_first_main
#include "../../../04_streams_depth/depth_first.cu"  // NOLINT(bugprone-suspicious-include)
#undef main

#include "../../../common/kernel_job.h"
#include "turns.h"

Outcome race_streams(size_t n) {
  PinnedArrays arrays(n);
  const CosineJob job = arrays.job(128);
  const Streams streams(8);
  KernelJob kernel_job(n, job.work);
  const CosineJob on_device{
      n, job.work, nullptr, nullptr, kernel_job.device_in.data(), kernel_job.device_out.data()};
  return race({enter_two_way_copy(Role::baseline, job, streams),
               enter(Role::ours, "depth-first, tapered chunks", job.trial(),
                     [&] { depth_first(job, tapered_chunks(n), streams); }),
               enter(Role::ours, "depth-first, 32 chunks", job.trial(),
                     [&] { depth_first(job, equal_chunks(n, 32), streams); }),
               enter(Role::beside, "the kernel alone", kernel_job.trial(), [&] { kernel_alone(on_device); }),
               enter(Role::beside, "serial", job.trial(), [&] { serial(job); })});
}
