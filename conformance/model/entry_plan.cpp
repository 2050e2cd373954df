#include "conformance/model/entry_plan.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "conformance/cases/vision/entry_cases.h"
#include "reference/values/errors.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

using npu::preload::Entry;
using npu::preload::TensorSpec;

// In one tensor. It holds a colour frame of 3840 by 2160.
constexpr int64_t kMostEntryElements = int64_t{1} << 25;
// An entry with more has fewer cases, in proportion.
constexpr int64_t kElementsAtFullCount = int64_t{1} << 17;

constexpr std::array kEntryThemes{Theme::basic, Theme::special, Theme::typical};
// By level. The other themes have half as many.
constexpr std::array<int64_t, 3> kBasicCasesOfEntry{2, 8, 32};

// These leave a choice among a few to run time: a scale, an order of axes, an angle, a reduction.
constexpr std::array<std::string_view, 4> kOperatorsWithChoices{"Divide", "Transpose", "Rotate", "Reduce"};
// So many draws miss one of Transpose's 24 orders for one seed in a hundred million.
constexpr uint64_t kDrawsForChoices = 512;

// The file's check has made sure that no count overflows.
int64_t largest_tensor(const Entry& entry) {
  int64_t largest = 1;
  for (const auto* side : {&entry.inputs, &entry.outputs}) {
    for (const TensorSpec& tensor : *side) {
      int64_t count = 1;
      for (const int64_t dim : tensor.dims) count *= dim;
      largest = std::max(largest, count);
    }
  }
  return largest;
}

std::string obstacle_to(const Entry& entry) {
  if (!npu::preload::can_run(entry.op))
    return fmt::format("the arithmetic of {} is not established", entry.op);
  const int64_t elements = largest_tensor(entry);
  if (elements <= kMostEntryElements) return "";
  return fmt::format("a tensor of {} elements is above the limit of {}", elements, kMostEntryElements);
}

const Schema* schema_of(const Entry& entry) { return schema_in_force(kEntryDomain, entry.op, 1); }

int generator_version_of(const Entry& entry) {
  return npu::preload::can_run(entry.op) ? find_generator(*schema_of(entry))->version : 0;
}

// The draws depend on neither the entry's place nor its size.
Choices choices_of(const EntryCaseId& id) {
  return {mix(mix(id.seed, id.listed->entry.op),
              fmt::format("{}-{}", id.listed->type().name(), name_of(id.theme))),
          id.ordinal};
}

Draft draft_of(const EntryCaseId& id, Choices& choices) {
  Draft draft(*schema_of(id.listed->entry), 1, id.listed->type(), id.theme, choices);
  draft_entry(draft, id.listed->entry);
  draft.finish();
  return draft;
}

// A port may fold a node whose operands are constant, and so never run the kernel that the entry stands for.
void give_all_at_run_time(Draft& draft) {
  for (auto& [name, tensor] : std::exchange(draft.model.initializers, {})) {
    const auto& names = draft.node().inputs;
    const auto place = std::ranges::find(names, name);
    const auto is_earlier = [&](const NamedType& input) {
      return std::ranges::find(names, input.name) < place;
    };
    const auto position = std::ranges::count_if(draft.model.inputs, is_earlier);
    draft.model.inputs.insert(draft.model.inputs.begin() + position, {.name = name});
    draft.inputs.emplace(draft.inputs.begin() + position, std::move(tensor));
  }
}

// Its dimensions are small, and equal where the entry's are, so it leaves the same choices.
Entry miniature_of(Entry entry) {
  std::map<int64_t, int64_t> small;
  for (auto* side : {&entry.inputs, &entry.outputs}) {
    for (TensorSpec& tensor : *side) {
      for (int64_t& dim : tensor.dims) dim = small.emplace(dim, std::ssize(small) + 1).first->second;
    }
  }
  return entry;
}

std::string tensors_text(const std::vector<TensorSpec>& tensors) {
  std::string text;
  for (const TensorSpec& tensor : tensors)
    text += fmt::format("{}{}[{}]", text.empty() ? "" : ", ", tensor.type, fmt::join(tensor.dims, ","));
  return text;
}

}  // namespace

CellType ListedEntry::type() const {
  return {element_type_named(entry.inputs[0].type).value_or(ElementType::undefined)};
}

std::string ListedEntry::text() const {
  std::string text = fmt::format("{} entry {}: {} -> {}", entry.op, index, tensors_text(entry.inputs),
                                 tensors_text(entry.outputs));
  for (const npu::preload::AttributeSpec& attribute : entry.attributes)
    text += fmt::format(", {}={}", attribute.name, trimmed(attribute.value));
  return text;
}

std::vector<ListedEntry> listed_entries(std::vector<Entry> valid) {
  std::vector<ListedEntry> entries;
  entries.reserve(valid.size());
  for (Entry& entry : valid) {
    const bool follows = !entries.empty() && entries.back().entry.op == entry.op;
    entries.push_back({std::move(entry), follows ? entries.back().index + 1 : 0});
  }
  return entries;
}

std::string EntryCaseId::text() const {
  return fmt::format("{}-entry{}-{}-{}-{}-s{}-g{}", qualified_name(kEntryDomain, listed->entry.op),
                     listed->index, listed->type().name(), name_of(theme), ordinal, seed,
                     generator_version_of(listed->entry));
}

EntryCaseId EntryCaseId::parse(std::string_view text, const std::vector<ListedEntry>& entries) {
  std::vector<std::string_view> parts = parts_of_id(text);
  parts.resize(std::max<size_t>(parts.size(), 7));
  const auto index = number_after("entry", parts[1]);
  const auto* const theme = std::ranges::find(kEntryThemes, parts[3], [](Theme t) { return name_of(t); });
  const auto ordinal = number_after("", parts[4]);
  const auto seed = number_after("s", parts[5]);
  if (!index || theme == kEntryThemes.end() || !ordinal || !seed)
    raise<InputError>("'{}' is neither a folder nor an id like vision.Add-entry0-uint8-basic-0-s1-g1", text);
  const auto found = std::ranges::find_if(entries, [&](const ListedEntry& listed) {
    return listed.index == *index && qualified_name(kEntryDomain, listed.entry.op) == parts[0];
  });
  if (found == entries.end()) raise<InputError>("the preload file has no entry {} of {}", *index, parts[0]);
  const EntryCaseId id{&*found, *theme, *ordinal, *seed};
  if (id.text() != text) {
    raise<InputError>("'{}' is from another file or another version of the generator: that case is now {}",
                      text, id.text());
  }
  return id;
}

Case EntryCaseId::make_case(const Profile& profile) const {
  if (const std::string obstacle = obstacle_to(listed->entry); !obstacle.empty())
    throw NoExpectation(obstacle);
  Choices choices = choices_of(*this);
  Draft draft = draft_of(*this, choices);
  give_all_at_run_time(draft);
  return case_with_expectation(std::move(draft.model), std::move(draft.inputs), profile);
}

EntryPlan::EntryPlan(const std::vector<ListedEntry>& entries, const Selection& selection, Level level,
                     uint64_t seed)
    : level_(level), seed_(seed) {
  for (const ListedEntry& listed : entries) {
    if (!selection.has_op(kEntryDomain, listed.entry.op) || !selection.has_opset(1) ||
        !selection.has_type(schema_of(listed.entry), listed.type()))
      continue;
    const bool has_choices = std::ranges::count(kOperatorsWithChoices, listed.entry.op) > 0;
    planned_.push_back({size_, &listed, has_choices ? &ordinals_of_choices(listed) : nullptr});
    size_ += cases_of(planned_.back()).size();
  }
}

// The first case with each of the sets of attributes that can be drawn.
const std::set<uint64_t>& EntryPlan::ordinals_of_choices(const ListedEntry& listed) {
  const ListedEntry miniature{miniature_of(listed.entry)};
  const auto [known, is_new] = choices_by_miniature_.try_emplace(miniature.entry);
  std::set<std::string> seen;
  for (uint64_t ordinal = 0; is_new && ordinal < kDrawsForChoices; ++ordinal) {
    const EntryCaseId id{&miniature, Theme::basic, ordinal, seed_};
    Choices choices = choices_of(id);
    Draft draft = draft_of(id, choices);
    std::string drawn;
    for (const Attribute& attribute : draft.node().attributes) drawn += to_text(attribute.value) + ";";
    if (seen.insert(drawn).second) known->second.insert(ordinal);
  }
  return known->second;
}

std::vector<EntryCaseId> EntryPlan::cases_of(const Planned& planned) const {
  const Entry& entry = planned.listed->entry;
  // Its one case says why it is untested.
  if (!obstacle_to(entry).empty()) return {{planned.listed, Theme::basic, 0, seed_}};
  const int64_t basic = kBasicCasesOfEntry.at(static_cast<size_t>(level_)) * kElementsAtFullCount /
                        std::max(largest_tensor(entry), kElementsAtFullCount);
  std::vector<EntryCaseId> cases;
  for (const Theme theme : kEntryThemes) {
    std::set<uint64_t> ordinals{0};
    for (int64_t i = 1; i < (theme == Theme::basic ? basic : basic / 2); ++i) ordinals.insert(i);
    if (theme == Theme::basic && planned.choices != nullptr)
      ordinals.insert(planned.choices->begin(), planned.choices->end());
    for (const uint64_t ordinal : ordinals) cases.push_back({planned.listed, theme, ordinal, seed_});
  }
  return cases;
}

EntryCaseId EntryPlan::operator[](uint64_t index) const {
  const Planned& planned = *std::prev(std::ranges::upper_bound(planned_, index, {}, &Planned::first_index));
  return cases_of(planned).at(index - planned.first_index);
}

}  // namespace opcert
