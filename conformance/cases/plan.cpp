#include "conformance/cases/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace opcert {
namespace {

// For one cell at the standard level, before the generator's weight.
uint64_t standard_count(Theme theme) { return theme == Theme::basic || theme == Theme::invalid ? 12 : 6; }

// One type of each width and kind that has kernels of its own. The others get large cases at level thorough.
bool is_common(const CellType& type) {
  using enum ElementType;
  return !type.sequence && !type.optional &&
         std::ranges::count(std::array{float32, float16, int8, int64, boolean}, type.element) > 0;
}

uint64_t case_count(const Generator& generator, const CaseId& id, Level level) {
  if (id.theme == Theme::sweep) {
    if (generator.sweeps_bytes && id.type.element == ElementType::uint8)
      return level == Level::quick ? 0 : generator.weight;
    return level == Level::thorough && bits_of(id.type.element) == 16 ? generator.weight : 0;
  }
  if (id.theme == Theme::large) {
    if (level == Level::thorough) return is_common(id.type) ? 8 : 2;
    return level == Level::standard && is_common(id.type) ? 1 : 0;
  }
  const uint64_t count = standard_count(id.theme) * generator.weight;
  if (level == Level::quick) return (count + 7) / 8;
  return level == Level::standard ? count : count * 8;
}

}  // namespace

Plan::Plan(const std::vector<SelectedSchema>& schemas, Level level, uint64_t seed,
           const std::vector<CaseId>& chains) {
  for (const auto& [schema, opsets, types] : schemas) {
    const Generator* generator = find_generator(*schema);
    if (generator == nullptr) continue;
    std::vector<Theme> themes{Theme::basic};
    themes.insert(themes.end(), generator->themes.begin(), generator->themes.end());
    themes.push_back(Theme::invalid);
    for (const int64_t opset : opsets) {
      for (const CellType& type : types) {
        CaseId id{.schema = schema, .opset = opset, .type = type, .seed = seed};
        // Where the schema has not changed, a few cases show that the port's parser knows the opset.
        if (opset != opsets[0]) {
          add(id, level == Level::quick ? 1 : level == Level::standard ? 3 : 12);
          continue;
        }
        for (const Theme theme : themes) {
          id.theme = theme;
          add(id, case_count(*generator, id, level));
        }
      }
    }
  }
  for (CaseId id : chains) {
    id.seed = seed;
    add(id, level == Level::quick ? 4 : level == Level::standard ? 32 : 256);
  }
}

std::string Plan::outline() const {
  std::string text = std::to_string(size_);
  for (const Series& series : series_) text += fmt::format("\n{} {}", series.first_index, series.id.text());
  return text;
}

void Plan::add(const CaseId& first, uint64_t count) {
  if (count == 0) return;
  series_.push_back({size_, first});
  size_ += count;
}

CaseId Plan::operator[](uint64_t index) const {
  const Series& series = *std::prev(std::ranges::upper_bound(series_, index, {}, &Series::first_index));
  CaseId id = series.id;
  id.ordinal = index - series.first_index;
  return id;
}

}  // namespace opcert
