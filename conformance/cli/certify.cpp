#include <chrono>
#include <random>

#include "conformance/cli/session.h"
#include "conformance/runner/generated.h"

// certify and fuzz: the same generated cases, planned or drawn at random.
namespace opcert {
namespace {

using Clock = std::chrono::steady_clock;

Plan plan_for(const std::vector<SelectedSchema>& schemas, Level level, uint64_t seed) {
  Plan plan(schemas, level, seed);
  if (schemas.empty())
    raise<InputError>("nothing is selected: no operator has such an opset and type (see opcert list)");
  if (plan.size() == 0)
    raise<InputError>("nothing is selected: there are no cases for these operators (see opcert list)");
  return plan;
}

int run_generated_cases(Session& session, const Options& options, const std::vector<SelectedSchema>& schemas,
                        const std::function<std::optional<CaseId>(uint64_t)>& id_at,
                        const std::function<double(uint64_t)>& fraction_done) {
  for (const auto& [schema, opsets, types] : schemas) {
    if (schema->deprecated) continue;
    for (const CellType& type : types) {
      session.header().cells.push_back({schema->domain, schema->name, schema->since_version, type.name()});
    }
  }
  if (!options.out.empty()) remove_reproducers(options.out);
  return session.run({
      .produce = [&](uint64_t index, size_t job) -> std::optional<CaseRecord> {
        const auto id = id_at(index);
        if (!id) return std::nullopt;
        return run_generated(*id, session.port(job), session.standard());
      },
      .fraction_done = fraction_done,
      .review =
          [&](CaseRecord& record, const Summary& before, size_t job) {
            if (!deserves_reproducer(record, before.finding_like(record))) return;
            record.reproducer = make_reproducer(CaseId::parse(record.id), record.outcome, session.port(job),
                                                session.standard(), options.out);
          },
  });
}

}  // namespace

int certify_command(const Options& options) {
  const auto schemas = select_schemas(selection_of(options));
  const Plan plan = plan_for(schemas, level_of(options), seed_of(options));
  const Shard shard(options.shard);
  const uint64_t count = shard.size_within(plan.size());
  if (count == 0)
    raise<InputError>("nothing is selected: shard {} of {} cases is empty", options.shard, plan.size());

  Session session(options, "certify", std::min<uint64_t>(options.jobs, count));
  session.header().level = options.level;
  session.header().seed = std::to_string(seed_of(options));
  return run_generated_cases(
      session, options, schemas,
      [&](uint64_t index) { return index < count ? std::optional(plan[shard[index]]) : std::nullopt; },
      [&](uint64_t done) { return static_cast<double>(done) / static_cast<double>(count); });
}

int fuzz_command(const Options& options) {
  const uint64_t seed = options.seed ? *options.seed : std::random_device()();
  const auto schemas = select_schemas(selection_of(options));
  // The plan gives each cell and theme its share of the draws.
  const Plan plan = plan_for(schemas, Level::thorough, seed);

  Session session(options, "fuzz", options.jobs);
  session.header().seed = std::to_string(seed);
  const auto start = Clock::now();
  const auto fraction_done = [&](uint64_t) {
    return std::chrono::duration<double>(Clock::now() - start).count() / options.seconds;
  };
  const auto draw = [&](uint64_t index) -> std::optional<CaseId> {
    if (index > 0 && fraction_done(index) >= 1) return std::nullopt;
    CaseId id = plan[mix(seed, index) % plan.size()];
    id.ordinal = index;
    return id;
  };
  return run_generated_cases(session, options, schemas, draw, fraction_done);
}

}  // namespace opcert
