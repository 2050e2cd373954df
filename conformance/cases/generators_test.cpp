#include <gmock/gmock.h>

#include "conformance/cases/case.h"
#include "conformance/cases/plan.h"
#include "reference/engine/onnx_library.h"
#include "reference/values/files.h"
#include "reference/values/onnx_io.h"
#include "reference/values/text.h"

namespace opcert {
namespace {

using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::ThrowsMessage;

void for_each_case(const std::vector<SelectedSchema>& schemas, Level level,
                   const std::function<void(const CaseId&, Case)>& visit,
                   const std::vector<CaseId>& chains = {}) {
  const Plan plan(schemas, level, 1, chains);
  for (uint64_t i = 0; i < plan.size(); ++i) visit(plan[i], generate_case(plan[i], {}).test);
}

// OPCERT_OPS=Conv,MaxPool narrows these tests while a generator is being written.
std::vector<SelectedSchema> schemas_under_test(Selection selection = {}) {
  if (const char* names = std::getenv("OPCERT_OPS")) selection.add_ops(names);
  std::vector<SelectedSchema> schemas = select_schemas(selection);
  std::erase_if(schemas, [](const SelectedSchema& entry) { return entry.schema->deprecated; });
  return schemas;
}

uint64_t digest_of(uint64_t digest, const Case& test) {
  for (const Value& input : test.inputs) digest = mix(digest, serialize_value("", input));
  return mix(digest, test.serialized);
}

TEST(Choices, AShortSeriesGivesEveryAnswer) {
  std::set<uint64_t> answers;
  for (uint64_t ordinal = 0; ordinal < 7; ++ordinal) answers.insert(Choices(42, ordinal).below("mode", 7));
  EXPECT_EQ(answers.size(), 7);
}

TEST(Generators, EveryValidCaseOfAStandardOperatorPassesTheOnnxChecker) {
  int64_t checked = 0;
  std::set<const Schema*> reported;
  const Level level = std::getenv("OPCERT_OPS") != nullptr ? Level::standard : Level::quick;
  for_each_case(schemas_under_test(), level, [&](const CaseId& id, const Case& test) {
    if (test.defect || !is_standard(*id.schema)) return;
    // Inference fails inside its function body, for ONNX's own test of it too.
    const bool infers_shapes = id.schema->name != "MeanVarianceNormalization";
    const auto objection = onnx_checker_objection(test.serialized, infers_shapes);
    if (objection && reported.insert(id.schema).second) ADD_FAILURE() << id.text() << ": " << *objection;
    ++checked;
  });
  if (checked == 0 && level == Level::standard) GTEST_SKIP() << "OPCERT_OPS names no standard operator";
  EXPECT_GT(checked, 0);
}

TEST(Generators, EveryChainIsWhatItsNameSaysAndPassesTheOnnxChecker) {
  std::set<const Chain*> seen;
  const auto check = [&](const CaseId& id, const Case& test) {
    std::vector<std::string> ops(test.model.nodes.size());
    std::ranges::transform(test.model.nodes, ops.begin(), &GraphNode::op_type);
    ASSERT_EQ(ops, id.chain->operators());
    ASSERT_EQ(onnx_checker_objection(test.serialized), std::nullopt) << id.text();
    ASSERT_EQ(CaseId::parse(id.text()).chain, id.chain);
    seen.insert(id.chain);
  };
  for_each_case({}, Level::standard, check, select_chains({}));
  EXPECT_EQ(seen.size(), all_chains().size());
}

// An id must name the same case on every machine and in every release. If a generator, or a helper that it
// uses, has to change, raise its version and record the new digest: OPCERT_RECORD_DIGESTS=1 writes the file.
TEST(Generators, CasesChangeOnlyWithTheirVersion) {
  std::map<std::string, uint64_t> digests;
  using enum ElementType;
  std::vector<SelectedSchema> schemas =
      select_schemas({.types = {float32, float16, int64, uint8, boolean, string}});
  // Its files come from the encoders that are installed.
  std::erase_if(schemas, [](const SelectedSchema& entry) { return entry.schema->name == "ImageDecoder"; });
  for (SelectedSchema& entry : schemas) entry.opsets.resize(1);
  const auto add = [&](const CaseId& id, const Case& test) {
    uint64_t& digest = digests[fmt::format("{}\tg{}", id.name(), id.generator_version())];
    digest = digest_of(digest, test);
  };
  for_each_case(schemas, Level::quick, add, select_chains({}));
  std::string text;
  for (const auto& [name, digest] : digests) text += fmt::format("{}\t{:016x}\n", name, digest);
  constexpr const char* kRecord = "conformance/cases/digests.tsv";
  if (std::getenv("OPCERT_RECORD_DIGESTS") != nullptr) write_file(kRecord, text);
  EXPECT_EQ(text, read_file(kRecord, kMaxSettingsBytes));
}

TEST(Generators, AnIdAloneRebuildsItsCaseUnderAnyProfile) {
  const Plan plan(schemas_under_test(), Level::standard, 77);
  const Profile other{.general = {.coordinates = Precision::float16, .flush_to_zero = false}};
  for (uint64_t i = 0; i < plan.size(); i += 97) {
    const GeneratedCase original = generate_case(plan[i], {});
    const CaseId parsed = CaseId::parse(plan[i].text());
    EXPECT_EQ(digest_of(0, generate_case(parsed, other).test), digest_of(0, original.test)) << parsed.text();
    Choices replayed(original.tape);
    EXPECT_EQ(digest_of(0, draw_case(parsed, replayed, {}).value_or(Case{})), digest_of(0, original.test))
        << parsed.text();
  }
}

void note_features(const CaseId& id, Case test, std::set<std::string>& seen) {
  if (test.defect) {
    seen.insert(test.defect->kind);
    return;
  }
  const GraphNode& node = test.model.nodes[0];
  for (const AttributeSchema& attribute : id.schema->attributes) {
    const AttributeValue* value = node.find(attribute.name);
    seen.insert({attribute.name + (value != nullptr ? " given" : " omitted"),
                 value != nullptr ? to_text(*value) : ""});
  }
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (node.inputs[i].empty()) continue;
    const std::string& name = id.schema->inputs[std::min(i, id.schema->inputs.size() - 1)].name;
    seen.insert(name + (test.model.initializers.contains(node.inputs[i]) ? " constant" : " run-time"));
  }
  for (size_t i = 0; i < std::min(node.outputs.size(), id.schema->outputs.size()); ++i) {
    if (!node.outputs[i].empty()) seen.insert(id.schema->outputs[i].name + " produced");
  }
  for (const Tensor* tensor : given_tensors(test.model, test.inputs)) {
    if (tensor->size() == 0) seen.insert("empty");
    if (tensor->rank() == 0) seen.insert("rank 0");
  }
}

std::set<std::string> features_of(const SelectedSchema& cell) {
  std::set<std::string> seen;
  for_each_case({cell}, Level::standard,
                [&](const CaseId& id, Case test) { note_features(id, std::move(test), seen); });
  return seen;
}

std::set<std::string> features_required_of(const Schema& schema) {
  std::set<std::string> required;
  for (const AttributeSchema& attribute : schema.attributes) {
    required.insert(attribute.name + " given");
    if (!attribute.required) required.insert(attribute.name + " omitted");
  }
  for (const Parameter& input : schema.inputs)
    required.insert({input.name + " constant", input.name + " run-time"});
  for (const Parameter& output : schema.outputs) required.insert(output.name + " produced");
  for (const std::string_view feature : find_generator(schema)->impossible)
    required.erase(std::string(feature));
  return required;
}

TEST(Generators, EachVersionMeetsEveryAttributeAndOutputAndBothKindsOfOperand) {
  for (SelectedSchema entry : schemas_under_test()) {
    ASSERT_NE(find_generator(*entry.schema), nullptr)
        << entry.schema->name << "-" << entry.schema->since_version;
    entry.opsets.resize(1);
    const Plan plan({entry}, Level::standard, 1);
    std::set<std::string> missing = features_required_of(*entry.schema);
    for (uint64_t i = 0; i < plan.size() && !missing.empty(); ++i) {
      if (plan[i].theme == Theme::large || plan[i].theme == Theme::invalid) continue;
      std::set<std::string> seen;
      note_features(plan[i], generate_case(plan[i], {}).test, seen);
      for (const std::string& feature : seen) missing.erase(feature);
    }
    EXPECT_THAT(missing, testing::IsEmpty()) << entry.schema->name << "-" << entry.schema->since_version;
  }
}

TEST(Generators, ResizeMeetsEveryModeAndEveryKindOfDefect) {
  EXPECT_THAT(features_of(select_schemas({{"Resize"}, {19}, {ElementType::float32}}).at(0)),
              IsSupersetOf({R"("half_pixel")",
                            R"("half_pixel_symmetric")",
                            R"("pytorch_half_pixel")",
                            R"("align_corners")",
                            R"("asymmetric")",
                            R"("tf_crop_and_resize")",
                            R"("round_prefer_floor")",
                            R"("round_prefer_ceil")",
                            R"("floor")",
                            R"("ceil")",
                            R"("stretch")",
                            R"("not_larger")",
                            R"("not_smaller")",
                            "empty",
                            "duplicate attribute",
                            "mistyped attribute",
                            "attribute out of range",
                            "attribute beyond 32 bits",
                            "attribute that the opset lacks",
                            "impossible shape",
                            "wrong number of inputs"}));
  EXPECT_THAT(features_of(select_schemas({{"Div"}, {14}, {ElementType::int8}}).at(0)),
              IsSupersetOf({"rank 0", "empty"}));
}

TEST(Plan, CountsTheStandardsCellsAndRunsEverySelectedOpset) {
  size_t cells = 0;
  for (const SelectedSchema& entry : select_schemas({})) {
    if (is_standard(*entry.schema) && !entry.schema->deprecated) cells += entry.types.size();
  }
  EXPECT_EQ(cells, 6690);
  const Plan plan(select_schemas({.ops = {"Div"}}), Level::quick, 1);
  std::set<int64_t> opsets;
  for (uint64_t i = 0; i < plan.size(); ++i) opsets.insert(plan[i].opset);
  EXPECT_EQ(opsets.size(), 21);
}

TEST(Plan, AVersionThatTheReferenceHasNotReadGetsNoCases) {
  Schema newer = *schema_in_force(kOnnxDomain, "Div", 14);
  EXPECT_NE(find_generator(newer), nullptr);
  newer.since_version = 28;
  EXPECT_EQ(find_generator(newer), nullptr);
}

TEST(CaseId, SaysWhichPartIsWrong) {
  EXPECT_THAT([] { CaseId::parse("Div-13-int8-basic-0-s1-g1"); },
              ThrowsMessage<InputError>(HasSubstr("does not take 'int8'")));
  EXPECT_THAT([] { CaseId::parse("Div-14-int8-odd-0-s1-g1"); },
              ThrowsMessage<InputError>(HasSubstr("no 'odd' cases")));
  EXPECT_THAT([] { CaseId::parse("Div-14-int8-basic-0-s1-g999"); },
              ThrowsMessage<InputError>(HasSubstr("another version")));
}

}  // namespace
}  // namespace opcert
