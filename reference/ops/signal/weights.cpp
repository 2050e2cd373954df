#include "reference/ops/signal/scalars.h"

// The windows and MelWeightMatrix.
namespace opcert::spectral {
namespace {

constexpr Real kFloatEpsilon = 0x1p-23L;

constexpr Rule kTruncatedWeight{"A weight becomes an integer by rounding toward zero.", Standing::convention};

ElementType output_type(const Node& node) {
  const ElementType type = node.type_attr("output_datatype");
  const Schema& schema = node.schema();
  require(std::ranges::count(schema.constraint(schema.outputs[0].type)->types(), CellType{type}) > 0,
          "the output cannot have the type {}", type);
  return type;
}

void set_weight(const Node& node, Expected& output, int64_t i, const Bounded& weight) {
  if (is_float(output.type())) {
    output.set(i, node.arithmetic(output.type()).convert(weight));
    return;
  }
  output.set(
      i, {.value = std::trunc(weight.value), .low = std::trunc(weight.low), .high = std::trunc(weight.high)});
  output.set_rule(i, kTruncatedWeight);
}

// The function bodies compute in float whatever the type is, and a port may also compute in a narrower type.
ElementType working_type(ElementType type) {
  return is_float(type) && bits_of(type) == 16 ? type : ElementType::float32;
}

// a0 - a1 cos(angle) + a2 cos(2 angle), as in the operators' function bodies.
Outputs cosine_window(const Node& node, const Inputs& in, Real a0, Real a1, Real a2) {
  Expected window(output_type(node), {length_value(node, in, 0, true)});
  const int64_t period = node.flag("periodic") ? window.size() : window.size() - 1;
  if (window.size() == 0)
    node.mark_unfair("ONNX's shape inference refuses an empty window, though the text does not");
  if (period == 0 && window.size() == 1) {
    window.set(0, Bounded::anything(1));
    return {window};
  }
  const Real epsilon = float_format(working_type(window.type())).epsilon();
  // The portable cosine, of an angle that three roundings have moved.
  const auto cosine_error = [](Real angle) { return 8 + 5 * angle; };
  for (int64_t n = 0; n < window.size(); ++n) {
    const Real angle = kTau * n / period;
    const Real error = epsilon * (4 + a1 * cosine_error(angle) + a2 * cosine_error(2 * angle));
    Bounded weight = Bounded::around(a0 - a1 * std::cos(angle) + a2 * std::cos(2 * angle), error);
    weight.term_size = 1;
    set_weight(node, window, n, weight);
  }
  return {window};
}

Operator window_operator(std::string_view name, Real a0, Real a1, Real a2, std::string_view rule) {
  return {.name = name,
          .versions = {17},
          .evaluate = [=](const Node& node, const Inputs& in) { return cosine_window(node, in, a0, a1, a2); },
          .shape_rule = {"A window has the shape [size] and the type output_datatype."},
          .value_rule = {rule}};
}

const DefineOperators kWindows({
    window_operator("HannWindow", 0.5L, 0.5L, 0,
                    "HannWindow is 0.5 - 0.5 cos(2 pi n / N), where N is size, or size - 1 if periodic=0."),
    window_operator(
        "HammingWindow", 25 / 46.0L, 21 / 46.0L, 0,
        "HammingWindow is 25/46 - 21/46 cos(2 pi n / N), where N is size, or size - 1 if periodic=0."),
    window_operator(
        "BlackmanWindow", 0.42L, 0.5L, 0.08L,
        "BlackmanWindow is 0.42 - 0.5 cos(2 pi n / N) + 0.08 cos(4 pi n / N), where N is size, or size - 1 "
        "if periodic=0."),
});

// The bins at which the triangles start, peak and end. Equal steps in mel are equal ratios of 700 + f.
std::vector<int64_t> corner_bins(const Node& node, const Inputs& in, int64_t bands, int64_t dft_length) {
  const int64_t sample_rate = length_value(node, in, 2, false);
  const Real lower = single_value(node, in, 3, false);
  const Real upper = single_value(node, in, 4, false);
  if (!(0 <= lower && lower < upper && 2 * upper <= sample_rate))
    raise<NoExpectation>("the edges do not rise from 0 to half the sample rate");
  const Real bins_per_hertz = (dft_length + 1.0L) / sample_rate;
  // Through a logarithm and a power, in float or in the type of the edges.
  const Real drift = std::max(128 * kFloatEpsilon, 16 * float_format(in.tensor(3).type()).epsilon());
  std::vector<int64_t> corners;
  for (int64_t i = 0; i < bands + 2; ++i) {
    const Real shifted = (700 + lower) * std::pow((700 + upper) / (700 + lower), i / (bands + 2.0L));
    const auto bin_at = [&](Real ratio) {
      return std::floor(std::max<Real>(shifted * ratio - 700, 0) * bins_per_hertz);
    };
    if (bin_at(1 - drift) != bin_at(1 + drift))
      node.mark_unfair("a triangle's corner is within rounding error of two bins");
    corners.push_back(std::min(static_cast<int64_t>(bin_at(1)), dft_length / 2));
  }
  return corners;
}

Outputs mel_weight_matrix(const Node& node, const Inputs& in) {
  const int64_t bands = length_value(node, in, 0, false);
  const int64_t dft_length = length_value(node, in, 1, false);
  Expected matrix(output_type(node), {dft_length / 2 + 1, bands});
  if (dft_length == 0 || bands == 0) node.mark_unfair("ONNX does not say that either size may be 0");
  const std::vector<int64_t> corners = corner_bins(node, in, bands, dft_length);
  const Arithmetic arithmetic = node.arithmetic(working_type(matrix.type()));
  for (int64_t band = 0; band < bands; ++band) {
    const int64_t peak = corners[band + 1];
    matrix.set_exactly(peak * bands + band, 1);
    for (int64_t bin = corners[band] + 1; bin < corners[band + 2]; ++bin) {
      if (bin == peak) continue;
      const int64_t foot = corners[bin < peak ? band : band + 2];
      set_weight(node, matrix, bin * bands + band,
                 arithmetic.divide(Bounded::exactly(bin - foot), Bounded::exactly(peak - foot)));
    }
  }
  return {matrix};
}

const DefineOperator kMelWeightMatrix({
    .name = "MelWeightMatrix",
    .versions = {17},
    .evaluate = mel_weight_matrix,
    .shape_rule =
        {"MelWeightMatrix has the shape [dft_length / 2 + 1, num_mel_bins] and the type output_datatype."},
    .value_rule = {"As in ONNX's test, the triangles' corners are (mel(upper) - mel(lower)) / (num_mel_bins "
                   "+ 2) apart, "
                   "each at bin floor((dft_length + 1) * f / sample_rate).",
                   Standing::convention},
});

}  // namespace
}  // namespace opcert::spectral
