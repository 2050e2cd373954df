#include <cmath>

#include "conformance/cases/common/strategies.h"

// The operators that draw at random, and Dropout.
namespace opcert {
namespace {

using enum ElementType;

// Grows one axis until there are enough elements to judge a distribution by.
Shape grown(Draft& draft, Shape shape) {
  const int64_t wanted = draft.is(Theme::typical) ? 16384 : 1536;
  const int64_t count = element_count(shape);
  if (count > 0 && count < wanted)
    shape[draft.between("long axis", 0, std::ssize(shape) - 1)] *= (wanted + count - 1) / count;
  return shape;
}

// A tiny shape shows only the type, the shape and the support, so it is rare.
Shape shape_of_draws(Draft& draft) {
  if (draft.is(Theme::basic) && draft.one_in("scalar", 24)) return {};
  return grown(draft, draft.shape(1, 4));
}

void optional_seed(Draft& draft) {
  if (draft.one_in("seeded", 2))
    draft.attribute("seed", draft.pick("seed", {0.0F, 1.0F, 42.0F, 0.5F, -7.0F, 123456.0F}));
}

// The mean stays within a few spreads of zero, where a 16-bit type still resolves the distribution.
void normal_parameters(Draft& draft) {
  const float scale = draft.pick("scale", {1.0F, 2.0F, 0.25F, 1.0F, 0.02F, 300.0F});
  draft.attribute_or_default("scale", scale);
  draft.attribute_or_default("mean", scale * draft.pick("mean", {0.0F, 1.0F, -3.0F, 0.5F}));
}

void uniform_parameters(Draft& draft) {
  const auto [low, high] = draft.pick<std::pair<float, float>>(
      "range", {{0, 1}, {-1, 1}, {0, 10}, {2, 5}, {-300, -100}, {-0.05F, 0.02F}});
  draft.attribute_or_default("low", low);
  draft.attribute_or_default("high", high);
}

void draws(Draft& draft) {
  draft.knows("mean") ? normal_parameters(draft) : uniform_parameters(draft);
  optional_seed(draft);
  draft.suggest_wrong_value("dtype", static_cast<int64_t>(int32));
  const Shape shape = shape_of_draws(draft);
  if (draft.knows("shape")) {
    draft.attribute("shape", shape);
    draft.attribute_or_default("dtype", static_cast<int64_t>(draft.type()));
    return;
  }
  if (!is_float(draft.type()) || draft.one_in("dtype", 2))
    draft.attribute("dtype", static_cast<int64_t>(draft.type_for("T2")));
  draft.input(draft.filled("input", draft.type(), shape, Fill::counting));
}

Tensor probabilities(Draft& draft, const Shape& shape) {
  Tensor p = uniform(draft, "probabilities", draft.type(), shape, 0, 1);
  const Real common = draft.pick<Real>("common probability", {0.5, 0.1L, 0.8L, kNaN, kNaN});
  Random random = draft.random("certain");
  for (int64_t i = 0; i < p.size(); ++i) {
    if (!std::isnan(common)) p.set_real(i, common);
    if (shape.empty() || (draft.is(Theme::special) && random.below(4) == 0))
      p.set_real(i, random.between(0, 1));
  }
  return p;
}

void bernoulli(Draft& draft) {
  optional_seed(draft);
  if (!draft.one_in("no dtype", 3)) draft.attribute("dtype", static_cast<int64_t>(draft.type_for("T2")));
  draft.input(probabilities(draft, shape_of_draws(draft)));
}

// Under `special`, some classes are impossible, and the rest so far from 0 that a plain exp() fails.
Tensor log_probabilities(Draft& draft, int64_t rows, int64_t classes, bool determined) {
  const Real offset = draft.is(Theme::special) ? draft.pick<Real>("offset", {0, 100, -120, 800}) : 0;
  Tensor logits = uniform(draft, "logits", draft.type(), {rows, classes}, offset - 2, offset + 2);
  Random random = draft.random("impossible");
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t possible = random.between(0, classes - 1);
    for (int64_t k = 0; k < classes; ++k) {
      const bool impossible =
          determined || (draft.is(Theme::special) && k != (possible + 1) % classes && random.below(2) == 0);
      if (k != possible && impossible) logits.set_real(row * classes + k, -kInfinity);
    }
  }
  return logits;
}

void multinomial(Draft& draft) {
  optional_seed(draft);
  draft.attribute_or_default("dtype", static_cast<int64_t>(draft.type_for("T2")));
  const bool determined = draft.is(Theme::basic) && draft.one_in("one possible class", 6);
  // A running sum in a 16-bit type blurs more classes than these.
  const int64_t classes = draft.between("classes", 2, bits_of(draft.type()) > 16 ? 20 : 6);
  const bool one_sample = !draft.is(Theme::typical) && draft.one_in("one sample", 4);
  const int64_t few = draft.between("batch", 1, 4);
  const int64_t many = determined ? 5 : draft.is(Theme::typical) ? 16384 / few : 1536 / few;
  draft.attribute_or_default("sample_size", one_sample ? 1 : many);
  draft.input(log_probabilities(draft,
                                draft.is(Theme::empty) ? 0
                                : one_sample           ? few * many
                                                       : few,
                                classes, determined));
}

// Versions from 12 on.
void dropout_inputs(Draft& draft) {
  if (draft.one_in("seeded", 2))
    draft.attribute("seed", draft.pick<int64_t>("seed", {0, 1, 42, -7, int64_t{1} << 40}));
  const bool training = draft.is(Theme::typical) || draft.one_in("training", 2);
  const Real ratio = draft.pick<Real>("ratio", {0.5, 0.1L, 0.75, 0.3L, 0});
  const bool has_ratio = !draft.one_in("no ratio", 4);
  const bool drops = training && (ratio != 0 || !has_ratio);
  const Shape shape = drops ? grown(draft, draft.shape(1, 4)) : draft.shape(0, 4);
  draft.input(!drops ? draft.distinct(shape)
                     : draft.filled("data", draft.type(), shape,
                                    draft.is(Theme::special) ? Fill::few_special : Fill::ordinary));
  has_ratio ? draft.setting(Tensor::scalar(draft.type_for("T1"), ratio)) : draft.omit_input();
  training || draft.one_in("training_mode is given", 2)
      ? draft.setting(Tensor::scalar(boolean, training ? 1.0L : 0))
      : draft.omit_input();
  trim_omitted_inputs(draft);
}

void dropout(Draft& draft) {
  if (draft.version() >= 12) {
    dropout_inputs(draft);
  } else {
    draft.optional_attribute<float>("ratio", {0.5F, 0.2F, 0});
    draft.input(draft.distinct(draft.shape(0, 4)));
  }
  if (draft.one_in("mask", 2)) draft.output();
}

// `typical` has ten times the draws, and so finds a third of the error.
const DefineGenerators kRandom({
    {.name = "RandomNormal", .themes = {Theme::empty, Theme::typical, Theme::large}, .generate = draws},
    {.name = "RandomUniform", .themes = {Theme::empty, Theme::typical, Theme::large}, .generate = draws},
    {.name = "RandomNormalLike", .themes = {Theme::empty, Theme::large}, .generate = draws},
    {.name = "RandomUniformLike", .themes = {Theme::empty, Theme::large}, .generate = draws},
    {.name = "Bernoulli",
     .themes = {Theme::empty, Theme::special, Theme::typical, Theme::large},
     .weight = 2,
     .generate = bernoulli},
    {.name = "Multinomial",
     .themes = {Theme::empty, Theme::special, Theme::typical},
     .generate = multinomial},
    {.name = "Dropout",
     .themes = {Theme::empty, Theme::special, Theme::typical, Theme::large},
     .weight = 2,
     .generate = dropout},
});

}  // namespace
}  // namespace opcert
