#include "conformance/cases/vision/entry_cases.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "conformance/cases/case.h"
#include "conformance/cases/plan.h"
#include "conformance/cases/vision/drawn_entries.h"
#include "device/preload/rules.h"
#include "reference/accuracy/compare.h"

namespace opcert {
namespace {

using npu::preload::AttributeSpec;
using npu::preload::Entry;
using npu::preload::TensorSpec;

std::string joined(const auto& items, const auto& text_of) {
  std::vector<std::string> texts(items.size());
  std::ranges::transform(items, texts.begin(), text_of);
  return fmt::to_string(fmt::join(texts, ";"));
}

std::string shape_text(const TensorSpec& tensor) { return fmt::to_string(fmt::join(tensor.dims, ",")); }

std::string as_preload_file(const Entry& entry) {
  std::string keys =
      fmt::format(R"("input_shape": "{}", "input_type": "{}", "output_shape": "{}", "output_type": "{}")",
                  joined(entry.inputs, shape_text), joined(entry.inputs, &TensorSpec::type),
                  joined(entry.outputs, shape_text), joined(entry.outputs, &TensorSpec::type));
  if (!entry.attributes.empty()) {
    keys += fmt::format(R"(, "attr_name": "{}", "attr_type": "{}", "attr_val": "{}")",
                        joined(entry.attributes, &AttributeSpec::name),
                        joined(entry.attributes, &AttributeSpec::type),
                        joined(entry.attributes, &AttributeSpec::value));
  }
  return fmt::format(R"({{"Operations": [{{"name": "{}", "preload_list": [{{{}}}]}}]}})", entry.op, keys);
}

// Valid by the format's rules, and a case with the entry's outputs, most of whose elements are judged.
void expect_conclusive_case(const Entry& entry, Theme theme, uint64_t ordinal) {
  const std::string file = as_preload_file(entry);
  SCOPED_TRACE(fmt::format("{} {}: {}", name_of(theme), ordinal, file));
  for (const auto& problem : npu::preload::read_configuration(file).problems) FAIL() << problem.message;
  Choices choices(7, ordinal);
  Draft draft(*schema_in_force("vision", entry.op, 1), 1, {element_type_named(entry.inputs[0].type).value()},
              theme, choices);
  draft_entry(draft, entry);
  const ExpectedValues outputs = case_with_expectation(draft.model, draft.inputs, {}).expected.outputs;
  ASSERT_EQ(outputs.size(), entry.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    EXPECT_EQ(outputs[i].tensor.shape(), entry.outputs[i].dims);
    EXPECT_EQ(name_of(outputs[i].tensor.type()), entry.outputs[i].type);
  }
  EXPECT_FALSE(compare(outputs, nominal_values(outputs)).inconclusive());
}

std::vector<SelectedSchema> vision_schemas() {
  std::vector<SelectedSchema> schemas = select_schemas({});
  std::erase_if(schemas, [](const SelectedSchema& entry) { return entry.schema->domain != "vision"; });
  return schemas;
}

TEST(VisionEntries, TheOperatorsAreThoseOfTheFormatThatRun) {
  std::set<std::string_view> running;
  for (const std::string_view name : npu::preload::operator_names()) {
    if (npu::preload::find_rule(name)->runs) running.insert(name);
  }
  std::set<std::string_view> defined;
  for (const SelectedSchema& entry : vision_schemas()) defined.insert(entry.schema->name);
  EXPECT_EQ(defined, running);
  EXPECT_EQ(defined.size(), 33);
}

TEST(VisionEntries, EveryDrawnOneIsValidAndGivesAConclusiveCase) {
  const Plan plan(vision_schemas(), Level::standard, 1);
  for (uint64_t i = 0; i < plan.size(); ++i) {
    const CaseId id = plan[i];
    if (id.theme == Theme::invalid || id.theme == Theme::sweep || id.theme == Theme::large) continue;
    Choices choices(mix(i - id.ordinal, 1), id.ordinal);
    Draft draft(*id.schema, id.opset, id.type, id.theme, choices);
    expect_conclusive_case(vision::draw_entry(draft), id.theme, i);
  }
}

Entry with_floats(const std::string& op, const std::string& type,
                  const std::map<std::string, std::string>& values) {
  const npu::preload::Rule& rule = *npu::preload::find_rule(op);
  const TensorSpec tensor{{9, 7}, type};
  Entry entry{op, std::vector(rule.inputs.most, tensor), {tensor}};
  for (const auto& attribute : rule.attributes) {
    const std::string name(attribute.name);
    entry.attributes.push_back({name, std::string(attribute.type), values.at(name)});
  }
  return entry;
}

TEST(VisionEntries, DataFitsAwkwardAttributesAndLongAxes) {
  for (const std::string type : {"uint8", "float16", "float"}) {
    const std::vector<Entry> entries{
        with_floats("AddWeighted", type, {{"alpha", "1.2"}, {"beta", "1.0"}, {"gamma", "1.1"}}),
        with_floats("AddWeighted", type, {{"alpha", "-40"}, {"beta", "3e4"}, {"gamma", "250"}}),
        with_floats("ScaleAdd", type, {{"scale", "-300.5f"}}),
        with_floats("Rescale", type, {{"scale", "0.0039"}, {"bias", "-0.5"}}),
        with_floats("Multiply", type, {{"scale", "5000"}}),
        with_floats("Multiply", type, {{"scale", "-2"}}),
        with_floats("ThresholdBinary", type, {{"thresh", "20"}, {"maxVal", "1000"}}),
        with_floats("ThresholdBinary", type, {{"thresh", "1e30"}, {"maxVal", "1"}}),
        {"Reduce", {{{1, 3000, 2, 1}, type}}, {{{1, 2, 1}, type}}},
        {"Reduce", {{{3, 640}, type}}, {{{3}, type}}}};
    for (const Entry& entry : entries) {
      for (const Theme theme : {Theme::basic, Theme::special, Theme::typical}) {
        for (uint64_t ordinal = 0; ordinal < 4; ++ordinal) expect_conclusive_case(entry, theme, ordinal);
      }
    }
  }
}

TEST(VisionEntries, EveryConversionIsConclusive) {
  const std::vector<CellType> types = schema_in_force("vision", "ConvertTo", 1)->cell_types();
  ASSERT_EQ(types.size(), 12);
  uint64_t ordinal = 0;
  for (const CellType& from : types) {
    for (const CellType& to : types) {
      if (from == to) continue;
      for (const Theme theme : {Theme::basic, Theme::special, Theme::typical})
        expect_conclusive_case({"ConvertTo", {{{5}, from.name()}}, {{{5}, to.name()}}}, theme, ++ordinal);
    }
  }
}

TEST(VisionEntries, DivideMeetsEveryPairOfBytesAtEachScale) {
  const Plan plan(select_schemas({.ops = {"Divide"}, .types = {ElementType::uint8}}), Level::standard, 1);
  std::map<float, size_t> pairs_by_scale;
  for (uint64_t i = 0; i < plan.size(); ++i) {
    if (plan[i].theme != Theme::sweep) continue;
    const Case test = generate_case(plan[i], {}).test;
    std::set<std::pair<Real, Real>> pairs;
    for (int64_t k = 0; k < test.inputs[0].tensor.size(); ++k) {
      if (test.inputs[1].tensor.real(k) != 0)
        pairs.emplace(test.inputs[0].tensor.real(k), test.inputs[1].tensor.real(k));
    }
    EXPECT_EQ(compare(test.expected.outputs, nominal_values(test.expected.outputs)).unjudged, 0);
    pairs_by_scale[std::get<float>(*test.model.nodes[0].find("scale"))] = pairs.size();
  }
  for (const float scale : {1.0F, 2.0F, 255.0F, 0.3F, 37.5F})
    EXPECT_EQ(pairs_by_scale[scale], 65280) << scale;
}

}  // namespace
}  // namespace opcert
