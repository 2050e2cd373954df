#include "conformance/cases/selection.h"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "reference/engine/bare_names.h"
#include "reference/engine/onnx_library.h"
#include "reference/values/errors.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

std::vector<std::string_view> list_items(std::string_view list) {
  std::vector<std::string_view> items;
  for (const auto item : std::views::split(list, ',')) items.push_back(trimmed({item.begin(), item.end()}));
  if (items.empty()) items.emplace_back();
  return items;
}

int64_t opset_number(std::string_view text, std::string_view item) {
  text = trimmed(text);
  int64_t opset = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), opset);
  if (error != std::errc() || end != text.data() + text.size() || opset < 1 || opset > newest_onnx_opset()) {
    raise<InputError>("'{}' is not an opset from 1 to {}, or a range of them such as 11-18", item,
                      newest_onnx_opset());
  }
  return opset;
}

bool is_container_name(std::string_view name) {
  for (const std::string_view prefix : {"optional_", "seq_"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return element_type_named(name).has_value();
}

}  // namespace

void Selection::add_ops(std::string_view list) {
  std::set<std::string> names;
  for (const Schema& schema : all_schemas()) {
    names.insert(
        {schema.name, qualified_name(schema.domain, schema.name), schema.domain + "." + schema.name});
  }
  for (const Chain& chain : all_chains()) names.insert(chain.name);
  for (const std::string_view name : list_items(list)) {
    if (!names.contains(std::string(name))) {
      raise<InputError>("there is no operator '{}'{}", name, suggestion(name, {names.begin(), names.end()}));
    }
    ops.emplace(name);
  }
}

void Selection::add_opsets(std::string_view list) {
  for (const std::string_view item : list_items(list)) {
    const size_t dash = item.find('-');
    const int64_t first = opset_number(item.substr(0, dash), item);
    const int64_t last = dash == std::string_view::npos ? first : opset_number(item.substr(dash + 1), item);
    if (last < first) raise<InputError>("the opset range '{}' runs backwards", item);
    for (int64_t opset = first; opset <= last; ++opset) opsets.insert(opset);
  }
}

void Selection::add_types(std::string_view list) {
  for (const std::string_view name : list_items(list)) {
    if (const auto type = element_type_named(name)) {
      types.insert(*type);
      continue;
    }
    if (is_container_name(name)) {
      container_types.emplace(name);
      continue;
    }
    std::vector<std::string> names;
    for (const ElementType type : all_element_types()) names.emplace_back(name_of(type));
    const std::string_view meant = name == "float32" ? "float" : name == "float64" ? "double" : name;
    raise<InputError>("there is no type '{}'{}", name, suggestion(meant, names));
  }
}

bool Selection::has_op(std::string_view domain, std::string_view name) const {
  return ops.empty() || (ops.contains(name) && goes_by_bare_name(domain, name)) ||
         ops.contains(fmt::format("{}.{}", domain, name));
}

bool Selection::has_type(const Schema* schema, const CellType& type) const {
  if (has_all_types()) return true;
  if (!type.sequence && !type.optional) return types.contains(type.element);
  if (container_types.contains(type.name())) return true;
  const TypeConstraint* constraint = schema != nullptr ? schema->cell_constraint() : nullptr;
  return types.contains(type.element) &&
         (constraint == nullptr ||
          std::ranges::count(constraint->allowed, to_text(ValueType{.element = type.element})) == 0);
}

std::vector<SelectedSchema> select_schemas(const Selection& selection) {
  std::vector<SelectedSchema> selected;
  for (const Schema& schema : all_schemas()) {
    if (!selection.has_op(schema.domain, schema.name)) continue;
    SelectedSchema entry{&schema, {}, schema.cell_types()};
    const int64_t first = std::max(schema.since_version, schema.domain == kOnnxDomain ? kFirstOpset : 1);
    for (int64_t opset = first; opset <= schema.last_opset; ++opset) {
      if (selection.has_opset(opset)) entry.opsets.push_back(opset);
    }
    std::erase_if(entry.types, [&](const CellType& type) { return !selection.has_type(&schema, type); });
    if (!entry.opsets.empty() && !entry.types.empty()) selected.push_back(std::move(entry));
  }
  return selected;
}

std::vector<CaseId> select_chains(const Selection& selection,
                                  const std::function<bool(const CaseId&)>& is_wanted) {
  std::vector<CaseId> series;
  for (const Chain& chain : all_chains()) {
    const std::vector<std::string> ops = chain.operators();
    if (!selection.ops.contains(chain.name) &&
        !std::ranges::all_of(ops, [&](const std::string& op) { return selection.has_op(kOnnxDomain, op); }))
      continue;
    std::map<ElementType, std::vector<CaseId>> by_type;
    for (int64_t opset = kFirstChainOpset; opset <= newest_onnx_opset(); ++opset) {
      for (const CellType& type :
           selection.has_opset(opset) ? chain.types_at(opset) : std::vector<CellType>()) {
        const CaseId id{.schema = schema_in_force(kOnnxDomain, ops[0], opset),
                        .opset = opset,
                        .type = type,
                        .chain = &chain};
        if (selection.has_type(nullptr, type) && (!is_wanted || is_wanted(id)))
          by_type[type.element].push_back(id);
      }
    }
    for (const auto& [type, ids] : by_type) {
      // Optimisers match on versions, and few ports have the newest.
      const size_t count = std::min<size_t>(ids.size(), 4);
      for (size_t i = 0; i < count; ++i)
        series.push_back(ids[i * (ids.size() - 1) / std::max<size_t>(count - 1, 1)]);
    }
  }
  return series;
}

}  // namespace opcert
