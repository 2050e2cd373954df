#include <fmt/ranges.h>

#include <algorithm>

#include "conformance/cli/session.h"
#include "conformance/report/terminal.h"

namespace opcert {

int list_command(const Options& options) {
  const auto schemas = select_schemas(selection_of(options));
  if (schemas.empty()) raise<InputError>("nothing is selected: no operator has such an opset and type");
  if (options.list_cases) {
    const Plan plan(schemas, level_of(options), seed_of(options));
    if (plan.size() == 0) raise<InputError>("nothing is selected: there are no cases for these operators");
    for (uint64_t i = 0; i < plan.size(); ++i) fmt::print("{}\n", plan[i].text());
    return 0;
  }

  std::vector<std::vector<std::string>> rows{{"Operator", "Version", "Opsets", "Cases", "Types"}};
  uint64_t cases = 0;
  std::map<std::string_view, size_t> cells;
  for (const SelectedSchema& entry : schemas) {
    const Schema& schema = *entry.schema;
    std::map<std::string_view, std::vector<std::string>> types_by_reason;
    for (const CellType& type : entry.types)
      types_by_reason[why_unreachable(schema, type)].push_back(type.name());
    for (const auto& [reason, types] : types_by_reason) {
      const uint64_t count = reason.empty() ? Plan({entry}, level_of(options), seed_of(options)).size() : 0;
      const std::string_view state = count > 0 ? "covered" : reason.empty() ? "untested" : "unreachable";
      cases += count;
      if (!schema.deprecated) cells[state] += types.size();
      std::string types_text = fmt::format("{}", fmt::join(types, ","));
      if (!reason.empty()) types_text += fmt::format(" ({})", reason);
      rows.push_back({qualified_name(schema.domain, schema.name), std::to_string(schema.since_version),
                      ranges_text({entry.opsets.begin(), entry.opsets.end()}),
                      count > 0 ? std::to_string(count) : std::string(state), types_text});
    }
  }
  fmt::print("{}\n{} cases at level {} in {} cells; {} cells are unreachable, and {} untested\n",
             table_text(rows, {0, 2, 4}), cases, options.level, cells["covered"], cells["unreachable"],
             cells["untested"]);
  return 0;
}

}  // namespace opcert
