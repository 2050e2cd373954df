#include <fmt/ranges.h>

#include <algorithm>

#include "conformance/cli/session.h"
#include "conformance/report/plain_text.h"

namespace opcert {

int list_command(const Options& options) {
  const Selection selection = selection_of(options);
  const auto schemas = select_schemas(selection);
  const std::vector<CaseId> chains = chains_of(options, selection);
  if (schemas.empty() && chains.empty())
    raise<InputError>("nothing is selected: no operator has such an opset and type");
  if (options.list_cases) {
    const Plan plan(schemas, level_of(options), seed_of(options), chains);
    if (plan.size() == 0) raise<InputError>("nothing is selected: there are no cases for these operators");
    for (uint64_t i = 0; i < plan.size(); ++i) fmt::print("{}\n", plan[i].text());
    return 0;
  }

  std::vector<std::vector<std::string>> rows{{"Operator", "Version", "Opsets", "Cases", "Types"}};
  uint64_t cases = 0;
  size_t covered_cells = 0;
  size_t untested_cells = 0;
  for (const SelectedSchema& entry : schemas) {
    const Schema& schema = *entry.schema;
    const uint64_t count = Plan({entry}, level_of(options), seed_of(options)).size();
    cases += count;
    if (!schema.deprecated) (count > 0 ? covered_cells : untested_cells) += entry.types.size();
    std::vector<std::string> types(entry.types.size());
    std::ranges::transform(entry.types, types.begin(), &CellType::name);
    rows.push_back({qualified_name(schema.domain, schema.name), std::to_string(schema.since_version),
                    ranges_text({entry.opsets.begin(), entry.opsets.end()}),
                    schema.deprecated ? "unreachable"
                    : count > 0       ? std::to_string(count)
                                      : "untested",
                    schema.deprecated ? "(deprecated, so no valid model has it)"
                                      : fmt::format("{}", fmt::join(types, ","))});
  }
  for (const Chain& chain : all_chains()) {
    std::vector<CaseId> own;
    std::set<int64_t> opsets;
    std::set<std::string> types;
    for (const CaseId& id : chains) {
      if (id.chain != &chain) continue;
      own.push_back(id);
      opsets.insert(id.opset);
      types.insert(id.type.name());
    }
    const uint64_t count = Plan({}, level_of(options), seed_of(options), own).size();
    cases += count;
    if (count > 0)
      rows.push_back({chain.name, "chain", ranges_text(opsets), std::to_string(count),
                      fmt::to_string(fmt::join(types, ","))});
  }
  fmt::print("{}\n{} cases at level {} in {} cells; {} cells have no cases\n", table_text(rows, {0, 2, 4}),
             cases, options.level, covered_cells, untested_cells);
  return 0;
}

}  // namespace opcert
