#pragma once

#include <map>
#include <optional>
#include <string>

#include "reference/accuracy/compare.h"

namespace opcert {

enum class Verdict { pass, fail, crash, timeout, error, advisory, unsupported, inconclusive, waived };
inline constexpr size_t kVerdictCount = 9;

std::string_view format_as(Verdict verdict);
inline bool is_failure(Verdict verdict) { return verdict >= Verdict::fail && verdict <= Verdict::error; }

// "failure", "advisory" or "declined".
inline std::string_view severity_of_finding(Verdict verdict) {
  return is_failure(verdict) ? "failure" : verdict == Verdict::advisory ? "advisory" : "declined";
}

// The causes that findings treat specially.
inline constexpr const char* kWrongOutput = "wrong output";
inline constexpr const char* kErrorOnValidModel = "error on a valid model";
inline constexpr const char* kDeparture = "departs from convention";

// The judgement of one case.
struct Outcome {
  Verdict verdict = Verdict::pass;
  // False if the port was free to refuse the model: a pass then certifies nothing.
  bool valid = true;
  // Failures and advisories of one operator with the same cause are one finding.
  std::string cause;
  std::string message;
  // The rule that was broken, in a sentence.
  std::string rule;
  WorstError worst;
  // The end of what the port printed, for a failure.
  std::string printed;
};

// A failing case, shrunk.
struct Reproducer {
  // Relative to the output folder. Empty if there is none.
  std::string folder;
  std::string text;
  std::string message;
  std::string rule;
  // False if the case passed when it was run again, and so is saved as it was.
  bool recurred = true;
};

// One line of cases.jsonl.
struct CaseRecord {
  std::string id;
  std::string domain;
  std::string op;
  int64_t opset = 0;
  // With the domain and the operator, these name the cell. A stored case has none.
  int64_t version = 0;
  std::string type;
  Outcome outcome;
  // Of a valid case that failed or drew an advisory.
  std::map<std::string, std::string> attributes;
  std::optional<Reproducer> reproducer;
};

}  // namespace opcert
