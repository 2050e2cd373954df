#include <array>
#include <bit>
#include <complex>
#include <numbers>

#include "conformance/mutants/ports/mutant.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/common/lanes.h"

// DFT, STFT and the windows.
namespace opcert::mutants {
namespace {

using Complex = std::complex<Real>;
using Signal = std::vector<Complex>;

constexpr Real kPi = std::numbers::pi_v<Real>;

// Bluestein's algorithm on a radix-2 transform, rounded at every step.
class Bluestein {
 public:
  Bluestein(const FloatFormat& format, const FloatFormat& twiddles) : format_(format), twiddles_(twiddles) {}

  Signal transform(const Signal& x) const {
    const size_t n = x.size();
    const size_t padded = std::bit_ceil(2 * n - 1);
    const auto chirp = [&](size_t i) { return turn(-kPi * (i * i) / n); };
    Signal a(padded);
    Signal b(padded);
    for (size_t i = 0; i < n; ++i) {
      a[i] = times(x[i], chirp(i));
      b[i] = b[(padded - i) % padded] = std::conj(chirp(i));
    }
    a = radix_2(a);
    b = radix_2(b);
    for (size_t i = 0; i < padded; ++i) a[i] = std::conj(times(a[i], b[i]));
    a = radix_2(a);
    Signal y(n);
    for (size_t i = 0; i < n; ++i) y[i] = times(std::conj(a[i]) / static_cast<Real>(padded), chirp(i));
    return y;
  }

 private:
  Complex rounded(Complex z) const { return {format_.round(z.real()), format_.round(z.imag())}; }
  Complex times(Complex a, Complex b) const {
    return rounded(rounded(a * b.real()) + rounded(Complex(-a.imag(), a.real()) * b.imag()));
  }

  Complex turn(Real angle) const {
    const Real in_float = static_cast<float>(angle);
    return {twiddles_.round(std::cos(in_float)), twiddles_.round(std::sin(in_float))};
  }

  Signal radix_2(const Signal& x) const {
    if (x.size() == 1) return x;
    std::array<Signal, 2> halves;
    for (size_t i = 0; i < x.size(); ++i) halves[i % 2].push_back(x[i]);
    const Signal even = radix_2(halves[0]);
    const Signal odd = radix_2(halves[1]);
    Signal y(x.size());
    for (size_t k = 0; k < even.size(); ++k) {
      const Complex turned = times(odd[k], turn(-kPi * k / even.size()));
      y[k] = rounded(even[k] + turned);
      y[k + even.size()] = rounded(even[k] - turned);
    }
    return y;
  }

  const FloatFormat& format_;
  const FloatFormat& twiddles_;
};

// Recomputes the forward transforms of DFT-17.
Run by_bluestein(std::optional<ElementType> twiddles = {}) {
  return altering([twiddles](Call& call, Value& output) {
    if (attribute<int64_t>(call, "inverse", 0) == 1) return;
    const Tensor& input = operand(call, 0);
    const int64_t axis = normalize_axis(attribute<int64_t>(call, "axis", 1), input.rank());
    const int64_t length =
        find_operand(call, 1) != nullptr ? operand(call, 1).integers()[0] : input.dim(axis);
    const int64_t parts = input.shape().back();
    const Bluestein bluestein(float_format(input.type()), float_format(twiddles.value_or(input.type())));
    const Lanes from(input.shape(), {axis, input.rank() - 1});
    const Lanes to(output.tensor.shape(), {axis, input.rank() - 1});
    for (int64_t lane = 0; lane < from.count(); ++lane) {
      Signal x(length);
      for (int64_t i = 0; i < std::min(from.length(), length * parts); ++i)
        x[i / parts] += input.real(from.offset(lane, i)) * (i % parts == 0 ? Complex(1, 0) : Complex(0, 1));
      const Signal y = bluestein.transform(x);
      for (int64_t i = 0; i < to.length(); ++i)
        output.tensor.set_real(to.offset(lane, i), i % 2 == 0 ? y[i / 2].real() : y[i / 2].imag());
    }
  });
}

void scale_the_inverse_in_float(Call& call, Value& output) {
  if (attribute<int64_t>(call, "inverse", 0) == 0) return;
  const Real length =
      output.tensor.dim(normalize_axis(attribute<int64_t>(call, "axis", 1), output.tensor.rank()));
  map_elements(output.tensor, [&](Real x) { return x * length * static_cast<float>(1 / length); });
}

void reverse_the_window(Call& call) {
  Tensor* window = find_operand(call, 2);
  if (window == nullptr) return;
  const std::vector<Real> weights = window->reals();
  *window = Tensor::of(window->type(), window->shape(), {weights.rbegin(), weights.rend()});
}

// 0.54 and 0.46, as in numpy and PyTorch.
void round_the_coefficients(Call&, Value& output) {
  if (is_float(output.tensor.type()))
    map_elements(output.tensor, [](Real x) { return 1 - (1 - x) * 0.46L * 46 / 21; });
}

const DefineMutants<Kind::wrong> kWrong({
    {"dft-twiddles-in-float16", "DFT", by_bluestein(ElementType::float16), "float", "17"},
    {"dft-scales-a-double-inverse-in-float", "DFT", altering(scale_the_inverse_in_float), "double", "17"},
    {"stft-reverses-the-window", "STFT", misreading(reverse_the_window), "float", "17"},
    {"hammingwindow-rounds-its-coefficients", "HammingWindow", altering(round_the_coefficients), "int64",
     "17"},
});

const DefineMutants<Kind::right> kRight({
    {"dft-by-bluestein", "DFT", by_bluestein(), "float", "17"},
    {"dft-by-bluestein-in-16-bits", "DFT", by_bluestein(), "bfloat16", "17"},
});

}  // namespace
}  // namespace opcert::mutants
