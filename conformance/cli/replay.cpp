#include <algorithm>

#include "conformance/cli/certify_model.h"
#include "conformance/cli/certify_preload.h"
#include "conformance/cli/session.h"
#include "conformance/cli/stored_standard.h"
#include "conformance/report/plain_text.h"
#include "conformance/report/terminal.h"
#include "conformance/runner/reproducing.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

constexpr int64_t kElementsShown = 48;

void print_section(std::string_view title, std::string_view text) {
  if (!text.empty()) fmt::print("{}\n{}\n", title, indented(text, "  "));
}

std::string values_text(const Model& model, const Values& values) {
  std::string text;
  for (size_t i = 0; i < std::min(values.size(), model.outputs.size()); ++i) {
    text += fmt::format("{} = {}\n", printable(model.outputs[i].name), to_text(values[i], kElementsShown));
  }
  return text;
}

void explain(const std::string& name, const Case& test, const Execution& execution, const Outcome& outcome) {
  print_section("Case " + printable(name), to_text(test.model, test.inputs, kElementsShown));
  if (test.defect)
    print_section(fmt::format("Invalid ({})", printable(test.defect->kind)), test.defect->detail);
  print_section("Lowered to", execution.lowering);
  print_section("Printed by the port", execution.printed);
  print_section("Expected", values_text(test.model, nominal_values(test.expected.outputs)));
  print_section("Got", values_text(test.model, execution.outputs));
  fmt::print("Verdict: {}\n{}", outcome.verdict, indented(outcome.message, "  "));
  if (!outcome.rule.empty()) fmt::print("  Rule: {}\n", printable(outcome.rule));
  if (outcome.worst.ulps > 0) {
    fmt::print("  Worst error: {:.3g} ULPs, {:.3g}% of its bound\n", outcome.worst.ulps,
               100 * outcome.worst.share_of_bound);
  }
  if (outcome.verdict == Verdict::pass && !outcome.valid)
    fmt::print("  A refusal certifies nothing, so the exit status is 1.\n");
}

// Runs the case that `make` gives for the port's profile. `reproduce` shrinks and saves it, if that can be
// done.
Tally replay_made(
    const Options& options, const std::string& name, const std::function<Case(const Profile&)>& make,
    const std::function<Reproducer(const Reproducing&, const Case&, const Outcome&)>& reproduce = {}) {
  if (options.rtol || options.atol)
    raise<InputError>("--rtol and --atol are for stored cases, not for an id");
  Session session(options, "replay", 1);
  const Case test = make(session.standard().profile);
  fmt::print("{}", header_text(session.header()));
  const Execution execution = session.port(0).execute(test, true);
  const Outcome outcome = judge(test, execution, session.standard());
  explain(name, test, execution, outcome);
  if (reproduce && !outcome.cause.empty() && !options.out.empty()) {
    const Reproducer small = reproduce({session.port(0), session.standard(), options.out}, test, outcome);
    print_section("\nShrunk, and saved in " + printable((options.out / small.folder).string()),
                  small.text + small.message);
  }
  Tally tally;
  tally.add(outcome);
  return tally;
}

Tally replay_folder(const Options& options) {
  Session session(options, "replay", 1);
  const StoredCase stored = load_stored_case(options.subject, session.standard().profile);
  if (options.accuracy != "cann" && !stored.is_reproducer) session.header().accuracy = "stored";
  fmt::print("{}", header_text(session.header()));
  Tally tally;
  for (const auto& [name, test] : stored.data_sets) {
    const Execution execution = session.port(0).execute(test, true);
    const Outcome outcome = judge_data_set(stored, test, execution, session.standard(), options);
    if (tally.total() > 0) fmt::print("\n");
    explain((std::filesystem::path(options.subject) / name).string(), test, execution, outcome);
    tally.add(outcome);
  }
  return tally;
}

Tally replay_id(const Options& options) {
  if (options.subject.find("-entry") != std::string::npos)
    raise<InputError>("'{}' is no folder; as the case of an entry, it needs --preload FILE", options.subject);
  const CaseId id = CaseId::parse(options.subject);
  return replay_made(
      options, id.text(), [&](const Profile& profile) { return generate_case(id, profile).test; },
      [&](const Reproducing& with, const Case&, const Outcome& failure) {
        return with.generated(id, failure, nullptr);
      });
}

Tally replay_entry(const Options& options) {
  const PreloadClaim claim = read_preload_claim(options.preload);
  const EntryCaseId id = EntryCaseId::parse(options.subject, claim.entries);
  return replay_made(
      options, id.text(), [&](const Profile& profile) { return id.make_case(profile); },
      [&](const Reproducing& with, const Case& test, const Outcome& failure) {
        return with.of_fixed_form(test, {.id = id.text(), .outcome = failure});
      });
}

// Nothing if it names a folder and no node.
std::optional<Tally> replay_node(const Options& options, bool is_folder) {
  const ModelNodes nodes(options.model, dims_of(options), seed_of(options));
  const auto found = std::ranges::find_if(nodes.distinct(), [&](const ModelNodes::Distinct& distinct) {
    return distinct.name == options.subject || std::ranges::count(distinct.same_nodes, options.subject) > 0;
  });
  if (found == nodes.distinct().end()) {
    if (is_folder) return std::nullopt;
    std::vector<std::string> names(nodes.distinct().size());
    std::ranges::transform(nodes.distinct(), names.begin(), &ModelNodes::Distinct::name);
    raise<InputError>("{} has no node '{}'{}", options.model.string(), options.subject,
                      suggestion(options.subject, names));
  }
  return replay_made(options, found->name,
                     [&](const Profile& profile) { return nodes.make_case(*found, profile); });
}

}  // namespace

int replay_command(const Options& options) {
  std::error_code no_such_path;
  const bool is_folder = std::filesystem::is_directory(options.subject, no_such_path);
  const auto of_node = options.model.empty() ? std::nullopt : replay_node(options, is_folder);
  const auto replay_case = options.preload.empty() ? replay_id : replay_entry;
  const Tally tally = of_node ? *of_node : is_folder ? replay_folder(options) : replay_case(options);
  return tally.valid_passed > 0 && tally.failed() == 0 ? 0 : 1;
}

}  // namespace opcert
