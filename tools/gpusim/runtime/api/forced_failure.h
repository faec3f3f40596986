// GPUSIM_FAIL_CALL, which tests a program's error handling.

#pragma once

#include "api/call.h"

namespace gpusim {

void fail_if_chosen(const Call& call);  // counts the call, and ends it if it is the one

}  // namespace gpusim
