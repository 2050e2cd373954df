#include "conformance/runner/reproducing.h"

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

// The numbers in an error change as its case shrinks. If its words do, it is another error.
bool same_symptom(const Outcome& a, const Outcome& b) {
  const auto words = [](const Outcome& outcome) {
    std::string text = outcome.cause == kErrorOnValidModel ? outcome.message : "";
    std::erase_if(text, [](unsigned char letter) { return std::isalpha(letter) == 0; });
    return text;
  };
  return a.cause == b.cause && a.verdict == b.verdict && words(a) == words(b);
}

using Attempt = std::function<Trial(const Case&)>;

struct Failure {
  Case test;
  Outcome outcome;
  std::string id;
  std::string folder_name;
  std::function<bool(const Case&)> is_allowed;
  std::function<Case(Case, const Attempt&)> shrink;
};

Reproducer reproduce(const Reproducing& with, Failure failure) {
  Outcome smallest = failure.outcome;
  const auto attempt = [&](const Case& candidate) {
    if (!failure.is_allowed(candidate)) return Trial{};
    const Outcome outcome = judge(candidate, with.port.execute(candidate), with.standard);
    const bool same = same_symptom(outcome, failure.outcome);
    if (same) smallest = outcome;
    return Trial{same, outcome.verdict == Verdict::timeout ? kCostOfHang
                       : outcome.verdict == Verdict::crash ? kCostOfCrash
                                                           : 0};
  };
  const bool recurs = attempt(failure.test).still_fails;
  const Case small = recurs ? failure.shrink(std::move(failure.test), attempt) : std::move(failure.test);
  if (!recurs)
    smallest.message +=
        "; not shrunk, because it did not happen again: suspect a race, state left by an earlier case, or "
        "the link";
  Reproducer reproducer{.text = to_text(small.model, small.inputs, kElementsShown),
                        .message = smallest.message,
                        .rule = smallest.rule,
                        .recurred = recurs,
                        .error_map = smallest.error_map};
  if (with.out.empty()) return reproducer;
  reproducer.folder = fs::path(kFailuresFolder) / failure.folder_name;
  save_reproducer(with.out / reproducer.folder, small, failure.id,
                  fmt::format("{}: {}\nRule: {}", smallest.verdict, smallest.message, smallest.rule));
  return reproducer;
}

}  // namespace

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

Reproducer Reproducing::generated(const CaseId& id, const Outcome& failure, const Claim* claim) const {
  GeneratedCase original = generate_case(id, standard.profile);
  const auto is_allowed = [&](const Case& candidate) {
    return claim == nullptr || claim->covers(id, candidate);
  };
  const auto shrink_it = [&](Case test, const Attempt& attempt) {
    return shrink(id, {std::move(test), original.tape}, standard.profile, attempt);
  };
  return reproduce(*this, {std::move(original.test), failure, id.text(), id.text(), is_allowed, shrink_it});
}

Reproducer Reproducing::given(Case test, const CaseRecord& record) const {
  std::string folder = fmt::format("{}-{}", record.index, record.id.substr(0, 100));
  std::ranges::replace_if(
      folder, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  const auto shrink_it = [&](Case whole, const Attempt& attempt) {
    return shrink(std::move(whole), standard.profile, attempt);
  };
  return reproduce(*this, {std::move(test), record.outcome, record.id, folder,
                           [](const Case&) { return true; }, shrink_it});
}

Reproducer Reproducing::of_fixed_form(Case test, const CaseRecord& record) const {
  const auto shrink_it = [&](Case whole, const Attempt& attempt) {
    return shrink_values(std::move(whole), standard.profile, attempt);
  };
  return reproduce(*this, {std::move(test), record.outcome, record.id, record.id,
                           [](const Case&) { return true; }, shrink_it});
}

bool is_reproducer_folder(const fs::path& relative) {
  return relative.parent_path() == kFailuresFolder && relative.has_filename() &&
         !relative.filename().string().starts_with('.');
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
