#include "conformance/settings/json_field.h"

#include <algorithm>

#include "json/strict_json.h"
#include "reference/values/files.h"

namespace opcert {

JsonField JsonField::read(const std::filesystem::path& path) {
  return parse(read_file(path, kMaxSettingsBytes), path.string());
}

JsonField JsonField::parse(std::string_view text, const std::string& source) {
  try {
    return {std::make_shared<const nlohmann::json>(json::parse_strictly(text)), source, ""};
  } catch (const json::SyntaxError& error) {
    raise<InputError>("{}: {}", source, error.what());
  }
}

void JsonField::refuse(std::string_view cause) const {
  raise<InputError>("{}: {}{}{}", source_, path_, path_.empty() ? "" : ": ", printable(cause));
}

void JsonField::expect(bool holds, std::string_view expected) const {
  if (!holds) refuse(fmt::format("expected {}, not {:.60}", expected, value_->dump()));
}

JsonField JsonField::child(const nlohmann::json& value, const std::string& step) const {
  return {{value_, &value}, source_, path_ + (path_.empty() || step.starts_with('[') ? "" : ".") + step};
}

void JsonField::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, member] : members()) {
    if (std::ranges::count(keys, key) == 0)
      refuse(fmt::format("unknown key '{}'{}", key, suggestion(key, keys)));
  }
}

void JsonField::check_format_version(int newest) const {
  const auto version = find("format_version");
  if (version && (version->integer() < 1 || version->integer() > newest)) {
    version->refuse(fmt::format("this opcert reads up to version {}, not {}", newest, version->integer()));
  }
}

std::optional<JsonField> JsonField::find(const std::string& key) const {
  expect(value_->is_object(), "an object");
  const auto found = value_->find(key);
  if (found == value_->end()) return std::nullopt;
  return child(*found, key);
}

JsonField JsonField::at(const std::string& key) const {
  auto member = find(key);
  if (!member) refuse(fmt::format("the key '{}' is missing", key));
  return *member;
}

std::vector<std::pair<std::string, JsonField>> JsonField::members() const {
  expect(value_->is_object(), "an object");
  std::vector<std::pair<std::string, JsonField>> all;
  for (const auto& [key, value] : value_->items()) all.emplace_back(key, child(value, key));
  return all;
}

std::vector<JsonField> JsonField::items() const {
  expect(value_->is_array(), "a list");
  std::vector<JsonField> all;
  for (const auto& value : *value_) all.push_back(child(value, fmt::format("[{}]", all.size())));
  return all;
}

std::vector<JsonField> JsonField::one_or_more() const {
  std::vector<JsonField> all = value_->is_array() ? items() : std::vector{*this};
  if (all.empty()) refuse("the list is empty");
  return all;
}

std::string JsonField::text() const {
  expect(value_->is_string(), "a string");
  return value_->get<std::string>();
}

bool JsonField::boolean() const {
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

int64_t JsonField::integer() const {
  expect(value_->is_number_integer() && (!value_->is_number_unsigned() || value_->get<int64_t>() >= 0),
         "a whole number");
  return value_->get<int64_t>();
}

double JsonField::non_negative_number() const {
  expect(value_->is_number() && value_->get<double>() >= 0, "a number that is not negative");
  return value_->get<double>();
}

size_t JsonField::choice(const std::vector<std::string>& names) const {
  const std::string given = text();
  const auto found = std::ranges::find(names, given);
  if (found == names.end()) refuse(fmt::format("unknown value '{}'{}", given, suggestion(given, names)));
  return found - names.begin();
}

}  // namespace opcert
