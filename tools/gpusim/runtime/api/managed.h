// Managed memory: what it costs to touch, and who may. The rules are those of CUDA's documents.

#pragma once

#include "memory/pages.h"
#include "ordering/streams.h"

namespace gpusim {

struct Managed {
  Managed(Range range, unsigned flags) : pages(range), usual_attachment(flags) {}

  Pages pages;
  unsigned usual_attachment;  // cudaMemAttachGlobal or cudaMemAttachHost
  const Stream* only_stream = nullptr;
  unsigned attachment = usual_attachment;
  Site attached_at = nullptr;
  std::map<std::uint32_t, OperationPtr> claimed_by{};  // kernels on cards without page faults, by lane
};

inline bool has_managed_memory(const Card& card) { return card.limits.major >= 3; }
inline bool has_page_faults(const Card& card) { return card.limits.major >= 6; }

void make_managed(Allocation& allocation, unsigned flags);

// Moves the pages that a kernel has touched, and adds that to its cost and its record.
void migrate_for_kernel(const OperationPtr& kernel, trace::Operation& record);

// Before the host gets a page: from now on, its use of what nothing has written there is named.
void note_unwritten(Allocation& allocation, const Page& page, Access access);

// `by` is as for check_host_access.
void migrate_for_host(Allocation& allocation, Range range, Access access, Site site, const char* by);

}  // namespace gpusim
