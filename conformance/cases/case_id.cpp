#include "conformance/cases/case_id.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>

#include "reference/values/errors.h"

namespace opcert {
namespace {

constexpr std::array<std::string_view, 9> kThemeNames{"basic",   "empty", "tails", "special", "exact",
                                                      "typical", "large", "sweep", "invalid"};

[[noreturn]] void refuse(std::string_view id, std::string_view cause) {
  raise<InputError>("'{}' is neither a folder nor a case id: {}", id, cause);
}

uint64_t required_number(std::string_view prefix, std::string_view part, std::string_view id) {
  if (const auto number = number_after(prefix, part)) return *number;
  refuse(id, fmt::format("'{}' is not {}NUMBER", part, prefix));
}

}  // namespace

std::vector<std::string_view> parts_of_id(std::string_view id) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(id, '-')) parts.emplace_back(part.begin(), part.end());
  return parts;
}

std::optional<uint64_t> number_after(std::string_view prefix, std::string_view part) {
  uint64_t number = 0;
  if (!part.starts_with(prefix)) return std::nullopt;
  const auto [end, error] = std::from_chars(part.begin() + prefix.size(), part.end(), number);
  return error == std::errc() && end == part.end() ? std::optional(number) : std::nullopt;
}

std::string_view name_of(Theme theme) { return kThemeNames.at(static_cast<size_t>(theme)); }

std::string CaseId::name() const {
  return chain != nullptr ? chain->name : qualified_name(schema->domain, schema->name);
}

int CaseId::generator_version() const {
  return chain != nullptr ? chain->version : find_generator(*schema)->version;
}

std::string CaseId::text() const {
  return fmt::format("{}-{}-{}-{}-{}-s{}-g{}", name(), opset, type.name(), name_of(theme), ordinal, seed,
                     generator_version());
}

CaseId CaseId::parse(std::string_view text) {
  const std::vector<std::string_view> parts = parts_of_id(text);
  if (parts.size() != 7) refuse(text, "an id looks like Div-14-float-basic-0-s1-g1");

  CaseId id{.opset = static_cast<int64_t>(required_number("", parts[1], text)),
            .ordinal = required_number("", parts[4], text),
            .seed = required_number("s", parts[5], text),
            .chain = find_chain(parts[0])};
  const size_t dot = parts[0].rfind('.');
  const bool has_domain = dot != std::string_view::npos;
  const std::string_view op = id.chain != nullptr ? parts[0].substr(0, parts[0].find('+'))
                                                  : parts[0].substr(has_domain ? dot + 1 : 0);
  id.schema = schema_in_force(has_domain ? parts[0].substr(0, dot) : kOnnxDomain, op, id.opset);
  const Generator* generator = id.schema == nullptr ? nullptr : find_generator(*id.schema);
  if (generator == nullptr)
    refuse(text, fmt::format("there are no cases for {} at opset {}", parts[0], id.opset));

  const std::vector<CellType> types =
      id.chain != nullptr ? id.chain->types_at(id.opset) : id.schema->cell_types();
  const auto type = std::ranges::find(types, parts[2], &CellType::name);
  if (type == types.end())
    refuse(text, fmt::format("{} does not take '{}' at opset {}", parts[0], parts[2], id.opset));
  id.type = *type;
  id.theme = static_cast<Theme>(std::ranges::find(kThemeNames, parts[3]) - kThemeNames.begin());
  const bool is_operators_theme =
      id.theme == Theme::invalid || std::ranges::count(generator->themes, id.theme) > 0;
  if (id.theme != Theme::basic && (id.chain != nullptr || !is_operators_theme)) {
    refuse(text, fmt::format("{} has no '{}' cases", parts[0], parts[3]));
  }
  if (std::cmp_not_equal(required_number("g", parts[6], text), id.generator_version())) {
    raise<InputError>(
        "'{}' is from another version of the generator, which is now g{}; replay the case's saved folder",
        text, id.generator_version());
  }
  return id;
}

}  // namespace opcert
