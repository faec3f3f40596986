// These succeed and change nothing: timeline records the whole run, and NVTX ranges choose its parts.

#pragma once

#ifdef __cplusplus
#include "gpusim/types.h"
#else
#include "cuda_runtime.h"
#endif

__BEGIN_DECLS
cudaError_t cudaProfilerStart();
cudaError_t cudaProfilerStop();
__END_DECLS
