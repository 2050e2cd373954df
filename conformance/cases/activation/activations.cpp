#include <algorithm>

#include "conformance/cases/common/elementwise_operands.h"
#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

void input_around(Draft& draft, std::vector<Real> landmarks) {
  draft.input(function_arguments(draft, {.landmarks = std::move(landmarks)}));
}

void plain(Draft& draft) { input_around(draft, {0, 1}); }

// A slope above 1 or below 0 finds a port that takes max(x, alpha * x).
void leaky_relu(Draft& draft) {
  draft.optional_attribute<float>("alpha", {0.2F, 0, 1, 2.5F, -0.3F});
  plain(draft);
}

void prelu(Draft& draft) {
  Shape shape = draft.shape(0, 5);
  Shape slope_shape = shape_broadcastable_to(draft, shape);
  if (shape.size() > 2 && draft.is(Theme::basic) && draft.one_in("list as long as the channels", 3)) {
    // Version 6 laid such a list along the channels. Broadcasting lays it along the last axis.
    shape[1] = shape.back() = std::max<int64_t>(shape[1], 2);
    slope_shape = {shape.back()};
  } else if (shape.size() > 2 && (draft.is(Theme::typical) || draft.one_in("slope per channel", 4))) {
    slope_shape.assign(shape.size() - 1, 1);
    slope_shape[0] = shape[1];
  }
  Tensor x = draft.numbers("X", shape);
  Tensor slopes = draft.numbers("slope", slope_shape);
  if (is_integer(draft.type()))
    keep_results_in_range(x, slopes, [](Real v, Real slope) { return v < 0 ? v * slope : 0; });
  draft.input(x);
  draft.setting(slopes);
}

void elu(Draft& draft) {
  draft.optional_attribute<float>("alpha", {2, 0.1F, 0, -1.3F});
  plain(draft);
}

void selu(Draft& draft) {
  draft.optional_attribute<float>("gamma", {3, 0.7F, -1});
  elu(draft);
}

void celu(Draft& draft) {
  draft.optional_attribute<float>("alpha", {2, 0.3F, 10, -1.5F});
  plain(draft);
}

void gelu(Draft& draft) {
  draft.optional_attribute<std::string>("approximate", {"none", "tanh"});
  draft.input(function_arguments(draft, {.reach = 12, .landmarks = {0, 0.75, 2.7L}}));
}

void hard_sigmoid(Draft& draft) {
  const Real alpha = draft.optional_attribute<float>("alpha", {0.5F, 1.0F / 6, -0.3F});
  const Real beta = draft.optional_attribute<float>("beta", {0.6F, 0, -0.25F});
  input_around(draft, {0, beta / alpha, (1 - beta) / alpha});
}

void hard_swish(Draft& draft) { input_around(draft, {0, 2.5, 3}); }

// The absolute error of the factor grows with x, so far arguments tell little.
void smooth(Draft& draft) {
  const bool coarse = draft.type() == ElementType::bfloat16;
  draft.input(function_arguments(draft, {.lowest = coarse ? -1.5L : -4, .reach = 100, .landmarks = {0, 1}}));
}

void swish(Draft& draft) {
  draft.optional_attribute<float>("alpha", {1.702F, 0.5F, 0, -1});
  smooth(draft);
}

void shrink(Draft& draft) {
  const Real lambd = draft.optional_attribute<float>("lambd", {1.5F, 3, 0, 0.3F});
  // An unsigned type cannot go below zero.
  const bool is_unsigned = class_of(draft.type()) == TypeClass::unsigned_integer;
  draft.optional_attribute<float>("bias", {1, 0.7F, is_unsigned ? 0 : 5.0F, -2});
  input_around(draft, {lambd});
}

void thresholded_relu(Draft& draft) {
  input_around(draft, {0, draft.optional_attribute<float>("alpha", {2, 0, 0.1F, -1.5F})});
}

Generator activation(std::string_view name, void (*generate)(Draft&), int weight) {
  return {.name = name,
          .themes = {Theme::empty, Theme::tails, Theme::special, Theme::large, Theme::sweep},
          .weight = weight,
          .generate = generate};
}

const DefineGenerators kActivations({
    activation("Relu", plain, 1),
    activation("LeakyRelu", leaky_relu, 2),
    activation("Elu", elu, 2),
    activation("Selu", selu, 2),
    activation("Celu", celu, 2),
    activation("Gelu", gelu, 3),
    activation("HardSigmoid", hard_sigmoid, 2),
    activation("HardSwish", hard_swish, 1),
    activation("Mish", smooth, 1),
    activation("Swish", swish, 2),
    activation("Softsign", plain, 1),
    activation("Shrink", shrink, 2),
    activation("ThresholdedRelu", thresholded_relu, 2),
    {.name = "PRelu",
     .themes = {Theme::empty, Theme::tails, Theme::special, Theme::typical, Theme::large},
     .weight = 2,
     .generate = prelu},
});

}  // namespace
}  // namespace opcert
