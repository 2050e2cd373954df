#include "reference/engine/operator.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace opcert {
namespace {

auto& operators() {
  static std::multimap<std::string_view, Operator> by_name;
  return by_name;
}

}  // namespace

const AttributeValue& Node::value_of(std::string_view name) const {
  if (const AttributeValue* given = node_.find(name)) return *given;
  const AttributeSchema* attribute = schema_.attribute(name);
  if (attribute == nullptr || !attribute->default_value) {
    raise<std::logic_error>("{}-{} has no default for '{}'", schema_.name, version(), name);
  }
  return *attribute->default_value;
}

bool Node::has_default(std::string_view name) const {
  return knows(name) && schema_.attribute(name)->default_value;
}

ElementType Node::type_attr(std::string_view name) const {
  const auto type = element_type_numbered(attr<int64_t>(name));
  require(type.has_value(), "attribute '{}' must name an element type, but is {}", name, attr<int64_t>(name));
  return *type;
}

bool Node::flag(std::string_view name) const {
  const int64_t value = attr_or<int64_t>(name, 0);
  require(value == 0 || value == 1, "attribute '{}' must be 0 or 1, not {}", name, value);
  return value == 1;
}

int64_t Node::at_least(std::string_view name, int64_t lowest) const {
  const int64_t value = attr<int64_t>(name);
  require(value >= lowest, "attribute '{}' must be at least {}, not {}", name, lowest, value);
  return value;
}

const std::string& Node::one_of(std::string_view name, const std::vector<std::string_view>& allowed) const {
  const auto& value = attr<std::string>(name);
  require(std::ranges::find(allowed, value) != allowed.end(), "attribute '{}' must be one of {}, not '{}'",
          name, fmt::join(allowed, ", "), value);
  return value;
}

bool Node::takes(const Dispute& dispute) const {
  evaluation_.met.insert(dispute.other_reading);
  return evaluation_.taken.contains(dispute.other_reading);
}

std::vector<const Expected*> Inputs::tensors() const {
  std::vector<const Expected*> all(size());
  for (size_t i = 0; i < size(); ++i) all[i] = &tensor(i);
  return all;
}

const Tensor& Inputs::exact(size_t i) const {
  if (!tensor(i).is_exact()) raise<NoExpectation>("input {} is not known exactly", i);
  return tensor(i).nominal();
}

const Operator* find_operator(const Schema& schema) {
  for (auto [entry, end] = operators().equal_range(schema.name); entry != end; ++entry) {
    const Operator& candidate = entry->second;
    if (candidate.domain == schema.domain &&
        std::ranges::count(candidate.versions, schema.since_version) > 0) {
      return &candidate;
    }
  }
  return nullptr;
}

DefineOperators::DefineOperators(const std::vector<Operator>& definitions) {
  for (const Operator& definition : definitions) operators().emplace(definition.name, definition);
}

DefineOperator::DefineOperator(Operator definition) {
  const std::string_view name = definition.name;
  operators().emplace(name, std::move(definition));
}

}  // namespace opcert
