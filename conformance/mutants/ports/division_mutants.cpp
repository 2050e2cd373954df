#include <cmath>
#include <csignal>
#include <cstring>

#include "conformance/mutants/ports/mutant.h"
#include "reference/ops/common/axes.h"

// Div and the vision op Divide.
namespace opcert::mutants {
namespace {

using enum ElementType;

// Recomputes each element of the output from the operands at the offsets that broadcast to it.
Run per_element(
    const std::function<void(Call&, Tensor& output, int64_t offset, int64_t i, int64_t j)>& compute) {
  return altering([compute](Call& call, Value& output) {
    const Shape a = operand(call, 0).shape();
    const Shape b = operand(call, 1).shape();
    for_each_index(output.tensor.shape(), [&](const Index& index, int64_t offset) {
      compute(call, output.tensor, offset, broadcast_offset(index, a), broadcast_offset(index, b));
    });
  });
}

using FloatQuotient = std::function<Real(Real a, Real b, const FloatFormat&)>;

Run dividing_floats(const FloatQuotient& quotient) {
  return per_element([quotient](Call& call, Tensor& output, int64_t offset, int64_t i, int64_t j) {
    if (!is_float(output.type())) return;
    output.set_real(
        offset, quotient(operand(call, 0).real(i), operand(call, 1).real(j), float_format(output.type())));
  });
}

Run dividing_integers(const std::function<Integer(Integer a, Integer b)>& quotient) {
  return per_element([quotient](Call& call, Tensor& output, int64_t offset, int64_t i, int64_t j) {
    if (is_integer(output.type()))
      output.set_integer(offset, quotient(operand(call, 0).integer(i), operand(call, 1).integer(j)));
  });
}

template <class Narrow>
Integer divide_as(Integer a, Integer b) {
  const auto divisor = static_cast<Narrow>(b);
  if constexpr (std::is_integral_v<Narrow>)
    return divisor == 0 ? 0 : Integer{static_cast<Narrow>(a)} / divisor;
  else
    return static_cast<Integer>(static_cast<Narrow>(a) / divisor);
}

Real flushed(Real x, const FloatFormat& format) {
  return std::fabs(x) < format.smallest_normal() ? std::copysign(0.0L, x) : x;
}
Real divide_flushing(Real a, Real b, const FloatFormat& f) {
  return flushed(f.round(flushed(a, f) / flushed(b, f)), f);
}
Real times_reciprocal(Real a, Real b, const FloatFormat& f) {
  return flushed(f.round(flushed(a, f) * flushed(f.round(1 / flushed(b, f)), f)), f);
}
Real divide_truncating(Real a, Real b, const FloatFormat& f) { return f.round(a / b, Rounding::toward_zero); }

FloatQuotient dividing_in(ElementType narrow) {
  return [narrow](Real a, Real b, const FloatFormat&) {
    const FloatFormat& format = float_format(narrow);
    return format.round(format.round(a) / format.round(b));
  };
}

void broadcast_only_the_divisor(Call& call, Value& output) {
  if (output.tensor.shape() != operand(call, 0).shape())
    output = Tensor(output.tensor.type(), operand(call, 0).shape());
}

// Right whenever the smaller operand is a suffix of the larger, as a bias is.
void broadcast_by_repeating(Call& call, Tensor& output, int64_t offset, int64_t, int64_t) {
  const Tensor& a = operand(call, 0);
  const Tensor& b = operand(call, 1);
  if (is_float(output.type())) output.set_real(offset, a.real(offset % a.size()) / b.real(offset % b.size()));
}

void skip_broadcast_for_equal_sizes(Call& call) {
  Tensor& b = operand(call, 1);
  if (b.size() == operand(call, 0).size()) b = b.reshaped(operand(call, 0).shape());
}

void multiply_by_scalar_reciprocal(Call& call, Tensor& output, int64_t offset, int64_t i, int64_t j) {
  if (!is_integer(output.type()) || operand(call, 1).size() != 1) return;
  const auto reciprocal = 1 / static_cast<float>(operand(call, 1).real(j));
  output.set_integer(offset, static_cast<Integer>(static_cast<float>(operand(call, 0).real(i)) * reciprocal));
}

void divide_in_place(Call& call) {
  const Values outputs = nominal_outputs(call.model, call.inputs);
  const std::string bytes = outputs[0].tensor.pack();
  if (!call.raw_inputs.empty() && call.raw_inputs[0].tensor.byte_size == bytes.size()) {
    bytes.copy(static_cast<char*>(const_cast<void*>(call.raw_inputs[0].tensor.data)), bytes.size());
  }
  deliver(call, outputs);
}

Run dividing_bytes(const std::function<Real(float product, float divisor)>& finish) {
  return per_element([finish](Call& call, Tensor& output, int64_t offset, int64_t i, int64_t j) {
    if (output.type() != uint8) return;
    const float product = static_cast<float>(operand(call, 0).real(i)) * attribute(call, "scale", 1.0F);
    output.set_real(offset, finish(product, static_cast<float>(operand(call, 1).real(j))));
  });
}

Real saturated(Real x) { return std::fmin(std::fmax(x, 0), 255); }

void divide_without_narrow_steps(Call& call, Tensor& output, int64_t offset, int64_t i, int64_t j) {
  if (output.type() == uint8) return;
  output.set_real(offset,
                  operand(call, 0).real(i) * attribute(call, "scale", 1.0F) / operand(call, 1).real(j));
}

constexpr const char* kFloats = "float,float16,bfloat16,double";

const DefineMutants<Kind::wrong> kWrong({
    {"div-floors", "Div", dividing_integers([](Integer a, Integer b) {
       return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
     }),
     "int32", "14"},
    {"div-rounds-integers-to-nearest", "Div",
     dividing_integers([](Integer a, Integer b) { return (a + b / 2) / b; }), "uint8", "14"},
    {"div-int64-through-int32", "Div", dividing_integers(divide_as<int32_t>), "int64", "14"},
    {"div-int64-through-double", "Div", dividing_integers(divide_as<double>), "int64", "14"},
    {"div-int32-through-float", "Div", dividing_integers(divide_as<float>), "int32", "14"},
    {"div-uint64-as-signed", "Div", dividing_integers(divide_as<int64_t>), "uint64", "14"},
    {"div-integer-scalar-by-reciprocal", "Div", per_element(multiply_by_scalar_reciprocal), "int16", "14"},
    {"div-float-in-float16", "Div", dividing_floats(dividing_in(float16)), "float", "14"},
    {"div-double-in-float", "Div", dividing_floats(dividing_in(float32)), "double", "14"},
    {"div-unrefined-reciprocal", "Div", dividing_floats([](Real a, Real b, const FloatFormat&) {
       static const FloatFormat estimate(8, 14, 127, FloatFormat::Specials::ieee);
       return a * estimate.round(1 / b);
     }),
     "float", "14"},
    {"div-guards-against-zero", "Div",
     dividing_floats([](Real a, Real b, const FloatFormat&) { return b == 0 ? 0 : a / b; }), "float", "14"},
    {"div-saturates-instead-of-overflowing", "Div", dividing_floats([](Real a, Real b, const FloatFormat& f) {
       return std::isinf(f.round(a / b)) && std::isfinite(a / b) ? std::copysign(f.largest(), a / b) : a / b;
     }),
     "float16", "14"},
    {"div-flushes-against-its-profile", "Div", dividing_floats(divide_flushing), "float", "14",
     R"({"default": {"flush_to_zero": false}})"},
    {"div-truncates-against-its-profile", "Div", dividing_floats(divide_truncating), "double", "14",
     R"({"default": {"grade": "precise"}})"},
    {"div-broadcasts-only-the-divisor", "Div", altering(broadcast_only_the_divisor), "float", "7"},
    {"div-broadcasts-by-repeating", "Div", per_element(broadcast_by_repeating), "float", "7"},
    {"div-skips-broadcast-for-equal-sizes", "Div", misreading(skip_broadcast_for_equal_sizes), "float", "7"},
    {"div-drops-the-vector-tail", "Div", writing([](char* buffer, std::string_view bytes, const Tensor&) {
       bytes.copy(buffer, bytes.size() < 256 ? bytes.size() : bytes.size() / 32 * 32);
     }),
     "float", "14"},
    {"div-stores-whole-vectors", "Div", writing([](char* buffer, std::string_view bytes, const Tensor&) {
       std::memset(buffer, 0, (bytes.size() + 31) / 32 * 32);
       bytes.copy(buffer, bytes.size());
     }),
     "float", "14"},
    {"div-threads-lose-the-remainder", "Div",
     writing([](char* buffer, std::string_view bytes, const Tensor& tensor) {
       const size_t share = bytes.size() / std::max<int64_t>(tensor.size(), 1) * 4096;
       bytes.copy(buffer, tensor.size() < 65536 ? bytes.size() : bytes.size() / share * share);
     }),
     "float", "14"},
    {"div-works-in-place", "Div", divide_in_place, "float", "14"},
    {"div-crashes-on-empty-tensors", "Div", altering([](Call&, Value& output) {
       if (output.tensor.size() == 0) std::raise(SIGSEGV);
     }),
     "float", "14"},

    {"divide-ignores-scale", "Divide", ignoring("scale")},
    {"divide-rounds-to-nearest", "Divide",
     dividing_bytes([](float p, float b) { return saturated(std::rint(p / b)); }), "uint8"},
    {"divide-wraps-instead-of-saturating", "Divide",
     dividing_bytes([](float p, float b) { return static_cast<int64_t>(p / b) & 255; }), "uint8"},
    {"divide-plain-floor-by-reciprocal", "Divide",
     dividing_bytes([](float p, float b) { return saturated(std::floor(p * (1 / b))); }), "uint8"},
    {"divide-keeps-the-first-type", "Divide", altering([](Call& call, Value& output) {
       const ElementType first = operand(call, 0).type();
       if (first == float16) output = Tensor::of(first, output.tensor.shape(), output.tensor.reals());
     }),
     "float16"},
});

const DefineMutants<Kind::right> kRight({
    {"div-by-reciprocal", "Div", dividing_floats(times_reciprocal), kFloats},
    {"div-flushing", "Div", dividing_floats(divide_flushing), kFloats},
    {"div-flushing-results-only", "Div",
     dividing_floats([](Real a, Real b, const FloatFormat& f) { return flushed(a / b, f); }), kFloats},
    {"div-16-bit-in-float", "Div", dividing_floats([](Real a, Real b, const FloatFormat& f) {
       return f.fraction_bits() > 23 ? a / b : dividing_in(float32)(a, b, f);
     }),
     kFloats, "", R"({"default": {"grade": "precise", "flush_to_zero": false}})"},
    {"div-truncating-as-declared", "Div", dividing_floats(divide_truncating), kFloats, "",
     R"({"default": {"grade": "precise", "output_rounding": "toward_zero"}})"},
    {"div-small-integers-in-float", "Div", dividing_integers(divide_as<float>), "int8,uint8,int16,uint16"},
    {"divide-plain-floor", "Divide",
     dividing_bytes([](float p, float b) { return saturated(std::floor(p / b)); }), "uint8"},
    {"divide-by-reciprocal", "Divide", dividing_bytes([](float p, float b) {
       return saturated(std::floor(float_format(float16).round(p * (1 / b))));
     }),
     "uint8"},
    {"divide-without-narrow-steps", "Divide", per_element(divide_without_narrow_steps), ""},
});

}  // namespace
}  // namespace opcert::mutants
