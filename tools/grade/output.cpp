#include "output.h"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "analysis/text.h"
#include "support/formats.h"

namespace grade {
namespace {

using State = Check::State;

void write_indented(std::ostream& out, const std::string& text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) out << "          " << line << '\n';
}

std::string whole(const std::string& text) { return timeline::printable(text, text.size()); }

std::string joined(const std::vector<std::string>& texts) {
  std::string all;
  for (const std::string& text : texts) all += (all.empty() ? "" : " | ") + text;
  return whole(all);
}

std::string worth_text(int marks) {
  if (marks == 0) return "required";
  return marks > 0 ? timeline::count_text(marks, "mark") : "costs " + timeline::count_text(-marks, "mark");
}

bool is_numbered(const Person& person) {
  return (person.platform == Platform::canvas || person.platform == Platform::moodle) &&
         person.id.size() <= 15;
}

support::Cell id_cell(const Person& person) {
  return is_numbered(person) ? support::Cell(std::stod(person.id)) : whole(person.id);
}

}  // namespace

std::string details_text(const Marks& marks) {
  std::ostringstream out;
  out << marks.exercise->name << ": " << (marks.marked ? std::to_string(marks.score) : "?") << " of "
      << kFullMarks << '\n';
  if (!marks.rejected.empty()) out << (marks.marked ? "  FAILED  " : "  ") << marks.rejected << '\n';
  for (const Check& check : marks.checks) {
    const bool failed = check.state == State::failed;
    out << (check.state == State::passed ? "  ok      "
            : failed                     ? "  FAILED  "
                                         : "  -       ")
        << check.title << " (" << worth_text(check.marks) << ")\n";
    write_indented(out, check.detail);
    if (!failed) continue;
    write_indented(out, check.advice);
    for (const Section& section : check.reread) {
      write_indented(out, "Reread \"" + section.heading + "\" in " + section.folder + "/README.md.");
    }
  }
  if (!marks.on_gpu.empty()) out << "On this machine's GPU: " << marks.on_gpu << '\n';
  if (!marks.evidence.empty()) out << '\n' << marks.evidence;
  return out.str();
}

std::string table_text(const Student& student) {
  std::ostringstream out;
  const auto row = [&](const std::string& lesson, const std::string& name, const std::string& marks,
                       const std::string& note) {
    out << std::left << std::setw(20) << lesson << std::setw(13) << name << std::right << std::setw(7)
        << marks << (note.empty() ? "" : "  ") << note << '\n';
  };
  const auto fraction = [](const std::string& score, int out_of) {
    return score + '/' + std::to_string(out_of);
  };
  row("lesson", "exercise", "marks", "");
  for (const Result& result : student.results) {
    row(result.exercise->lesson(), result.exercise->name, fraction(result.score_text(), kFullMarks),
        result.reason);
  }
  row("total", "", fraction(std::to_string(student.score()), student.out_of()), "");
  for (const std::string& note : student.notes) out << "Note: " << note << '\n';
  return out.str();
}

std::string seed_text(std::uint64_t seed) {
  return "Marked on the simulator with --seed " + std::to_string(seed) + '.';
}

void write_feedback(std::ostream& out, const Student& student, std::uint64_t seed) {
  out << kFeedbackStart << whole(student.person.name) << "\n\n" << table_text(student) << '\n';
  for (const Result& result : student.results) out << result.details << '\n';
  out << seed_text(seed) << '\n';
}

// Every text of the student's has been through timeline::printable, so it is valid UTF-8.
void write_gradescope_json(std::ostream& out, const Student& student, std::uint64_t seed) {
  std::string summary = seed_text(seed);
  for (const Result& result : student.results) {
    if (!result.marked) summary.append(" ").append(result.exercise->name).append(" must be marked by hand.");
  }
  for (const std::string& note : student.notes) summary.append("\nNote: ").append(note);
  support::JsonWriter json(out);
  json.object().field("score", student.score()).field("output_format", "text").field("output", summary);
  json.key("tests").array();
  for (const Result& result : student.results) {
    json.object().field("name", result.exercise->lesson() + '/' + result.exercise->name);
    json.field("score", result.score).field("max_score", kFullMarks);
    json.field("status", result.score == kFullMarks ? "passed" : "failed");
    json.field("output_format", "text").field("output", result.details).end();
  }
  json.end().end();
}

void write_class_csv(std::ostream& out, const std::vector<Student>& students, std::uint64_t seed) {
  std::vector<std::string> heading{"student"};
  for (const Result& result : students.front().results) heading.push_back(result.exercise->name);
  heading.insert(heading.end(), {"total", "notes", "flags", "id", "late", "submitted", "seed"});
  support::write_csv_heading(out, heading);
  for (const Student& student : students) {
    const Person& person = student.person;
    std::vector<support::Cell> row{whole(person.name)};
    std::vector<std::string> notes;
    if (person.is_stray) notes.emplace_back("this file is in no student's folder");
    for (const Result& result : student.results) {
      row.push_back(result.marked ? support::Cell(static_cast<double>(result.score)) : "");
      if (!result.reason.empty()) notes.push_back(result.exercise->name + ": " + result.reason);
    }
    notes.insert(notes.end(), student.notes.begin(), student.notes.end());
    const char* const late = !person.late ? "" : person.late.value_or(false) ? "yes" : "no";
    row.insert(row.end(), {static_cast<double>(student.score()), joined(notes), joined(student.flags),
                           id_cell(person), late, person.submitted, static_cast<double>(seed)});
    support::write_csv_row(out, row);
  }
}

const char* name_of(Platform platform) {
  if (platform == Platform::canvas) return "canvas";
  if (platform == Platform::moodle) return "moodle";
  return platform == Platform::blackboard ? "blackboard" : nullptr;
}

void write_import_csv(std::ostream& out, const std::vector<Student>& students, Platform platform,
                      const std::string& title) {
  using support::write_csv_row;
  if (platform == Platform::canvas)
    write_csv_row(out, {"Student", "ID", "SIS User ID", "SIS Login ID", "Section", whole(title)});
  if (platform == Platform::moodle)
    write_csv_row(out, {"Identifier", "Full name", "Grade", "Last modified (grade)"});
  if (platform == Platform::blackboard) write_csv_row(out, {"Username", whole(title)});
  for (const Student& student : students) {
    const Person& person = student.person;
    if (person.platform != platform) continue;
    const bool complete = std::ranges::all_of(student.results, &Result::marked);
    const support::Cell total = complete ? support::Cell(static_cast<double>(student.score())) : "";
    if (platform == Platform::canvas)
      write_csv_row(out, {whole(person.name), id_cell(person), "", "", "", total});
    if (platform == Platform::moodle)
      write_csv_row(out, {"Participant " + person.id, whole(person.name), total, ""});
    if (platform != Platform::blackboard) continue;
    // An apostrophe would make it another username, and no formula starts with a digit.
    if (std::isdigit(static_cast<unsigned char>(person.id[0])) == 0) {
      write_csv_row(out, {whole(person.id), total});
    } else {
      write_csv_row(out << std::quoted(whole(person.id), '"', '"') << ',', {total});
    }
  }
}

}  // namespace grade
