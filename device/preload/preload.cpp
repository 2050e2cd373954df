#include "device/preload/preload.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "device/preload/entry_check.h"
#include "device/preload/rules.h"
#include "device/preload/words.h"
#include "json/strict_json.h"

namespace npu::preload {
namespace {

using Json = nlohmann::json;
using enum Problem::Severity;

constexpr size_t kMaxNameLength = 256;
constexpr std::array<std::string_view, 1> kTopKeys{"Operations"};
constexpr std::array<std::string_view, 3> kOperationKeys{"name", "preload_list", "type"};

struct TooManyProblems {};

class FileReader {
 public:
  Configuration read(std::string_view text) && {
    try {
      read_top_level(opcert::json::parse_strictly(text));
    } catch (const opcert::json::SyntaxError& error) {
      result_.problems.push_back({.severity = malformed, .message = error.what()});
    } catch (const TooManyProblems&) {
      result_.problems.push_back(
          {.severity = malformed, .message = fmt::format("reading stopped after {} problems", kMaxProblems)});
    }
    return std::move(result_);
  }

 private:
  void report(Problem::Severity severity, std::string message, std::optional<size_t> entry = std::nullopt) {
    if (result_.problems.size() == kMaxProblems) throw TooManyProblems();
    result_.problems.push_back({severity, op_, entry, std::move(message)});
  }

  bool is_object_of(const Json& object, const std::string& place, Names keys) {
    if (!object.is_object()) {
      report(malformed, fmt::format("{} is of type {}; expected an object", place, object.type_name()));
      return false;
    }
    for (const auto& [key, value] : object.items()) {
      if (std::ranges::count(keys, key) == 0)
        report(malformed, fmt::format("{} has the unknown key {}", place, misspelt(key, keys)));
    }
    return true;
  }

  // Null, once reported, unless it is there and of that type.
  const Json* member(const Json& object, const std::string& place, const char* key, Json::value_t type) {
    const auto found = object.find(key);
    if (found != object.end() && found->type() == type) return &*found;
    report(malformed, found == object.end() ? fmt::format("{} lacks the key '{}'", place, key)
                                            : fmt::format("{}: '{}' is of type {}; expected {}", place, key,
                                                          found->type_name(), Json(type).type_name()));
    return nullptr;
  }

  void read_top_level(const Json& root) {
    const std::string place = "the top level";
    // The lack comes first, as the likelier cause of an unknown key.
    const Json* operations =
        root.is_object() ? member(root, place, "Operations", Json::value_t::array) : nullptr;
    if (!is_object_of(root, place, kTopKeys) || operations == nullptr) return;
    for (size_t i = 0; i < operations->size(); ++i)
      read_operation((*operations)[i], fmt::format("Operations[{}]", i));
  }

  void read_name(const Json& operation, const std::string& place) {
    const Json* given = member(operation, place, "name", Json::value_t::string);
    if (given == nullptr) return;
    const auto& name = given->get_ref<const std::string&>();
    if (name.empty() || name.size() > kMaxNameLength || !has_plain_characters(name)) {
      return report(malformed,
                    fmt::format("{}: the name is {}; expected 1 to {} letters, digits, spaces or _+-/,;.",
                                place, in_quotes(name), kMaxNameLength));
    }
    op_ = name;
    if (!names_.insert(name).second)
      report(malformed, fmt::format("{}: the name '{}' is repeated", place, name));
  }

  void read_operation(const Json& operation, const std::string& place) {
    op_.clear();
    if (operation.is_object()) read_name(operation, place);
    if (!is_object_of(operation, place, kOperationKeys)) return;
    const Json* entries = member(operation, place, "preload_list", Json::value_t::array);
    const size_t count = entries != nullptr ? entries->size() : 0;
    if (const Rule* rule = find_rule(op_)) {
      for (size_t i = 0; i < count; ++i) read_entry(*rule, (*entries)[i], i);
      return;
    }
    result_.unchecked += count;
    if (op_.empty()) return;
    result_.unknown.push_back({op_, count});
    report(warning, fmt::format("unknown operator{}; entries not checked: {}",
                                spelling_hint(op_, operator_names()), count));
  }

  void read_entry(const Rule& rule, const Json& source, size_t index) {
    Complaints complaints;
    if (!source.is_object()) {
      complaints.push_back(fmt::format("it is of type {}; expected an object", source.type_name()));
    } else {
      const Listing listing = parse_entry(fields_of(source), complaints);
      if (auto entry = check_entry(rule, listing, complaints)) result_.valid.push_back(std::move(*entry));
      if (rule.derives_attributes && listing.has_attributes())
        report(warning, "its attributes follow from its shapes and types; those given are ignored", index);
    }
    if (!complaints.empty()) ++result_.invalid;
    // Two tensors often have the same fault.
    complaints.erase(std::ranges::unique(complaints).begin(), complaints.end());
    for (std::string& complaint : complaints) report(invalid_entry, std::move(complaint), index);
  }

  static std::vector<Field> fields_of(const Json& entry) {
    std::vector<Field> fields;
    for (const auto& [key, value] : entry.get_ref<const Json::object_t&>())
      fields.push_back({key, value.get_ptr<const std::string*>(), value.type_name()});
    return fields;
  }

  Configuration result_;
  std::set<std::string> names_;
  // Of the operation that is being read.
  std::string op_;
};

}  // namespace

std::optional<AttributeValue> AttributeSpec::parsed() const {
  if (type == "float" || type == "double") return parse_real(value);
  if (type == "int") return parse_integer(value);
  if (type == "string") return value;
  if (type == "bool" && (value == "1" || value == "true")) return int64_t{1};
  if (type == "bool" && (value == "0" || value == "false")) return int64_t{0};
  return std::nullopt;
}

std::string Problem::text() const {
  if (op.empty()) return message;
  return entry ? fmt::format("{}, entry {}: {}", op, *entry, message) : fmt::format("{}: {}", op, message);
}

std::string Configuration::first(Problem::Severity severity) const {
  const auto found = std::ranges::find(problems, severity, &Problem::severity);
  if (found == problems.end()) return "";
  const auto others = std::ranges::count_if(problems, &Problem::is_error) - (found->is_error() ? 1 : 0);
  if (others == 0) return found->text();
  return fmt::format("{} (and {} more error{})", found->text(), others, others == 1 ? "" : "s");
}

std::string Configuration::refusal() const {
  const std::string cause = first(malformed);
  return cause.empty() ? first(invalid_entry) : cause;
}

Configuration read_configuration(std::string_view text) { return FileReader().read(text); }

}  // namespace npu::preload
