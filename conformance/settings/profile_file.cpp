#include "conformance/settings/profile_file.h"

#include <fmt/ranges.h>

#include "conformance/settings/json_field.h"

namespace opcert {
namespace {

using Json = nlohmann::ordered_json;
using Names = std::vector<std::string>;

constexpr int kProfileFormatVersion = 1;

// Calls visit(key, field) for each flag, and visit(key, field, names) for each field with named values.
// The names are in the order of their enumeration.
void for_each_field(auto& declaration, const auto& visit) {
  const Names precisions{"bfloat16", "float16", "tf32", "float", "double"};
  visit("grade", declaration.grade, Names{"portable", "precise", "tosa", "wgsl"});
  visit("accumulator", declaration.accumulator, precisions);
  visit("multiplier_inputs", declaration.multiplier_inputs, precisions);
  visit("coordinates", declaration.coordinates, precisions);
  visit("flush_to_zero", declaration.flush_to_zero);
  visit("output_rounding", declaration.output_rounding, Names{"nearest_even", "toward_zero"});
  visit("transform_convolution", declaration.transform_convolution);
}

Declaration parse_declaration(const JsonField& source) {
  Declaration declaration;
  Names keys;
  for_each_field(declaration, [&]<class T>(const char* key, std::optional<T>& field, const auto&... names) {
    keys.emplace_back(key);
    const auto given = source.find(key);
    if (!given) return;
    if constexpr (std::is_same_v<T, bool>) {
      field = given->boolean();
    } else {
      field = static_cast<T>(given->choice(names...));
    }
  });
  source.allow_only(keys);
  return declaration;
}

Json declaration_json(const Declaration& declaration) {
  Json object = Json::object();
  for_each_field(declaration,
                 [&]<class T>(const char* key, const std::optional<T>& field, const auto&... names) {
                   if (!field) return;
                   if constexpr (std::is_same_v<T, bool>) {
                     object[key] = *field;
                   } else {
                     object[key] = (names.at(static_cast<size_t>(*field)), ...);
                   }
                 });
  return object;
}

Profile profile_from(const JsonField& root) {
  root.check_format_version(kProfileFormatVersion);
  root.allow_only({"format_version", "default", "types"});
  Profile profile;
  if (const auto general = root.find("default")) profile.general = parse_declaration(*general);
  if (const auto types = root.find("types")) {
    Names floating;
    for (const ElementType type : all_element_types()) {
      if (is_float(type)) floating.emplace_back(name_of(type));
    }
    types->allow_only(floating);
    for (const auto& [name, declaration] : types->members()) {
      profile.by_type[element_type_named(name).value_or(ElementType::undefined)] =
          parse_declaration(declaration);
    }
  }
  return profile;
}

std::string declaration_summary(const Declaration& declaration) {
  const Json object = declaration_json(declaration);
  Names parts;
  for (const auto& [key, value] : object.items()) {
    parts.push_back(key + " " + (value.is_string() ? value.get<std::string>() : value.dump()));
  }
  return parts.empty() ? "the defaults" : fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

Profile parse_profile(std::string_view json, const std::string& source) {
  return profile_from(JsonField::parse(json, source));
}

Profile read_profile(const std::filesystem::path& path) { return profile_from(JsonField::read(path)); }

std::string profile_json(const Profile& profile) {
  Json root{{"format_version", kProfileFormatVersion},
            {"default", declaration_json(profile.general)},
            {"types", Json::object()}};
  for (const auto& [type, declaration] : profile.by_type)
    root["types"][std::string(name_of(type))] = declaration_json(declaration);
  return root.dump();
}

std::string profile_summary(const Profile& profile) {
  std::string text = declaration_summary(profile.general);
  for (const auto& [type, declaration] : profile.by_type)
    text += fmt::format("; {}: {}", type, declaration_summary(declaration));
  return text;
}

}  // namespace opcert
