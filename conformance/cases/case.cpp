#include "conformance/cases/case.h"

#include "conformance/cases/defects.h"
#include "reference/values/onnx_io.h"

namespace opcert {
namespace {

constexpr uint64_t kMaxDraws = 200;
// Keeps a run small in memory, whatever an edit of the shrinker asks for.
constexpr int64_t kMaxGeneratedElements = int64_t{1} << 20;

void declare_inputs(Model& model, const Values& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) model.inputs[i].type = type_of(inputs[i]);
}

// Lengths that were left open stay so.
void declare_output(ValueType& declared, const ExpectedValue& output) {
  const bool open =
      output.tensor.has_free_shape() || (declared.shape && std::ranges::count(*declared.shape, -1) > 0);
  declared = type_of(output);
  if (open && declared.shape) declared.shape->assign(declared.shape->size(), -1);
}

std::optional<Case> spoil(const Draft& draft, const Case& valid, Choices& choices) {
  Case test{.model = valid.model, .inputs = valid.inputs};
  test.defect = add_defect(test.model, test.inputs, draft, choices);
  if (!test.defect) return std::nullopt;
  declare_inputs(test.model, test.inputs);
  for (NamedType& output : test.model.outputs) {
    if (output.type.shape) output.type.shape->assign(output.type.shape->size(), -1);
  }
  test.serialized = serialize_model(test.model);
  return test;
}

Draft drafted(const CaseId& id, Choices& choices) {
  Draft draft(*id.schema, id.opset, id.type, id.theme == Theme::invalid ? Theme::basic : id.theme, choices);
  if (id.chain != nullptr) {
    ChainDraft chain(draft);
    id.chain->generate(chain);
    chain.finish();
  } else {
    find_generator(*id.schema)->generate(draft);
    draft.finish();
  }
  return draft;
}

Choices choices_of_draw(const CaseId& id, uint64_t draw) {
  CaseId first = id;
  first.ordinal = 0;
  return {mix(mix(0, first.text()), draw), id.ordinal};
}

}  // namespace

int64_t Case::element_count() const {
  int64_t count = 0;
  const auto add = [&](const auto& tensor) { count += tensor.size(); };
  for (const Value& input : inputs) for_each_tensor(input, add);
  for (const auto& [name, tensor] : model.initializers) add(tensor);
  for (const ExpectedValue& output : expected.outputs) for_each_tensor(output, add);
  return count;
}

Case case_with_expectation(Model model, Values inputs, const Profile& profile) {
  Case test{.model = std::move(model), .inputs = std::move(inputs)};
  test.expected = evaluate(test.model, test.inputs, profile);
  if (!test.expected.unfair.empty()) throw NoExpectation(test.expected.unfair);
  declare_inputs(test.model, test.inputs);
  for (size_t i = 0; i < test.model.outputs.size(); ++i)
    declare_output(test.model.outputs[i].type, test.expected.outputs[i]);
  test.serialized = serialize_model(test.model);
  return test;
}

std::optional<Case> make_valid_case(Model model, Values inputs, const Profile& profile) {
  try {
    const ElementLimit limit(kMaxGeneratedElements);
    return case_with_expectation(std::move(model), std::move(inputs), profile);
  } catch (const NoExpectation&) {
    return std::nullopt;
  }
}

std::optional<Case> draw_case(const CaseId& id, Choices& choices, const Profile& profile) {
  const bool invalid = id.theme == Theme::invalid;
  Draft draft = drafted(id, choices);
  auto valid = make_valid_case(std::move(draft.model), std::move(draft.inputs), profile);
  return valid && invalid ? spoil(draft, *valid, choices) : std::move(valid);
}

GeneratedCase generate_case(const CaseId& id, const Profile& profile) {
  for (uint64_t draw = 0; draw < kMaxDraws; ++draw) {
    Choices choices = choices_of_draw(id, draw);
    try {
      if (auto test = draw_case(id, choices, profile)) return {std::move(*test), choices.tape()};
    } catch (const InvalidModel& error) {
      raise<std::logic_error>("the generator made an invalid model for {}: {}", id.text(), error.what());
    }
  }
  raise<std::logic_error>("the generator finds no fair case for {}", id.text());
}

Case first_draw(const CaseId& id) {
  Choices choices = choices_of_draw(id, 0);
  Draft draft = drafted(id, choices);
  declare_inputs(draft.model, draft.inputs);
  return {.model = std::move(draft.model), .inputs = std::move(draft.inputs)};
}

}  // namespace opcert
