// Marks as a student, Gradescope, a spreadsheet and a learning platform want them.

#pragma once

#include "result.h"

namespace grade {

inline constexpr const char* kFeedbackStart = "Marks for ";

std::string details_text(const Marks& marks);  // every check of one exercise
std::string table_text(const Student& student);
std::string seed_text(std::uint64_t seed);
void write_feedback(std::ostream& out, const Student& student, std::uint64_t seed);
void write_gradescope_json(std::ostream& out, const Student& student, std::uint64_t seed);
void write_class_csv(std::ostream& out, const std::vector<Student>& students, std::uint64_t seed);

const char* name_of(Platform platform);  // null if its gradebook takes no file

// The totals of one platform's students, in the columns that its gradebook takes. `title` names their column.
void write_import_csv(std::ostream& out, const std::vector<Student>& students, Platform platform,
                      const std::string& title);

}  // namespace grade
