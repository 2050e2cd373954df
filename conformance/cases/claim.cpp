#include "conformance/cases/claim.h"

#include <algorithm>

#include "conformance/cases/single_node.h"

namespace opcert {
namespace {

bool has_cell(const Claim::Entry& entry, const Schema& schema, int64_t opset, const CellType& type) {
  return entry.cells.has_opset(opset) && entry.cells.has_type(&schema, type);
}

bool allows_shape(const Restrictions& limits, const Shape& shape) {
  const auto fits = [&](int64_t dim) {
    return dim <= limits.max_dim.value_or(dim) && !(limits.no_empty_tensors && dim == 0);
  };
  return std::ssize(shape) <= limits.max_rank.value_or(kMaxRank) && std::ranges::all_of(shape, fits);
}

bool allows_input(const Restrictions& limits, const Parameter& parameter, const Model& model,
                  const std::string& name) {
  const auto constant = model.initializers.find(name);
  const bool is_constant = constant != model.initializers.end();
  const ValueType type =
      is_constant ? ValueType{.element = constant->second.type(), .shape = constant->second.shape()}
                  : std::ranges::find(model.inputs, name, &NamedType::name)->type;
  const Shape shape = type.shape.value_or(Shape{});
  // Before opset 13, an empty list is the only way to leave out some of Resize's inputs.
  if (shape == Shape{0} && limits.absent_inputs.contains(parameter.name)) return true;
  const auto among = [&](const auto& allowed, const auto& value) {
    const auto found = allowed.find(parameter.name);
    return found == allowed.end() || found->second.contains(value);
  };
  return !limits.absent_inputs.contains(parameter.name) &&
         (is_constant || !limits.constant_inputs.contains(parameter.name)) &&
         among(limits.input_types, type.element) && among(limits.input_ranks, std::ssize(shape)) &&
         allows_shape(limits, shape);
}

}  // namespace

bool Restrictions::allow(const Case& test, const Schema& schema) const {
  const GraphNode& node = test.model.nodes.at(0);
  for (const auto& [name, values] : attributes) {
    const AttributeSchema* known = schema.attribute(name);
    if (known == nullptr) continue;
    const auto value = node.find(name) != nullptr ? std::optional(*node.find(name)) : known->default_value;
    if (value && std::ranges::count(values, *value) == 0) return false;
  }
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Parameter& parameter = schema.inputs[std::min(i, schema.inputs.size() - 1)];
    if (!node.inputs[i].empty() && !allows_input(*this, parameter, test.model, node.inputs[i])) return false;
  }
  bool outputs_fit = true;
  for (const ExpectedValue& output : test.expected.outputs) {
    for_each_tensor(output,
                    [&](const Expected& tensor) { outputs_fit &= allows_shape(*this, tensor.shape()); });
  }
  return outputs_fit;
}

Claim::Claim(std::vector<Entry> entries) : entries_(std::move(entries)) {
  for (const Schema& schema : all_schemas()) {
    std::vector<size_t>& own = entries_by_schema_[&schema];
    for (size_t i = 0; i < entries_.size(); ++i) {
      if (entries_[i].cells.has_op(schema.domain, schema.name)) own.push_back(i);
    }
  }
}

bool Claim::any_entry(const Schema& schema, const std::function<bool(const Entry&)>& fits) const {
  return std::ranges::any_of(entries_by_schema_.at(&schema), [&](size_t i) { return fits(entries_[i]); });
}

std::vector<SelectedSchema> Claim::within(const std::vector<SelectedSchema>& selected) const {
  std::vector<SelectedSchema> claimed;
  for (const SelectedSchema& entry : selected) {
    if (entry.schema->deprecated) continue;
    for (const CellType& type : entry.types) {
      SelectedSchema cell{entry.schema, entry.opsets, {type}};
      std::erase_if(cell.opsets, [&](int64_t opset) {
        return !any_entry(*entry.schema,
                          [&](const Entry& claim) { return has_cell(claim, *entry.schema, opset, type); });
      });
      if (!cell.opsets.empty()) claimed.push_back(std::move(cell));
    }
  }
  return claimed;
}

bool Claim::may_cover(const CaseId& chain) const {
  return std::ranges::all_of(chain.chain->operators(), [&](const std::string& op) {
    const Schema& schema = *schema_in_force(kOnnxDomain, op, chain.opset);
    const bool takes_the_type = std::ranges::count(schema.cell_types(), chain.type) > 0;
    return any_entry(schema, [&](const Entry& entry) {
      return entry.cells.has_opset(chain.opset) &&
             (!takes_the_type || entry.cells.has_type(&schema, chain.type));
    });
  });
}

bool Claim::covers_node(const Schema& schema, int64_t opset, const CellType& type, const Case& test) const {
  return any_entry(schema, [&](const Entry& entry) {
    return has_cell(entry, schema, opset, type) && (test.defect || entry.restrictions.allow(test, schema));
  });
}

bool Claim::covers(const CaseId& id, const Case& test) const {
  if (id.chain == nullptr) return covers_node(*id.schema, id.opset, id.type, test);
  std::map<std::string, Value> values;
  for (size_t i = 0; i < test.inputs.size(); ++i) values[test.model.inputs[i].name] = test.inputs[i];
  return std::ranges::all_of(test.model.nodes, [&](const GraphNode& node) {
    Model model = model_of_node(test.model, node);
    Values inputs;
    for (const std::string& name : names_read_by(node)) {
      if (test.model.initializers.contains(name)) {
        model.initializers[name] = test.model.initializers.at(name);
      } else {
        model.inputs.push_back({.name = name});
        inputs.push_back(values.at(name));
      }
    }
    const auto alone = make_valid_case(std::move(model), std::move(inputs), {});
    if (!alone) return false;
    values[node.outputs[0]] = nominal_values(alone->expected.outputs)[0];
    const Schema& schema = *schema_in_force(node.domain, node.op_type, id.opset);
    return covers_node(schema, id.opset, cell_type_of(node, alone->model).value_or(schema.cell_types().at(0)),
                       *alone);
  });
}

}  // namespace opcert
