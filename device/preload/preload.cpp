#include "device/preload/preload.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "device/preload/entry_syntax.h"
#include "json/strict_json.h"

namespace npu::preload {
namespace {

using Json = nlohmann::json;
constexpr size_t kMaxNameLength = 256;

void check_object(const Json& object, const std::string& place, const std::vector<std::string_view>& keys) {
  if (!object.is_object())
    throw Unreadable(fmt::format("{} is of type {}; expected an object", place, object.type_name()));
  for (const auto& [key, value] : object.items()) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    throw Unreadable(fmt::format("{} has the unknown key '{}'{}", place, key, spelling_hint(key, keys)));
  }
}

const Json& member(const Json& object, std::string_view place, const char* key, Json::value_t type) {
  const auto found = object.find(key);
  if (found == object.end()) throw Unreadable(fmt::format("{} lacks the key '{}'", place, key));
  if (found->type() != type) {
    throw Unreadable(fmt::format("{}: '{}' is of type {}; expected {}", place, key, found->type_name(),
                                 Json(type).type_name()));
  }
  return *found;
}

Complaints read_entry(const Rule& rule, const Json& source, Entry& entry) {
  if (!source.is_object()) return {fmt::format("it is of type {}; expected an object", source.type_name())};
  Complaints complaints;
  Fields fields;
  for (const auto& [key, value] : source.items()) {
    if (!value.is_string())
      complaints.push_back(fmt::format("{} is of type {}; expected a string", key, value.type_name()));
    fields[key] = value.is_string() ? value.get<std::string>() : "";
  }
  entry = parse_entry(std::string(rule.name), fields, complaints);
  return complaints.empty() ? check_entry(rule, entry) : complaints;
}

void read_operation(const std::string& name, const Json& entries, Configuration& configuration) {
  const Rule* rule = find_rule(name);
  if (rule == nullptr) {
    std::vector<std::string_view> known;
    for (const Rule& candidate : rules()) known.push_back(candidate.name);
    configuration.unchecked += entries.size();
    configuration.problems.push_back(
        {Problem::Severity::warning, name, std::nullopt,
         fmt::format("there is no rule for this operator{}; entries not checked: {}",
                     spelling_hint(name, known), entries.size())});
    return;
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    Entry entry;
    const Complaints complaints = read_entry(*rule, entries[i], entry);
    for (const std::string& complaint : complaints) {
      configuration.problems.push_back({Problem::Severity::error, name, i, complaint});
    }
    if (complaints.empty()) {
      configuration.valid.push_back(std::move(entry));
    } else {
      ++configuration.invalid;
    }
  }
}

}  // namespace

Configuration read_configuration(std::string_view text) {
  Json root;
  try {
    root = opcert::json::parse_strictly(text);
  } catch (const opcert::json::SyntaxError& error) {
    throw Unreadable(error.what());
  }
  check_object(root, "the top level", {"Operations"});
  Configuration configuration;
  std::set<std::string> names;
  for (const Json& operation : member(root, "the top level", "Operations", Json::value_t::array)) {
    const std::string place = fmt::format("Operations[{}]", names.size());
    check_object(operation, place, {"name", "preload_list", "type"});
    const auto name = member(operation, place, "name", Json::value_t::string).get<std::string>();
    if (name.empty() || name.size() > kMaxNameLength || !has_plain_characters(name)) {
      throw Unreadable(fmt::format("{}: 'name' must be 1 to {} letters, digits, spaces or _+-/,;.", place,
                                   kMaxNameLength));
    }
    if (!names.insert(name).second)
      throw Unreadable(fmt::format("{}: the name '{}' is repeated", place, name));
    read_operation(
        name, member(operation, fmt::format("{} ({})", place, name), "preload_list", Json::value_t::array),
        configuration);
  }
  return configuration;
}

}  // namespace npu::preload
