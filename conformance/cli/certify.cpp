#include <algorithm>
#include <chrono>
#include <mutex>
#include <random>
#include <utility>

#include "conformance/cli/certify_model.h"
#include "conformance/cli/certify_preload.h"
#include "conformance/cli/session.h"
#include "conformance/runner/generated.h"
#include "conformance/runner/reproducing.h"
#include "conformance/settings/claim_file.h"
#include "reference/values/files.h"

// certify and fuzz: the same generated cases, planned or drawn at random.
namespace opcert {
namespace {

using Clock = std::chrono::steady_clock;

// A planned case that a claim's restrictions exclude gives its place to a later one of its series, so that a
// narrow claim is tested as deeply as a wide one.
constexpr int kTriesWithinClaim = 40;
constexpr uint64_t kOrdinalsBetweenTries = 100'000;

// The cells of a run.
struct Scope {
  std::vector<SelectedSchema> schemas;
  std::optional<Claim> claim;
  Plan plan;
};

Scope scope_of(const Options& options, Level level, uint64_t seed) {
  const Selection selection = selection_of(options);
  std::vector<SelectedSchema> schemas = select_schemas(selection);
  std::vector<CaseId> chains = chains_of(options, selection);
  if (schemas.empty() && chains.empty())
    raise<InputError>("nothing is selected: no operator has such an opset and type (see opcert list)");
  std::optional<Claim> claim;
  if (!options.claim.empty()) {
    schemas = claim.emplace(read_claim(options.claim)).within(schemas);
    if (!chains.empty())
      chains = select_chains(selection, [&](const CaseId& id) { return claim->may_cover(id); });
    if (schemas.empty() && chains.empty())
      raise<InputError>("nothing is selected: {} claims nothing in the selection", options.claim.string());
  }
  Plan plan(schemas, level, seed, chains);
  if (plan.size() == 0)
    raise<InputError>("nothing is selected: there are no cases for these operators (see opcert list)");
  return {std::move(schemas), std::move(claim), std::move(plan)};
}

std::map<std::string, int64_t> cells_left_out(const std::vector<CellKey>& selected) {
  std::map<std::string, int64_t> counts;
  for (const auto& [schema, opsets, types] : select_schemas({})) {
    if (!schema->deprecated) counts[qualified_name(schema->domain, schema->name)] += std::ssize(types);
  }
  for (const CellKey& cell : selected) --counts[qualified_name(cell.domain, cell.op)];
  std::erase_if(counts, [](const auto& entry) { return entry.second == 0; });
  return counts;
}

void describe_scope(const Scope& scope, RunHeader& header) {
  for (const auto& [schema, opsets, types] : scope.schemas) {
    if (schema->deprecated) continue;
    for (const CellType& type : types)
      header.cells.push_back({schema->domain, schema->name, schema->since_version, type.name()});
  }
  header.left_out = cells_left_out(header.cells);
  if (!scope.claim) return;
  for (const Claim::Entry& entry : scope.claim->entries()) {
    const auto names_it = [&](const SelectedSchema& s) {
      return entry.cells.has_op(s.schema->domain, s.schema->name);
    };
    if (std::ranges::any_of(scope.schemas, names_it)) header.claims.push_back(entry.text);
  }
}

struct Draws {
  std::function<std::optional<CaseId>(uint64_t index)> id_at;
  uint64_t count;
  int tries_within_claim;
  std::function<double()> fraction_done;
};

// The cells, and the chains on a type, whose remaining cases the jobs need not run. Only the summary decides
// what is left out, so that the report does not depend on how far a job was ahead.
class GivenUp {
 public:
  bool has(const CaseId& id) const {
    const std::scoped_lock lock(mutex_);
    return keys_.contains(key_of(id));
  }
  void add(const CaseId& id) {
    const std::scoped_lock lock(mutex_);
    keys_.insert(key_of(id));
  }

 private:
  using Key = std::tuple<const Chain*, const Schema*, std::string>;
  static Key key_of(const CaseId& id) {
    return {id.chain, id.chain != nullptr ? nullptr : id.schema, id.type.name()};
  }

  mutable std::mutex mutex_;
  std::set<Key> keys_;
};

Summary run_draws(Session& session, const Options& options, const Scope& scope, const Draws& draws) {
  describe_scope(scope, session.header());
  const Claim* claim = scope.claim ? &*scope.claim : nullptr;
  GivenUp given_up;
  const auto produce = [&](uint64_t index, size_t job) -> std::optional<CaseRecord> {
    auto id = draws.id_at(index);
    if (!id) return std::nullopt;
    if (given_up.has(*id)) return CaseRecord{};
    for (int tries = 0; tries < draws.tries_within_claim; ++tries, id->ordinal += kOrdinalsBetweenTries) {
      // After one exclusion more are likely, and most show without the reference.
      if (tries > 0 && claim != nullptr && id->chain == nullptr && !claim->covers(*id, first_draw(*id)))
        continue;
      if (auto record = run_generated(*id, session.port(job), session.standard(), claim)) return record;
    }
    return CaseRecord{};
  };
  const auto review = [&](CaseRecord& record, const Summary& before, size_t job) {
    if (const Tally* tally = before.tally_like(record); tally != nullptr && tally->is_given_up()) {
      given_up.add(CaseId::parse(std::exchange(record.id, "")));
      return;
    }
    if (options.no_shrink || !deserves_reproducer(record, before.finding_like(record))) return;
    record.reproducer = Reproducing{session.port(job), session.standard(), options.out}.generated(
        CaseId::parse(record.id), record.outcome, claim);
  };
  return session.run({.size = draws.count,
                      .produce = produce,
                      .review = review,
                      .fraction_done = draws.fraction_done,
                      .outline = [&] { return scope.plan.outline(); },
                      .is_sampled_first = !draws.fraction_done});
}

void check_claim_can_be_written(const Options& options) {
  const std::filesystem::path& path = options.claim_to_write;
  if (std::filesystem::exists(path))
    raise<InputError>("{}: it exists already, and a claim is never overwritten", path.string());
  if (!std::filesystem::is_directory(std::filesystem::absolute(path).parent_path()))
    raise<InputError>("{}: its folder does not exist", path.string());
  if (!options.claim.empty() || !options.shard.empty())
    raise<InputError>("--write-claim needs a whole run, without --claim or --shard");
}

}  // namespace

int certify_command(const Options& options) {
  if (!options.model.empty()) return certify_model(options);
  if (!options.preload.empty()) return certify_preload(options);
  if (!options.claim_to_write.empty()) check_claim_can_be_written(options);
  const Scope scope = scope_of(options, level_of(options), seed_of(options));
  const Shard shard(options.shard);
  const uint64_t count = shard.size_within(scope.plan.size());
  if (count == 0)
    raise<InputError>("nothing is selected: shard {} of {} cases is empty", options.shard, scope.plan.size());

  Session session(options, "certify", std::min<uint64_t>(options.jobs, count));
  session.header().level = options.level;
  session.header().seed = std::to_string(seed_of(options));
  const auto id_at = [&](uint64_t index) { return scope.plan[index]; };
  const Summary summary = run_draws(session, options, scope, {id_at, scope.plan.size(), kTriesWithinClaim});
  if (!options.claim_to_write.empty()) write_file(options.claim_to_write, first_claim(summary));
  return exit_status(summary);
}

int fuzz_command(const Options& options) {
  const uint64_t seed = options.seed ? *options.seed : std::random_device()();
  // The plan gives each cell and theme its share of the draws.
  const Scope scope = scope_of(options, Level::thorough, seed);

  Session session(options, "fuzz", options.jobs);
  session.header().seed = std::to_string(seed);
  const auto start = Clock::now();
  const auto fraction_done = [&] {
    return std::chrono::duration<double>(Clock::now() - start).count() / options.seconds;
  };
  const auto id_at = [&](uint64_t index) -> std::optional<CaseId> {
    if (index > 0 && fraction_done() >= 1) return std::nullopt;
    CaseId id = scope.plan[mix(seed, index) % scope.plan.size()];
    id.ordinal = index;
    return id;
  };
  return exit_status(run_draws(session, options, scope, {id_at, INT64_MAX, 1, fraction_done}));
}

}  // namespace opcert
