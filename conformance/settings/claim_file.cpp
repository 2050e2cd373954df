#include "conformance/settings/claim_file.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "conformance/report/plain_text.h"
#include "conformance/settings/json_field.h"

namespace opcert {
namespace {

constexpr int kClaimFormatVersion = 1;

using Names = std::vector<std::string>;

// Takes what the command line's option of the same meaning takes, or a list of that.
void add_to(Selection& selection, void (Selection::*add)(std::string_view), const JsonField& field) {
  for (const JsonField& item : field.one_or_more()) {
    const std::string text = item.raw().is_number_integer() ? std::to_string(item.integer()) : item.text();
    try {
      (selection.*add)(text);
    } catch (const InputError& error) {
      item.refuse(error.what());
    }
  }
}

AttributeValue attribute_value(const JsonField& field, AttributeType type) {
  if (type == AttributeType::integer) return field.integer();
  if (type == AttributeType::string) return field.text();
  if (type == AttributeType::real && field.raw().is_number()) return field.raw().get<float>();
  if (type == AttributeType::strings) {
    Names texts;
    for (const JsonField& item : field.items()) texts.push_back(item.text());
    return texts;
  }
  if (type != AttributeType::integers)
    field.refuse(fmt::format("expected a value for an attribute of type {}", type));
  std::vector<int64_t> list;
  for (const JsonField& item : field.items()) list.push_back(item.integer());
  return list;
}

int64_t count_in(const JsonField& field) {
  if (field.integer() < 0) field.refuse("expected a number that is not negative");
  return field.integer();
}

Restrictions parse_restrictions(const JsonField& entry, const std::vector<SelectedSchema>& schemas) {
  std::map<std::string, AttributeType> attribute_types;
  Names attributes;
  Names inputs;
  for (const SelectedSchema& version : schemas) {
    for (const AttributeSchema& attribute : version.schema->attributes) {
      if (attribute_types.emplace(attribute.name, attribute.type).second)
        attributes.push_back(attribute.name);
    }
    for (const Parameter& input : version.schema->inputs) {
      if (std::ranges::count(inputs, input.name) == 0) inputs.push_back(input.name);
    }
  }
  const auto each_member = [&](const char* key, const Names& names, const auto& read) {
    const auto object = entry.find(key);
    if (!object) return;
    object->allow_only(names);
    for (const auto& [name, member] : object->members()) {
      for (const JsonField& item : member.one_or_more()) read(name, item);
    }
  };
  const auto input_names = [&](const char* key) {
    std::set<std::string> names;
    if (const auto list = entry.find(key)) {
      for (const JsonField& item : list->one_or_more()) names.insert(inputs[item.choice(inputs)]);
    }
    return names;
  };

  Restrictions limits{.constant_inputs = input_names("constant_inputs"),
                      .absent_inputs = input_names("absent_inputs")};
  each_member("attributes", attributes, [&](const std::string& name, const JsonField& item) {
    limits.attributes[name].push_back(attribute_value(item, attribute_types.at(name)));
  });
  each_member("input_ranks", inputs, [&](const std::string& name, const JsonField& item) {
    limits.input_ranks[name].insert(count_in(item));
  });
  each_member("input_types", inputs, [&](const std::string& name, const JsonField& item) {
    Selection named;
    add_to(named, &Selection::add_types, item);
    limits.input_types[name].merge(named.types);
  });
  if (const auto rank = entry.find("max_rank")) limits.max_rank = count_in(*rank);
  if (const auto dim = entry.find("max_dim")) limits.max_dim = count_in(*dim);
  if (const auto empty = entry.find("empty_tensors")) limits.no_empty_tensors = !empty->boolean();
  return limits;
}

// A claim to something that does not exist would hold with nothing tested.
void check_exists(const JsonField& entry, const Selection& cells,
                  const std::vector<SelectedSchema>& schemas) {
  if (schemas.empty()) entry.refuse("the operator has no such opset and type (see opcert list)");
  std::set<std::string, std::less<>> missing = cells.container_types;
  for (const ElementType type : cells.types) missing.emplace(name_of(type));
  for (const SelectedSchema& version : schemas) {
    for (const CellType& type : version.types) {
      missing.erase(type.name());
      missing.erase(std::string(name_of(type.element)));
    }
  }
  if (!missing.empty())
    entry.at("types").refuse(fmt::format("the operator does not take {} at these opsets", *missing.begin()));
}

Claim::Entry parse_entry(const JsonField& entry) {
  entry.allow_only({"op", "opsets", "types", "attributes", "input_types", "input_ranks", "constant_inputs",
                    "absent_inputs", "max_rank", "max_dim", "empty_tensors", "note"});
  Claim::Entry parsed{.text = entry.raw().dump()};
  add_to(parsed.cells, &Selection::add_ops, entry.at("op"));
  if (const auto opsets = entry.find("opsets")) add_to(parsed.cells, &Selection::add_opsets, *opsets);
  if (const auto types = entry.find("types")) add_to(parsed.cells, &Selection::add_types, *types);
  std::vector<SelectedSchema> schemas = select_schemas(parsed.cells);
  std::erase_if(schemas, [](const SelectedSchema& version) { return version.schema->deprecated; });
  check_exists(entry, parsed.cells, schemas);
  parsed.restrictions = parse_restrictions(entry, schemas);
  return parsed;
}

}  // namespace

Claim read_claim(const std::filesystem::path& path) {
  const JsonField root = JsonField::read(path);
  root.check_format_version(kClaimFormatVersion);
  root.allow_only({"format_version", "claims", "note"});
  std::vector<Claim::Entry> entries;
  for (const JsonField& entry : root.at("claims").items()) entries.push_back(parse_entry(entry));
  if (entries.empty()) root.at("claims").refuse("nothing is claimed");
  return Claim(std::move(entries));
}

std::string first_claim(const Summary& summary) {
  std::map<std::pair<std::string, std::string>, std::set<int64_t>> opsets_by_op_and_type;
  for (const auto& [cell, by_opset] : summary.opsets_of_cells()) {
    // Only the first opset of a cell gets all the cases, so the others are no better known than it is.
    if (status_of(summary.cells().at(cell)) == CellStatus::failed ||
        status_of(by_opset.begin()->second) != CellStatus::certified)
      continue;
    const bool is_ambiguous =
        cell.domain == kOnnxDomain && !is_standard(*schema_in_force(cell.domain, cell.op, cell.version));
    const std::string op = is_ambiguous ? cell.domain + "." + cell.op : qualified_name(cell.domain, cell.op);
    for (const auto& [opset, tally] : by_opset) {
      if (status_of(tally) == CellStatus::certified) opsets_by_op_and_type[{op, cell.type}].insert(opset);
    }
  }
  std::map<std::pair<std::string, std::string>, Names> types_by_op_and_opsets;
  for (const auto& [key, opsets] : opsets_by_op_and_type)
    types_by_op_and_opsets[{key.first, ranges_text(opsets)}].push_back(key.second);
  Names lines;
  for (const auto& [key, types] : types_by_op_and_opsets) {
    lines.push_back(
        fmt::format(R"(    {{"op": "{}", "opsets": "{}", "types": {}}})", key.first, key.second, types));
  }
  return fmt::format("{{\n  \"format_version\": {},\n  \"claims\": [\n{}\n  ]\n}}\n", kClaimFormatVersion,
                     fmt::join(lines, ",\n"));
}

}  // namespace opcert
