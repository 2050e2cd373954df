#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "conformance/mutants/ports/mutant.h"

// The operators that draw at random, and Dropout.
namespace opcert::mutants {
namespace {

// Goes on from case to case, so that a right port meets the checks with ever new draws.
double unit() {
  static std::minstd_rand engine;  // NOLINT(bugprone-random-generator-seed): runs have to repeat
  return static_cast<double>(engine()) / std::minstd_rand::modulus;
}

// Uniform on [0, 1), with no more bits than the format's fraction has.
Real coarse_unit(const FloatFormat& format) {
  return std::floor(unit() / format.epsilon()) * format.epsilon();
}

// `draw` gives a standard normal value for an offset.
Run drawing_normals(const std::function<Real(int64_t, const FloatFormat&)>& draw) {
  return altering([draw](Call& call, Value& output) {
    const FloatFormat& format = float_format(output.tensor.type());
    const Real mean = format.round(attribute(call, "mean", 0.0F));
    const Real scale = format.round(attribute(call, "scale", 1.0F));
    for (int64_t i = 0; i < output.tensor.size(); ++i)
      output.tensor.set_real(i, mean + format.round(scale * format.round(draw(i, format))));
  });
}

Real box_muller(int64_t, const FloatFormat& format) {
  const Real radius = format.round(std::sqrt(-2 * format.round(std::log(1 - coarse_unit(format)))));
  return radius * format.round(std::cos(2 * std::numbers::pi * coarse_unit(format)));
}

Real truncated_normal(int64_t i, const FloatFormat& format) {
  const Real value = box_muller(i, format);
  return std::fabs(value) <= 2 ? value : truncated_normal(i, format);
}

// The second of each pair is the first, with a random sign.
Real paired_normal(int64_t i, const FloatFormat& format) {
  static Real last = 0;
  last = i % 2 == 0 ? box_muller(i, format) : std::copysign(last, unit() - 0.5);
  return last;
}

void draw_coarse_uniforms(Call& call, Value& output) {
  const FloatFormat& format = float_format(output.tensor.type());
  const Real low = format.round(attribute(call, "low", 0.0F));
  const Real width = format.round(format.round(attribute(call, "high", 1.0F)) - low);
  map_elements(output.tensor, [&](Real) { return low + format.round(width * coarse_unit(format)); });
}

void seed_threads_alike(Call&, Value& output) {
  Tensor& y = output.tensor;
  const int64_t share = (y.size() + 3) / 4;
  for (int64_t i = share; y.size() > 10000 && i < y.size(); ++i) y.set_raw(i, y.raw(i - share));
}

Run sampling(const std::function<Real(Real logit)>& score) {
  return altering([score](Call& call, Value& output) {
    const Tensor& logits = operand(call, 0);
    std::vector<Real> scores(logits.dim(1));
    for (int64_t i = 0; i < output.tensor.size(); ++i) {
      for (int64_t k = 0; k < logits.dim(1); ++k)
        scores[k] = score(logits.real(i / output.tensor.dim(1) * logits.dim(1) + k));
      output.tensor.set_integer(i, std::ranges::max_element(scores) - scores.begin());
    }
  });
}

Real with_gumbel_noise(Real logit) { return logit - std::log(-std::log(unit())); }

using Drop = std::function<Real(Real x, bool kept, Real ratio, const FloatFormat&)>;

Run dropping(const Drop& drop) {
  return [drop](Call& call) {
    Values outputs = nominal_outputs(call.model, call.inputs);
    const bool training = find_operand(call, 2) != nullptr && operand(call, 2).real(0) != 0;
    const Real ratio = find_operand(call, 1) != nullptr ? operand(call, 1).real(0) : 0.5;
    Tensor& y = outputs[0].tensor;
    for (int64_t i = 0; training && ratio > 0 && i < y.size(); ++i) {
      const bool kept = unit() >= ratio;
      y.set_real(i, drop(operand(call, 0).real(i), kept, ratio, float_format(y.type())));
      if (outputs.size() > 1) outputs[1].tensor.set_integer(i, kept ? 1 : 0);
    }
    deliver(call, outputs);
  };
}

const DefineMutants<Kind::wrong> kWrong({
    {"randomnormal-is-10-percent-wide", "RandomNormal",
     drawing_normals([](int64_t i, const FloatFormat& f) { return 1.1L * box_muller(i, f); }), "float", "22"},
    {"randomnormal-is-truncated", "RandomNormal", drawing_normals(truncated_normal), "float", "22"},
    {"randomnormal-pairs-share-their-size", "RandomNormal", drawing_normals(paired_normal), "float", "22"},
    {"randomnormallike-takes-scale-for-variance", "RandomNormalLike",
     misreading([](Call& call) { node_of(call).set("scale", std::sqrt(attribute(call, "scale", 1.0F))); }),
     "int8", "22"},
    {"randomuniform-seeds-threads-alike", "RandomUniform", altering(seed_threads_alike), "bfloat16", "22"},
    {"bernoulli-is-inverted", "Bernoulli", changing_operand(0, [](Real p) { return 1 - p; }), "float", "22"},
    {"multinomial-overflows-its-exponentials", "Multinomial",
     sampling([](Real logit) { return with_gumbel_noise(std::min(logit, 88.7L)); }), "float", "22"},
    {"dropout-does-not-scale", "Dropout",
     dropping([](Real x, bool kept, Real, const FloatFormat&) { return kept ? x : 0; }), "float8e5m2", "22"},
    {"dropout-draws-its-mask-again", "Dropout", dropping([](Real x, bool, Real ratio, const FloatFormat&) {
       return unit() >= ratio ? x / (1 - ratio) : 0;
     }),
     "float", "13"},
});

const DefineMutants<Kind::right> kRight({
    {"randomnormal-in-float16-steps", "RandomNormal", drawing_normals(box_muller), "float16", "22"},
    {"randomnormal-in-bfloat16-steps", "RandomNormal", drawing_normals(box_muller), "bfloat16", "22"},
    {"randomuniform-in-bfloat16-steps", "RandomUniform", altering(draw_coarse_uniforms), "bfloat16", "22"},
    {"multinomial-by-gumbel-noise", "Multinomial", sampling(with_gumbel_noise), "float", "22"},
    {"dropout-multiplying-in-float16", "Dropout",
     dropping([](Real x, bool kept, Real ratio, const FloatFormat& f) {
       return f.round(x * f.round(1 / f.round(1 - f.round(ratio)))) * (kept ? 1 : 0);
     }),
     "float16", "13"},
});

}  // namespace
}  // namespace opcert::mutants
