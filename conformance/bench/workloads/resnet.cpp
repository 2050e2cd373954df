#include "conformance/bench/workloads/resnet.h"

#include <array>
#include <cmath>

namespace opcert {
namespace {

constexpr int64_t kClasses = 1000;

// Written by perf/record_logits.cpp.
constexpr std::array<float, kClasses> kResnetLogits{
#include "conformance/bench/workloads/resnet_logits.inc"
};

constexpr Rule kLogitsShape{"The network gives a logit for each class."};
constexpr Rule kLogitsValues{"The logits are the reference's, to a small share of the largest."};

struct FeatureMap {
  std::string name;
  int64_t channels;
  int64_t side;
};

// With a gain of 1, the weights keep the variance through a Relu.
Tensor layer_weights(WorkloadDraft& draft, const Shape& shape, double gain) {
  const double fan_in = static_cast<double>(element_count(shape)) / static_cast<double>(shape[0]);
  const double limit = gain * std::sqrt(6 / fan_in);
  return draft.noise(ElementType::float32, shape, -limit, limit);
}

FeatureMap convolved(WorkloadDraft& draft, const FeatureMap& x, int64_t channels, int64_t kernel,
                     int64_t stride = 1, double gain = 1) {
  const std::string weights =
      draft.constant(layer_weights(draft, {channels, x.channels, kernel, kernel}, gain));
  const std::string bias = draft.constant(draft.noise(ElementType::float32, {channels}, -0.1, 0.1));
  const int64_t side = x.side / stride;
  draft.flops +=
      2 * static_cast<double>(draft.batch() * channels * side * side * x.channels * kernel * kernel);
  return {draft.node("Conv", {x.name, weights, bias},
                     {{"kernel_shape", Shape(2, kernel)},
                      {"pads", Shape(4, kernel / 2)},
                      {"strides", Shape(2, stride)}}),
          channels, side};
}

FeatureMap rectified(WorkloadDraft& draft, const FeatureMap& x) {
  return {draft.node("Relu", {x.name}), x.channels, x.side};
}

FeatureMap bottleneck(WorkloadDraft& draft, const FeatureMap& x, int64_t width, int64_t stride) {
  FeatureMap y = rectified(draft, convolved(draft, x, width, 1));
  y = rectified(draft, convolved(draft, y, width, 3, stride));
  // Half the gain keeps the sum of sixteen branches within float16.
  y = convolved(draft, y, 4 * width, 1, 1, 0.5);
  const FeatureMap shortcut = x.channels == y.channels ? x : convolved(draft, x, y.channels, 1, stride, 0.5);
  y.name = draft.node("Add", {y.name, shortcut.name});
  return rectified(draft, y);
}

}  // namespace

void resnet50(WorkloadDraft& draft) {
  using enum ElementType;
  FeatureMap x{draft.input(draft.noise(float32, {draft.batch(), 3, 224, 224}, -2, 2)), 3, 224};
  x = rectified(draft, convolved(draft, x, 64, 7, 2));
  x = {draft.node("MaxPool", {x.name},
                  {{"kernel_shape", Shape{3, 3}}, {"pads", Shape(4, 1)}, {"strides", Shape{2, 2}}}),
       x.channels, x.side / 2};
  for (const auto& [width, blocks] : {std::pair(64, 3), {128, 4}, {256, 6}, {512, 3}}) {
    for (int block = 0; block < blocks; ++block)
      x = bottleneck(draft, x, width, block == 0 && width > 64 ? 2 : 1);
  }
  const std::string features = draft.node("Flatten", {draft.node("GlobalAveragePool", {x.name})});
  const std::string weights = draft.constant(layer_weights(draft, {kClasses, x.channels}, 1));
  const std::string bias = draft.constant(draft.noise(float32, {kClasses}, -0.1, 0.1));
  draft.flops += 2 * static_cast<double>(draft.batch() * kClasses * x.channels);
  draft.output(draft.node("Gemm", {features, weights, bias}, {{"transB", int64_t{1}}}),
               {.element = float32, .shape = Shape{draft.batch(), kClasses}});
}

Expected resnet50_logits(const Profile& profile) {
  const Arithmetic arithmetic(profile, ElementType::float32);
  const Real epsilon = std::max(arithmetic.accumulator().epsilon(), arithmetic.multiplier_inputs().epsilon());
  const Real largest = std::abs(std::ranges::max(kResnetLogits, {}, [](float x) { return std::abs(x); }));
  // Narrow operands err once a layer, and float's own error comes from the long sums.
  const Real tolerance = largest * std::max(1e-4L, 8 * epsilon);
  Expected logits(ElementType::float32, {1, kClasses});
  logits.set_rules(kLogitsShape, kLogitsValues);
  for (int64_t i = 0; i < kClasses; ++i) logits.set(i, Bounded::around(kResnetLogits[i], tolerance));
  return logits;
}

}  // namespace opcert
