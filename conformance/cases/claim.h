#pragma once

#include "conformance/cases/case.h"
#include "conformance/cases/plan.h"

namespace opcert {

// What narrows a claim below whole cells. Limits on shapes hold for every input and output.
struct Restrictions {
  // The values allowed for each of these. An omitted attribute counts as its default.
  std::map<std::string, std::vector<AttributeValue>> attributes;
  // These go by the schema's names for the inputs.
  std::map<std::string, std::set<ElementType>> input_types;
  std::map<std::string, std::set<int64_t>> input_ranks;
  std::set<std::string> constant_inputs;
  std::set<std::string> absent_inputs;
  std::optional<int64_t> max_rank;
  std::optional<int64_t> max_dim;
  bool no_empty_tensors = false;

  bool allow(const Case& test, const Schema& schema) const;
};

// The operators, opsets and types that a vendor says the port supports.
class Claim {
 public:
  struct Entry {
    Selection cells;
    Restrictions restrictions;
    // For the report.
    std::string text;
  };

  explicit Claim(std::vector<Entry> entries);

  const std::vector<Entry>& entries() const { return entries_; }

  // The claimed part of a selection.
  std::vector<SelectedSchema> within(const std::vector<SelectedSchema>& selected) const;

  // Whether it has all of a chain's operators at that opset. Only a case can tell more.
  bool may_cover(const CaseId& chain) const;

  // Whether an entry has the case's cell and allows the case. No restriction excuses an invalid model. A
  // chain is covered if each of its nodes is.
  bool covers(const CaseId& id, const Case& test) const;

 private:
  bool covers_node(const Schema& schema, int64_t opset, const CellType& type, const Case& test) const;

  // Among the entries that name the schema's operator.
  bool any_entry(const Schema& schema, const std::function<bool(const Entry&)>& fits) const;

  std::vector<Entry> entries_;
  std::map<const Schema*, std::vector<size_t>> entries_by_schema_;
};

}  // namespace opcert
