#pragma once

#include <set>

#include "conformance/cases/case_id.h"

namespace opcert {

// The oldest ai.onnx opset that is certified.
inline constexpr int64_t kFirstOpset = 7;

// Which operators, opsets and types. An empty set means all. An opset is that of the operator's own domain.
struct Selection {
  std::set<std::string, std::less<>> ops;
  std::set<int64_t> opsets;
  std::set<ElementType> types;
  // Sequences and optionals, such as "seq_float".
  std::set<std::string, std::less<>> container_types;

  // Each takes a list as the command line has it, and throws InputError.
  void add_ops(std::string_view list);
  void add_opsets(std::string_view list);
  void add_types(std::string_view list);

  bool has_op(std::string_view domain, std::string_view name) const;
  bool has_opset(int64_t opset) const { return opsets.empty() || opsets.contains(opset); }
  bool has_all_types() const { return types.empty() && container_types.empty(); }
  // An element type stands for its tensor, or for its sequences and optionals where `schema` takes only
  // those.
  bool has_type(const Schema* schema, const CellType& type) const;
};

// One version of an operator, with the opsets and types of it that are selected.
struct SelectedSchema {
  const Schema* schema;
  std::vector<int64_t> opsets;
  std::vector<CellType> types;
};

std::vector<SelectedSchema> select_schemas(const Selection& selection);

// The first case of each series of chains: those that the selection names, or whose operators it all has, at
// up to four opsets from the oldest to the newest that suit. `is_wanted` can narrow that.
std::vector<CaseId> select_chains(const Selection& selection,
                                  const std::function<bool(const CaseId&)>& is_wanted = {});

}  // namespace opcert
