#include "backend.h"
#include "channel.h"

namespace checker {

[[gnu::constructor(101)]] static void at_start() { open_channel(); }

void begin_watching(Rounding /*rounding*/) {}
void report_return() { report("returned", {0, 0, 0}); }
long long trace_time() { return 0; }

}  // namespace checker
