// Judges how a job was done, from its trace and modelled times. docs/exercises.md explains each rule.

#pragma once

#include <functional>

#include "run.h"

namespace grade {

struct Judgement {
  bool passed = false;
  std::string measured;
};

// Looks at every call. The other judges look at the timed one, and may assume that this one has passed.
Judgement done_on_device(const Run& run);

bool host_went_through_elements(const Call& call);
std::string what_was_kept(const Call& call, const Kept& kept);

using Judge = std::function<Judgement(const Run&)>;

Judge job_within(double times_bare_copies);
Judge job_and_preparation_within(double times_bare_copies);  // with what host code does before it
Judge kernels_within(double times_bare_copies);
Judge copies_within(double times_needed_bytes);
// Counts the copies within and between GPUs too. A halo as wide as the job has steps would need no exchange.
Judge exchanges_halos(double times_needed_bytes, std::uint64_t widest_halo);
Judge frames_within(trace::Time budget);  // from the end of a frame's read to the start of its write
Judgement makes_no_copies(const Run& run);
Judgement copies_are_pinned(const Run& run);
Judgement allocates_once(const Run& run);
Judgement frees_its_memory(const Run& run);
Judgement works_in_parallel(const Run& run);
Judgement works_in_device_memory(const Run& run);
Judge overlaps_the_host(const std::string& host_calls, const std::string& gpu_work);  // in the task's words
Judgement uses_every_gpu(const Run& run);

using FindingKinds = std::vector<std::string>;  // as timeline::Finding::kind

// The timed call as timeline draws it, with its findings of these kinds.
std::string timeline_of(const Run& run, const FindingKinds& kinds);

}  // namespace grade
