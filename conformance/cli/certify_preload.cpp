#include "conformance/cli/certify_preload.h"

#include <algorithm>

#include "conformance/cli/preload.h"
#include "conformance/cli/session.h"
#include "conformance/report/identity.h"
#include "conformance/runner/reproducing.h"
#include "reference/values/files.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

CaseRecord run_entry_case(const EntryCaseId& id, PortClient& port, const Standard& standard) {
  CaseRecord record{.id = id.text(),
                    .domain = std::string(kEntryDomain),
                    .op = id.listed->entry.op,
                    .opset = 1,
                    .type = id.listed->type().name(),
                    .subject = id.listed->text()};
  try {
    const Case test = id.make_case(standard.profile);
    record.outcome = judge(test, port.execute(test), standard);
    if (record.outcome.verdict == Verdict::unsupported) {
      record.outcome.cause = "declines an entry of the preload file";
      record.outcome.rule = "A port runs every entry that its preload file lists.";
    }
    for (const Attribute& attribute : test.model.nodes[0].attributes) {
      if (!record.outcome.cause.empty()) record.attributes[attribute.name] = to_text(attribute.value);
    }
  } catch (const NoExpectation& error) {
    record.outcome = {.verdict = Verdict::inconclusive, .message = fmt::format("not run: {}", error.what())};
  }
  return record;
}

// The file and the options say all else about which cases there are.
std::string generators_outline(const EntryPlan& plan) {
  std::string text = std::to_string(plan.size());
  for (const Schema& schema : all_schemas()) {
    const Generator* generator = schema.domain == kEntryDomain ? find_generator(schema) : nullptr;
    if (generator != nullptr) text += fmt::format(" {}-g{}", schema.name, generator->version);
  }
  return text;
}

}  // namespace

PreloadClaim read_preload_claim(const std::filesystem::path& path) {
  const std::string text = read_file(path, npu::preload::kMaxFileBytes);
  npu::preload::Configuration configuration = npu::preload::read_configuration(text);
  if (const std::string cause = configuration.refusal(); !cause.empty()) {
    if (configuration.problems.size() > 1) print_problems(stdout, path.string(), configuration);
    raise<InputError>("{}: {}", path.string(), cause);
  }
  PreloadClaim claim{listed_entries(std::move(configuration.valid)), sha256_of_text(text)};
  for (const auto& [name, entries] : configuration.unknown)
    claim.not_run[name] =
        fmt::format("an unknown operator, with {} {}", entries, entries == 1 ? "entry" : "entries");
  for (const ListedEntry& listed : claim.entries) {
    if (!npu::preload::can_run(listed.entry.op))
      claim.not_run[listed.entry.op] = "its arithmetic is not established";
  }
  return claim;
}

int certify_preload(const Options& options) {
  const Shard shard(options.shard);
  const Selection selection = selection_of(options);
  const PreloadClaim claim = read_preload_claim(options.preload);
  const EntryPlan plan(claim.entries, selection, level_of(options), seed_of(options));
  if (plan.size() == 0) {
    raise<InputError>("nothing is selected: {} has no entry of a known operator that fits the selection",
                      options.preload.string());
  }
  const uint64_t count = shard.size_within(plan.size());
  if (count == 0)
    raise<InputError>("nothing is selected: shard {} of {} cases is empty", options.shard, plan.size());

  Session session(options, "certify", std::min<uint64_t>(options.jobs, count));
  RunHeader& header = session.header();
  header.level = options.level;
  header.seed = std::to_string(seed_of(options));
  header.preload = options.preload.string();
  header.preload_sha256 = claim.sha256;
  header.not_run = claim.not_run;
  const auto review = [&](CaseRecord& record, const Summary& before, size_t job) {
    if (options.no_shrink || !deserves_reproducer(record, before.finding_like(record))) return;
    Case test = plan[record.index].make_case(session.standard().profile);
    record.reproducer = Reproducing{session.port(job), session.standard(), options.out}.of_fixed_form(
        std::move(test), record);
  };
  return exit_status(session.run({
      .size = plan.size(),
      .produce =
          [&](uint64_t index, size_t job) {
            return run_entry_case(plan[index], session.port(job), session.standard());
          },
      .review = review,
      .outline = [&] { return generators_outline(plan); },
  }));
}

}  // namespace opcert
