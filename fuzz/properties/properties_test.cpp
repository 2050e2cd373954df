// One file, because RapidCheck's headers are slow to compile. RC_PARAMS sets the seed and the number of
// draws.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include "conformance/runner/judge.h"
#include "conformance/runner/own_files.h"
#include "fuzz/properties/drawn_case.h"
#include "reference/values/onnx_io.h"

namespace opcert::properties {
namespace {

using Text = std::string;

template <class Property>
void holds_for(const rc::Gen<DrawnCase>& cases, const Property& property) {
  rc::detail::checkGTest([&] { property((*cases).test); });
}

Values on_device(const Case& test, PortClient& port = device()) {
  const Execution execution = port.execute(test);
  RC_ASSERT(execution.message + execution.fault_message == "");
  return execution.outputs;
}

bool identical(const Values& a, const Values& b) { return !compare(expect_exactly(a), b).violation; }

Case rebuilt(const Model& model, const Values& inputs) {
  auto test = make_valid_case(model, inputs, device_profile());
  RC_ASSERT(test.has_value());
  return std::move(test).value_or(Case{});
}

Tensor& first_operand(Case& test) {
  const auto constant = test.model.initializers.find(test.model.nodes[0].inputs[0]);
  return constant != test.model.initializers.end() ? constant->second : test.inputs[0].tensor;
}

std::vector<std::string> device_operators() {
  std::set<std::string> names;
  for (const SelectedSchema& entry : device_claim().within(select_schemas({})))
    names.insert(qualified_name(entry.schema->domain, entry.schema->name));
  return {names.begin(), names.end()};
}

class EveryOperator : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Device, EveryOperator, testing::ValuesIn(device_operators()), [](const auto& named) {
  std::string name = named.param;
  std::ranges::replace(name, '.', '_');
  return name;
});

TEST_P(EveryOperator, AgreesWithTheReference) {
  holds_for(cases_of({.ops = {GetParam()}}, [](Theme theme) { return theme != Theme::large; }),
            [](const Case& test) {
              const Outcome outcome =
                  judge(test, device().execute(test), {.profile = device_profile(), .strict = true});
              if (is_failure(outcome.verdict) || outcome.verdict == Verdict::unsupported)
                RC_FAIL(outcome.message);
            });
}

TEST(Device, GivesTheSameBitsOnOneThreadAndOnMany) {
  const auto with_threads = [](const char* count) {
    PortSpec spec = own_port("device");
    spec.open.options = {{"threads", count}};
    return PortClient(spec);
  };
  PortClient one = with_threads("1");
  PortClient many = with_threads("3");
  // Large cases are slow to draw, so these are few and fixed.
  const Plan plan(device_claim().within(select_schemas(
                      {.opsets = {9, 27}, .types = {ElementType::float32, ElementType::int8}})),
                  Level::standard, 2);
  int compared = 0;
  for (uint64_t i = 0; i < plan.size(); ++i) {
    if (plan[i].theme != Theme::large) continue;
    const Case test = generate_case(plan[i], {}).test;
    if (!device_claim().covers(plan[i], test)) continue;
    EXPECT_TRUE(identical(on_device(test, one), on_device(test, many))) << plan[i].text();
    ++compared;
  }
  EXPECT_GT(compared, 200);
}

struct Respelling {
  std::string name;
  std::string op;
  std::string from_opsets;
  int64_t to_opset;
  std::function<void(Model&)> adjust = [](Model&) {};
};

void make_resize_13(Model& model) {
  GraphNode& node = model.nodes[0];
  node.op_type = "Resize";
  node.inputs.insert(node.inputs.begin() + 1, "");
  node.set("coordinate_transformation_mode", Text("asymmetric"));
  node.set("nearest_mode", Text("floor"));
}

void move_scales_to_an_input(Model& model) {
  GraphNode& node = model.nodes[0];
  const auto scales = std::get<std::vector<float>>(*node.find("scales"));
  model.initializers["scales"] =
      Tensor::of(ElementType::float32, {std::ssize(scales)}, {scales.begin(), scales.end()});
  node.erase("scales");
  node.inputs.emplace_back("scales");
}

class AcrossOpsets : public testing::TestWithParam<Respelling> {};
INSTANTIATE_TEST_SUITE_P(
    Both, AcrossOpsets,
    testing::Values(Respelling{"Div", "Div", "7-13", 27}, Respelling{"Reshape", "Reshape", "7-24", 25},
                    Respelling{"SplitToSequence", "SplitToSequence", "11", 24},
                    Respelling{"RoiAlign10", "RoiAlign", "10", 22,
                               [](Model& model) {
                                 model.nodes[0].set("coordinate_transformation_mode",
                                                    Text("output_half_pixel"));
                               }},
                    Respelling{"Upsample7", "Upsample", "7", 9, move_scales_to_an_input},
                    Respelling{"Upsample9", "Upsample", "9", 13, make_resize_13},
                    Respelling{"Resize10", "Resize", "10", 13, make_resize_13},
                    Respelling{"Resize13", "Resize", "13-18", 19},
                    Respelling{"NPURoiAlign", "NPURoiAlign", "1", 18,
                               [](Model& model) { model.nodes[0].domain = kOnnxDomain; }}),
    [](const auto& named) { return named.param.name; });

TEST_P(AcrossOpsets, TheSameComputationAgrees) {
  holds_for(cases_of(GetParam().op, GetParam().from_opsets), [](const Case& older) {
    Model model = older.model;
    model.opsets[Text(kOnnxDomain)] = GetParam().to_opset;
    GetParam().adjust(model);
    const Case newer = rebuilt(model, older.inputs);
    RC_ASSERT(identical(nominal_values(older.expected.outputs), nominal_values(newer.expected.outputs)));
    RC_ASSERT(identical(on_device(older), on_device(newer)));
  });
}

TEST(Laws, SplittingAndConcatenatingGivesTheInputBack) {
  holds_for(cases_of("SplitToSequence"), [](Case test) {
    const Tensor& whole = first_operand(test);
    const AttributeValue* given = test.model.nodes[0].find("axis");
    const int64_t axis = ((given != nullptr ? std::get<int64_t>(*given) : 0) + whole.rank()) % whole.rank();
    const int64_t rows = element_count({whole.shape().begin(), whole.shape().begin() + axis});
    const Values chunks = on_device(test)[0].items;
    Tensor joined(whole.type(), whole.shape());
    int64_t next = 0;
    for (int64_t row = 0; row < rows; ++row) {
      for (const Value& chunk : chunks) {
        const int64_t length = chunk.tensor.size() / rows;
        RC_ASSERT(next + length <= joined.size());
        for (int64_t i = 0; i < length; ++i) joined.set_raw(next++, chunk.tensor.raw(row * length + i));
      }
    }
    RC_ASSERT(next == whole.size());
    RC_ASSERT(identical({whole}, {joined}));
  });
}

TEST(Laws, ReshapingAndBackGivesTheInput) {
  holds_for(cases_of("Reshape", "14-27"), [](Case test) {
    const Tensor original = first_operand(test);
    Model model = test.model;
    model.initializers["original shape"] = Tensor::list(ElementType::int64, original.shape());
    model.nodes.push_back({.op_type = "Reshape",
                           .inputs = {model.outputs[0].name, "original shape"},
                           .outputs = {"back"},
                           .attributes = {{"allowzero", int64_t{1}}}});
    model.outputs = {{.name = "back"}};
    RC_ASSERT(identical({original}, on_device(rebuilt(model, test.inputs))));
  });
}

Tensor channels_last(const Tensor& nchw) {
  Tensor nhwc(nchw.type(), {nchw.dim(0), nchw.dim(2), nchw.dim(3), nchw.dim(1)});
  for_each_index(nhwc.shape(), [&](const Index& i, int64_t offset) {
    nhwc.set_raw(offset, nchw.raw(offset_of({i[0], i[3], i[1], i[2]}, nchw.shape())));
  });
  return nhwc;
}

TEST(Laws, NchwAndNhwcUpsampleAlike) {
  holds_for(cases_of("UpsampleNearest"), [](Case test) {
    const AttributeValue* layout = test.model.nodes[0].find("layout");
    RC_PRE(first_operand(test).rank() == 4 && (layout == nullptr || std::get<Text>(*layout) == "NCHW"));
    const Tensor channels_first = on_device(test)[0].tensor;
    first_operand(test) = channels_last(first_operand(test));
    test.model.nodes[0].set("layout", Text("NHWC"));
    RC_ASSERT(identical({channels_last(channels_first)}, on_device(rebuilt(test.model, test.inputs))));
  });
}

}  // namespace
}  // namespace opcert::properties
