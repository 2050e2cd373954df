#include "conformance/runner/generated.h"

#include <algorithm>
#include <cctype>

#include "conformance/shrink/shrink.h"
#include "conformance/stored/reproducer.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

constexpr size_t kReproducersPerFinding = 3;
constexpr int64_t kElementsShown = 24;
constexpr const char* kFailuresFolder = "failures";

// Each of the first costs a new worker, and each of the second the whole time limit.
constexpr int64_t kCostOfCrash = 20;
constexpr int64_t kCostOfHang = kShrinkBudget / 8;

// Omitted ones are listed too, so that a wrong default shows as something that the failures share.
std::map<std::string, std::string> attributes_of(const GraphNode& node, const Schema& schema) {
  std::map<std::string, std::string> attributes;
  for (const AttributeSchema& attribute : schema.attributes) {
    const AttributeValue* given = node.find(attribute.name);
    attributes[attribute.name] = given != nullptr ? to_text(*given) : "(omitted)";
  }
  return attributes;
}

// The numbers in an error change as its case shrinks. If its words do, it is another error.
bool same_symptom(const Outcome& a, const Outcome& b) {
  const auto words = [](const Outcome& outcome) {
    std::string text = outcome.cause == kErrorOnValidModel ? outcome.message : "";
    std::erase_if(text, [](unsigned char letter) { return std::isalpha(letter) == 0; });
    return text;
  };
  return a.cause == b.cause && a.verdict == b.verdict && words(a) == words(b);
}

}  // namespace

std::optional<CaseRecord> run_generated(const CaseId& id, PortClient& port, const Standard& standard,
                                        const Claim* claim) {
  const Case test = generate_case(id, standard.profile).test;
  if (claim != nullptr && !claim->covers(id, test)) return std::nullopt;
  CaseRecord record{.id = id.text(),
                    .domain = id.schema->domain,
                    .op = id.schema->name,
                    .opset = id.opset,
                    .version = id.schema->since_version,
                    .type = id.type.name(),
                    .outcome = judge(test, port.execute(test), standard)};
  if (claim != nullptr && record.outcome.verdict == Verdict::unsupported) {
    record.outcome.cause = "declines what it claims";
    record.outcome.rule = "A port runs every valid case within its claim.";
  }
  if (!record.outcome.cause.empty() && !test.defect)
    record.attributes = attributes_of(test.model.nodes[0], *id.schema);
  return record;
}

bool deserves_reproducer(const CaseRecord& record, const Finding* finding) {
  if (!is_failure(record.outcome.verdict)) return false;
  if (finding == nullptr) return true;
  if (record.outcome.verdict == Verdict::timeout || finding->shrunk.size() >= kReproducersPerFinding)
    return false;
  const auto floats = [](const CaseRecord& of) {
    return is_float(element_type_named(of.type).value_or(ElementType::undefined));
  };
  return std::ranges::none_of(finding->shrunk, [&](const CaseRecord& earlier) {
    return earlier.reproducer && earlier.reproducer->recurred &&
           same_symptom(earlier.outcome, record.outcome) && earlier.outcome.rule == record.outcome.rule &&
           earlier.outcome.valid == record.outcome.valid &&
           (!record.outcome.valid || floats(earlier) == floats(record));
  });
}

Reproducer make_reproducer(const CaseId& id, const Outcome& failure, PortClient& port,
                           const Standard& standard, const Claim* claim, const fs::path& out) {
  Outcome smallest = failure;
  const auto attempt = [&](const Case& candidate) {
    if (claim != nullptr && !claim->covers(id, candidate)) return Trial{};
    const Outcome outcome = judge(candidate, port.execute(candidate), standard);
    const bool same = same_symptom(outcome, failure);
    if (same) smallest = outcome;
    return Trial{same, outcome.verdict == Verdict::timeout ? kCostOfHang
                       : outcome.verdict == Verdict::crash ? kCostOfCrash
                                                           : 0};
  };
  GeneratedCase original = generate_case(id, standard.profile);
  const bool recurs = attempt(original.test).still_fails;
  const Case small =
      recurs ? shrink(id, std::move(original), standard.profile, attempt) : std::move(original.test);
  if (!recurs)
    smallest.message +=
        "; not shrunk, because it did not happen again: suspect a race, state left by an earlier case, or "
        "the link";
  Reproducer reproducer{.text = to_text(small.model, small.inputs, kElementsShown),
                        .message = smallest.message,
                        .rule = smallest.rule,
                        .recurred = recurs};
  if (out.empty()) return reproducer;
  reproducer.folder = fs::path(kFailuresFolder) / id.text();
  save_reproducer(out / reproducer.folder, small, id.text(),
                  fmt::format("{}: {}\nRule: {}", smallest.verdict, smallest.message, smallest.rule));
  return reproducer;
}

void remove_reproducers(const fs::path& out) {
  std::error_code absent_or_not_empty;
  for (const auto& entry : fs::directory_iterator(out / kFailuresFolder, absent_or_not_empty)) {
    if (entry.is_directory() && !entry.is_symlink()) remove_reproducer(entry.path());
  }
  if (fs::is_directory(fs::symlink_status(out / kFailuresFolder)))
    fs::remove(out / kFailuresFolder, absent_or_not_empty);
}

}  // namespace opcert
