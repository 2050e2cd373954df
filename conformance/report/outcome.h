#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>

#include "reference/accuracy/compare.h"

namespace opcert {

enum class Verdict { pass, fail, crash, timeout, error, advisory, unsupported, inconclusive, waived };
inline constexpr size_t kVerdictCount = 9;

std::string_view format_as(Verdict verdict);
inline bool is_failure(Verdict verdict) { return verdict >= Verdict::fail && verdict <= Verdict::error; }

// "failure", "advisory", "waived" or "declined".
inline std::string_view severity_of_finding(Verdict verdict) {
  return is_failure(verdict) ? "failure" : verdict == Verdict::unsupported ? "declined" : format_as(verdict);
}

inline constexpr const char* kWrongOutput = "wrong output";
inline constexpr const char* kErrorOnValidModel = "error on a valid model";
inline constexpr const char* kDeparture = "departs from convention";
inline constexpr const char* kAcceptsInvalid = "accepts invalid models";
inline constexpr const char* kCrash = "crash";
inline constexpr const char* kHang = "hang";
inline constexpr const char* kUnwrittenOutput = "unwritten output";
inline constexpr const char* kStrayWrite = "write outside a buffer";
inline constexpr const char* kModifiedInput = "modified input";
inline constexpr std::array kCausesOfFailure{
    kWrongOutput, kErrorOnValidModel, kDeparture,  kAcceptsInvalid, kCrash,
    kHang,        kUnwrittenOutput,   kStrayWrite, kModifiedInput};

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
  std::optional<ErrorMap> error_map;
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
  std::optional<ErrorMap> error_map;
};

// One line of cases.jsonl.
struct CaseRecord {
  std::string id;
  // Its place in the whole run, whatever the shard.
  uint64_t index = 0;
  std::string domain;
  std::string op;
  int64_t opset = 0;
  // With the domain and the operator, these name the cell. A stored case, a chain and a node of a model have
  // none.
  int64_t version = 0;
  std::string type;
  // What it counts towards in place of a cell: a chain on one type, or a node. A stored case is its own
  // subject.
  std::string subject;
  // The other nodes of the model that this one stands for.
  std::vector<std::string> same_nodes;
  Outcome outcome;
  // The waiver's reason.
  std::string waived_for;
  // Of a valid case that failed or drew an advisory.
  std::map<std::string, std::string> attributes;
  std::optional<Reproducer> reproducer;
};

}  // namespace opcert
