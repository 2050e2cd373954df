#include <algorithm>
#include <cmath>

#include "conformance/mutants/ports/mutant.h"
#include "reference/values/errors.h"

// Casts and quantisation.
namespace opcert::mutants {
namespace {

using enum ElementType;

// Recomputes the elements of a cast to one type from their sources.
Run casting_to(ElementType type, const std::function<Real(Real source, Real right)>& convert) {
  return altering([=](Call& call, Value& output) {
    Tensor& y = output.tensor;
    for (int64_t i = 0; y.type() == type && i < y.size(); ++i)
      y.set_real(i, convert(operand(call, 0).real(i), y.real(i)));
  });
}

Run printing(const std::string& form) {
  return altering([form](Call& call, Value& output) {
    for (int64_t i = 0; output.tensor.type() == string && i < output.tensor.size(); ++i)
      output.tensor.set_raw(i,
                            fmt::format(fmt::runtime(form), static_cast<double>(operand(call, 0).real(i))));
  });
}

Real rounded_to(ElementType type, Real x) { return float_format(type).round(x); }

void round_input_to_float(Call& call) {
  map_elements(operand(call, 0), [](Real x) { return rounded_to(float32, x); });
}

void truncate_floats(Call& call, Value& output) {
  Tensor& y = output.tensor;
  for (int64_t i = 0; is_float(y.type()) && bits_of(y.type()) >= 16 && i < y.size(); ++i)
    y.set_real(i, float_format(y.type()).round(operand(call, 0).real(i), Rounding::toward_zero));
}

void flush_input(Call& call) {
  Tensor& x = operand(call, 0);
  const Real normal = float_format(x.type()).smallest_normal();
  if (attribute(call, "to", int64_t{0}) == static_cast<int64_t>(x.type())) return;
  map_elements(x, [&](Real value) { return std::fabs(value) < normal ? std::copysign(0.0L, value) : value; });
}

void swap_nibbles(Call&, Value& output) {
  Tensor& y = output.tensor;
  for (int64_t i = 0; y.type() == int4 && i + 1 < y.size(); i += 2) {
    const Integer first = y.integer(i);
    y.set_integer(i, y.integer(i + 1));
    y.set_integer(i + 1, first);
  }
}

using Formula = std::function<Real(Real x, Real scale, Real zero_point)>;

// Recomputes a per-tensor QuantizeLinear to integers, or DequantizeLinear.
Run per_tensor(const Formula& formula) {
  return altering([formula](Call& call, Value& output) {
    Tensor& y = output.tensor;
    if (operand(call, 1).size() != 1 || (is_float(y.type()) && bits_of(y.type()) <= 8)) return;
    const Real zero_point = find_operand(call, 2) != nullptr ? operand(call, 2).real(0) : 0;
    for (int64_t i = 0; i < y.size(); ++i) {
      const Real value = formula(operand(call, 0).real(i), operand(call, 1).real(0), zero_point);
      y.set_real(i, is_float(y.type())
                        ? value
                        : std::fmin(std::fmax(value, lowest_of(y.type())), highest_of(y.type())));
    }
  });
}

// Right unless the last block is short.
void derive_block_size(Call& call) {
  if (attribute(call, "block_size", int64_t{0}) == 0 || operand(call, 0).size() == 0) return;
  const int64_t blocks = operand(call, 1).size();
  node_of(call).set("block_size", (operand(call, 0).size() + blocks - 1) / blocks);
}

Run quantizing_dynamically(const std::function<Real(Real)>& rounding, bool includes_zero) {
  return [=](Call& call) {
    Values outputs = nominal_outputs(call.model, call.inputs);
    const std::vector<Real> x = operand(call, 0).reals();
    const auto lowest = static_cast<float>(std::min(std::ranges::min(x), includes_zero ? 0 : kInfinity));
    const auto highest = static_cast<float>(std::max(std::ranges::max(x), includes_zero ? 0 : -kInfinity));
    const float scale = (highest - lowest) * (1.0F / 255);
    const auto stored = [&](float value, Real offset) {
      return std::fmin(std::fmax(rounding(value * (1 / scale)) + offset, 0), 255);
    };
    const Real zero_point = stored(-lowest, 0);
    for (size_t i = 0; i < x.size(); ++i)
      outputs[0].tensor.set_real(i, stored(static_cast<float>(x[i]), zero_point));
    outputs[1].tensor.set_real(0, scale);
    outputs[2].tensor.set_real(0, zero_point);
    deliver(call, outputs);
  };
}

const DefineMutants<Kind::wrong> kWrong({
    {"cast-double-rounds-through-float", "Cast", misreading(round_input_to_float), "double", "13"},
    {"cast-truncates-against-its-profile", "Cast", altering(truncate_floats), "float", "13"},
    {"cast-saturates-float16", "Cast",
     casting_to(float16,
                [](Real x, Real y) {
                  return std::isinf(y) && std::isfinite(x) ? std::copysign(65504.0L, x) : y;
                }),
     "float", "13"},
    {"cast-saturates-integers", "Cast",
     casting_to(int8, [](Real x, Real) { return std::clamp<Real>(x, -128, 127); }), "int32", "13"},
    {"cast-int64-through-double", "Cast",
     casting_to(uint64, [](Real x, Real y) { return x > 0 ? rounded_to(float64, x) : y; }), "int64", "13"},
    {"cast-nan-is-false", "Cast", casting_to(boolean, [](Real x, Real y) { return std::isnan(x) ? 0 : y; }),
     "float", "13"},
    {"cast-float8-loses-the-sign-of-zero", "Cast",
     casting_to(float8e4m3fn, [](Real, Real y) { return y == 0 ? 0 : y; }), "float", "19"},
    {"cast-fnuz-saturates-infinity-too-early", "Cast", altering([](Call& call, Value& output) {
       if (attribute(call, "saturate", int64_t{1}) == 0 || output.tensor.type() != float8e4m3fnuz) return;
       use_opset(call, 24);
       output = nominal_outputs(call.model, call.inputs)[0];
     }),
     "float", "19"},
    {"cast-e8m0-ties-round-down", "Cast",
     casting_to(float8e8m0, [](Real x, Real y) { return x == 0.75L * y ? y / 2 : y; }), "float", "24"},
    {"cast-swaps-nibbles", "Cast", altering(swap_nibbles), "int8", "21"},
    {"cast-prints-int64-as-double", "Cast", printing("{:.0f}"), "int64", "13"},
    {"cast-prints-six-decimals", "Cast", printing("{:f}"), "float", "13"},
    {"castlike-ignores-saturate", "CastLike", ignoring("saturate"), "float", "19"},
    {"bitcast-loses-nan-payloads", "BitCast", casting_to(float32, [](Real, Real y) { return y; }), "int32",
     "26"},

    {"quantizelinear-rounds-ties-away", "QuantizeLinear",
     per_tensor([](Real x, Real s, Real z) { return std::round(x / s) + z; }), "float", "13"},
    {"quantizelinear-rounds-after-the-zero-point", "QuantizeLinear",
     per_tensor([](Real x, Real s, Real z) { return std::rint(x / s + z); }), "float", "13"},
    {"quantizelinear-overflows-int32-first", "QuantizeLinear",
     per_tensor([](Real x, Real s, Real z) { return (x / s < 0x1p31L ? std::rint(x / s) : -0x1p31L) + z; }),
     "float", "10"},
    {"quantizelinear-divides-float-in-float16", "QuantizeLinear",
     per_tensor([](Real x, Real s, Real z) { return std::rint(rounded_to(float16, x / s)) + z; }), "float",
     "10"},
    {"quantizelinear-divides-in-float-whatever-the-precision", "QuantizeLinear",
     per_tensor([](Real x, Real s, Real z) { return rintl(static_cast<float>(x / s)) + z; }), "float",
     "23-25"},
    {"quantizelinear-derives-the-block-size", "QuantizeLinear", misreading(derive_block_size), "float", "21"},
    {"dequantizelinear-subtracts-in-int8", "DequantizeLinear",
     per_tensor([](Real x, Real s, Real z) { return static_cast<int8_t>(static_cast<int>(x - z)) * s; }),
     "int8", "13"},
    {"dequantizelinear-ignores-output-dtype", "DequantizeLinear", altering([](Call& call, Value& output) {
       if (operand(call, 1).type() == float16)
         output = Tensor::of(float16, output.tensor.shape(), output.tensor.reals());
     }),
     "int4", "23"},
    {"dynamicquantizelinear-leaves-out-zero", "DynamicQuantizeLinear", quantizing_dynamically(rintl, false),
     "float", "11"},
    {"dynamicquantizelinear-rounds-ties-away", "DynamicQuantizeLinear", quantizing_dynamically(roundl, true),
     "float", "11"},
});

const DefineMutants<Kind::right> kRight({
    {"cast-truncating-as-declared", "Cast", altering(truncate_floats), "double", "13",
     R"({"default": {"output_rounding": "toward_zero"}})"},
    {"cast-flushing", "Cast", misreading(flush_input), "float", "25"},
    {"cast-printing-six-digits", "Cast", printing("{:G}"), "double", "9"},
    {"quantizelinear-by-reciprocal-in-float16", "QuantizeLinear", per_tensor([](Real x, Real s, Real z) {
       return std::rint(rounded_to(float16, x * rounded_to(float16, 1 / s))) + z;
     }),
     "float16", "21"},
    {"dequantizelinear-converting-first", "DequantizeLinear",
     per_tensor([](Real x, Real s, Real) { return rounded_to(float32, x) * s; }), "int32", "13"},
    {"dynamicquantizelinear-by-reciprocals", "DynamicQuantizeLinear", quantizing_dynamically(rintl, true),
     "float", "11"},
});

}  // namespace
}  // namespace opcert::mutants
