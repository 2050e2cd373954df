#include "conformance/settings/waiver_file.h"

#include <algorithm>
#include <ranges>

#include "conformance/cases/chain.h"
#include "conformance/settings/json_field.h"

namespace opcert {
namespace {

constexpr int kWaiverFormatVersion = 1;

// All that can stand between the dashes of a generated case's id, but for numbers.
std::vector<std::string> words_of_ids() {
  std::set<std::string> words;
  for (const Schema& schema : all_schemas()) {
    words.insert(qualified_name(schema.domain, schema.name));
    for (const CellType& type : schema.cell_types()) words.insert(type.name());
  }
  for (const Chain& chain : all_chains()) words.insert(chain.name);
  for (int theme = 0; theme <= static_cast<int>(Theme::invalid); ++theme)
    words.emplace(name_of(static_cast<Theme>(theme)));
  return {words.begin(), words.end()};
}

// An opset, an entry of a preload file, an ordinal, a seed or a generator's version.
bool is_number_of_id(std::string_view part) {
  if (part.starts_with("entry")) part.remove_prefix(std::string_view("entry").size());
  if (part.starts_with('s') || part.starts_with('g')) part.remove_prefix(1);
  return !part.empty() && part.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string spelling_in_ids(const std::string& word) {
  const auto schema = std::ranges::find(all_schemas(), word, &Schema::name);
  if (schema != all_schemas().end()) return qualified_name(schema->domain, schema->name);
  return word == "float32" ? "float" : word;
}

void check_spelling(const JsonField& field, const std::string& pattern) {
  // One file may serve `run` too. Dashes in brackets are ranges.
  if (pattern.starts_with("test_") || pattern.find_first_of("/[") != std::string::npos) return;
  static const std::vector<std::string> words = words_of_ids();
  for (const auto range : std::views::split(pattern, '-')) {
    const std::string part(range.begin(), range.end());
    if (part.find_first_of("*?") != std::string::npos || is_number_of_id(part) ||
        std::ranges::binary_search(words, part))
      continue;
    field.refuse(
        fmt::format("'{}' is no operator, type or theme{}", part, suggestion(spelling_in_ids(part), words)));
  }
  if (pattern.find('*') == std::string::npos && std::ranges::count(pattern, '-') != 6)
    field.refuse(fmt::format("a pattern has to match a whole id; did you mean '{}-*'?", pattern));
}

Waiver parse_waiver(const JsonField& entry, bool for_generated_cases) {
  entry.allow_only({"cases", "reason", "cause"});
  Waiver waiver{.reason = std::string(trimmed(entry.at("reason").text()))};
  if (waiver.reason.empty()) entry.at("reason").refuse("a waiver needs a reason");
  for (const JsonField& item : entry.at("cases").one_or_more()) {
    const std::string& pattern = waiver.cases.emplace_back(trimmed(item.text()));
    if (pattern.empty()) item.refuse("the pattern is empty");
    if (for_generated_cases) check_spelling(item, pattern);
  }
  const std::vector<std::string> causes(kCausesOfFailure.begin(), kCausesOfFailure.end());
  if (const auto cause = entry.find("cause")) waiver.cause = causes[cause->choice(causes)];
  return waiver;
}

}  // namespace

std::vector<Waiver> read_waivers(const std::filesystem::path& path, bool for_generated_cases) {
  const JsonField root = JsonField::read(path);
  root.check_format_version(kWaiverFormatVersion);
  root.allow_only({"format_version", "waivers", "note"});
  std::vector<Waiver> waivers;
  for (const JsonField& entry : root.at("waivers").items())
    waivers.push_back(parse_waiver(entry, for_generated_cases));
  return waivers;
}

}  // namespace opcert
