// When work was handed in. A time is text, as 2026-03-01-17-00-00, so that times compare as they read.

#pragma once

#include "roster.h"

namespace grade {

// From "2026-03-01 17:00", which lasts to the end of that minute, or from a date, to the end of that day.
// Throws std::invalid_argument.
std::string parse_deadline(const std::string& text);

// A repository's time is that of its last commit, in this machine's zone. What the platform says of lateness
// stands. Without that, it is known only where there are both a time and a `deadline`.
void find_lateness(Person& person, const std::string& deadline, bool confined);

}  // namespace grade
