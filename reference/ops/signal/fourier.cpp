#include "reference/accuracy/error_terms.h"
#include "reference/ops/common/axes.h"
#include "reference/ops/common/lanes.h"
#include "reference/ops/common/totals.h"
#include "reference/ops/signal/scalars.h"

// DFT and STFT.
namespace opcert::spectral {
namespace {

constexpr Rule kRealEnds{
    "An inverse one-sided DFT ignores the imaginary parts of bin 0 and of the Nyquist bin.",
    Standing::convention};

struct Complex {
  Bounded real;
  Bounded imaginary;
};
using Signal = std::vector<Complex>;

// The transforms of one length.
class Transform {
 public:
  Transform(const Arithmetic& arithmetic, int64_t length, bool inverse)
      : arithmetic_(arithmetic), length_(length), scale_(inverse ? Real{1} / length : 1) {
    for (int64_t n = 0; n < length; ++n) {
      cosines_.push_back(std::cos(kTau * n / length));
      sines_.push_back(std::sin(kTau * n / length) * (inverse ? 1 : -1));
    }
  }

  // The first `bins` of the result.
  Signal of(const Signal& signal, int64_t bins) const {
    const Bounded noise = noise_of(signal);
    const auto with_noise = [&](Real value) {
      if (noise.is_open()) return Bounded::anything(value);
      Bounded range = Bounded::around(value, noise.high);
      range.term_size = noise.term_size;
      return arithmetic_.finish(range);
    };
    Signal spectrum;
    for (int64_t k = 0; k < bins; ++k) {
      Real real = 0;
      Real imaginary = 0;
      int64_t turn = 0;
      for (const Complex& x : signal) {
        real += x.real.value * cosines_[turn] - x.imaginary.value * sines_[turn];
        imaginary += x.real.value * sines_[turn] + x.imaginary.value * cosines_[turn];
        turn += turn + k < length_ ? k : k - length_;
      }
      spectrum.push_back({with_noise(real * scale_), with_noise(imaginary * scale_)});
    }
    return spectrum;
  }

 private:
  // A fast transform spreads the error of every sample over all bins, so one bound serves them all.
  Bounded noise_of(const Signal& signal) const {
    Real squares = 0;
    Real magnitudes = 0;
    Real doubt = 0;
    for (const Complex& x : signal) {
      if (!x.real.is_finite() || !x.imaginary.is_finite()) return Bounded::anything(0);
      const Real square =
          x.real.magnitude() * x.real.magnitude() + x.imaginary.magnitude() * x.imaginary.magnitude();
      squares += square;
      magnitudes += std::sqrt(square);
      doubt += x.real.radius() + x.imaginary.radius();
    }
    if (squares == 0) return {};
    const auto n = static_cast<Real>(length_);
    const Real norm = std::sqrt(n * squares);
    // Bluestein's convolution is up to four times as long, and may be scaled down only at its end.
    if (4 * n * norm > overflow_threshold(arithmetic_)) return Bounded::anything(0);

    const Real epsilon = coarsest_epsilon(arithmetic_);
    const Real direct = (error_growth(n + 2, arithmetic_.accumulator().epsilon()) + 2 * epsilon) * magnitudes;
    const Real fast = error_growth(4 + 2 * std::log2(n), epsilon) * norm;
    // Portable sines and cosines of the formula's own angles, in float at least.
    const Real twiddles = (8 + 2 * kTau * n) * std::min(arithmetic_.format().epsilon(), 0x1p-23L) * norm;
    const Real error =
        (std::max(direct, fast) + twiddles + doubt) * scale_ + 4 * n * underflow_loss(arithmetic_);
    return {.low = -error, .high = error, .term_size = static_cast<double>(norm * scale_)};
  }

  Arithmetic arithmetic_;
  int64_t length_;
  Real scale_;
  std::vector<Real> cosines_;
  std::vector<Real> sines_;
};

// Whether the last axis holds real and imaginary parts.
bool has_two_parts(const Expected& tensor) {
  const int64_t parts = tensor.shape().back();
  require(parts == 1 || parts == 2, "the last axis must have length 1 or 2, not {}", parts);
  return parts == 2;
}

Complex sample_at(const Expected& tensor, int64_t i) {
  if (!has_two_parts(tensor)) return {tensor.number(i), {}};
  return {tensor.number(2 * i), tensor.number(2 * i + 1)};
}

void store(Expected& tensor, int64_t i, const Complex& value) {
  if (!has_two_parts(tensor)) {
    tensor.set(i, value.real);
    return;
  }
  tensor.set(2 * i, value.real);
  tensor.set(2 * i + 1, value.imaginary);
}

// Completes a one-sided spectrum. Returns false if no real signal has it.
bool mirror(Signal& spectrum) {
  const size_t length = spectrum.size();
  for (size_t k = 1; 2 * k < length; ++k)
    spectrum[length - k] = {spectrum[k].real, spectrum[k].imaginary.negated()};
  return spectrum[0].imaginary.includes(0) && (length % 2 == 1 || spectrum[length / 2].imaginary.includes(0));
}

int64_t dft_axis(const Node& node, const Inputs& in) {
  const int64_t rank = in.tensor(0).rank();
  const int64_t given =
      in.has(2) ? static_cast<int64_t>(single_value(node, in, 2, true)) : node.attr_or<int64_t>("axis", -2);
  const int64_t axis = normalize_axis(given, rank);
  require(axis != rank - 1, "the last axis holds real and imaginary parts, and cannot be transformed");
  if (rank == 2 && node.version() < 20)
    node.allow_refusal("this version expects a batch axis before the signal");
  return axis;
}

Lanes lanes_of_samples(const Shape& shape, int64_t axis) {
  return {Shape(shape.begin(), shape.end() - 1), {axis}};
}

Outputs dft(const Node& node, const Inputs& in) {
  const Expected& input = in.tensor(0);
  const int64_t axis = dft_axis(node, in);
  const bool inverse = node.flag("inverse");
  const bool onesided = node.flag("onesided");
  require(has_two_parts(input) == inverse || !onesided,
          "a one-sided DFT takes real input, and its inverse complex input");
  const bool to_real = onesided && inverse;
  check_element_count(input.dim(axis));
  const int64_t length = in.has(1) ? length_value(node, in, 1, true)
                         : to_real ? 2 * (input.dim(axis) - 1)
                                   : input.dim(axis);
  if (length <= 0) raise<NoExpectation>("a transform of no samples is not defined");

  Shape shape = input.shape();
  shape[axis] = onesided && !inverse ? length / 2 + 1 : length;
  shape.back() = to_real ? 1 : 2;
  Expected output(input.type(), shape);
  if (output.size() == 0) return {output};
  check_work(static_cast<Real>(output.size()) * length);
  const Transform transform(node.arithmetic(input.type()), length, inverse);
  const Lanes from = lanes_of_samples(input.shape(), axis);
  const Lanes to = lanes_of_samples(shape, axis);
  for (int64_t lane = 0; lane < to.count(); ++lane) {
    Signal signal(length);
    for (int64_t n = 0; n < std::min(length, from.length()); ++n)
      signal[n] = sample_at(input, from.offset(lane, n));
    const bool by_convention = to_real && !mirror(signal);
    const Signal result = transform.of(signal, to.length());
    for (int64_t k = 0; k < to.length(); ++k) {
      store(output, to.offset(lane, k), result[k]);
      if (by_convention) output.set_rule(to.offset(lane, k), kRealEnds);
    }
  }
  return {output};
}

int64_t frame_length_of(const Node& node, const Inputs& in) {
  if (!in.has(2) && !in.has(3)) {
    node.mark_unfair("without a window or a frame length, ONNX does not say how long a frame is");
    return in.tensor(0).dim(1);
  }
  require(!in.has(2) || in.tensor(2).rank() == 1, "the window must be 1-D");
  const int64_t length = in.has(3) ? length_value(node, in, 3, true) : in.tensor(2).size();
  require(!in.has(2) || in.tensor(2).size() == length, "the window must be as long as a frame, {}", length);
  return length;
}

Outputs stft(const Node& node, const Inputs& in) {
  const Expected& signal = in.tensor(0);
  require(signal.rank() == 3, "the signal must be [batch, length, 1 or 2], not {}", to_text(signal.shape()));
  const bool onesided = node.flag("onesided");
  require(!has_two_parts(signal) || !onesided, "a complex signal has no one-sided transform");
  const int64_t step = length_value(node, in, 1, false);
  require(step > 0, "'frame_step' must be positive");
  const int64_t length = frame_length_of(node, in);
  if (length == 0 || length > signal.dim(1)) raise<NoExpectation>("the signal does not hold one frame");

  const int64_t frames = (signal.dim(1) - length) / step + 1;
  const int64_t bins = onesided ? length / 2 + 1 : length;
  Expected output(signal.type(), {signal.dim(0), frames, bins, 2});
  if (output.size() == 0) return {output};
  check_work(static_cast<Real>(output.size()) * length);
  const NumberSystem system(node, signal.type());
  const Transform transform(node.arithmetic(signal.type()), length, false);
  for (int64_t frame = 0; frame < signal.dim(0) * frames; ++frame) {
    Signal samples(length);
    for (int64_t n = 0; n < length; ++n) {
      samples[n] = sample_at(signal, frame / frames * signal.dim(1) + frame % frames * step + n);
      if (!in.has(2)) continue;
      const Bounded weight = in.tensor(2).number(n);
      samples[n] = {system.multiply(samples[n].real, weight), system.multiply(samples[n].imaginary, weight)};
    }
    const Signal spectrum = transform.of(samples, bins);
    for (int64_t k = 0; k < bins; ++k) store(output, frame * bins + k, spectrum[k]);
  }
  return {output};
}

const DefineOperator kDft({
    .name = "DFT",
    .versions = {17, 20},
    .evaluate = dft,
    .shape_rule = {"DFT gives dft_length complex values along the axis; with onesided=1, dft_length / 2 + 1 "
                   "of them, or "
                   "dft_length real ones if it is inverse."},
    .value_rule = {"DFT pads or cuts the axis to dft_length N and sums x[n] * exp(-2 pi i k n / N); the "
                   "inverse has the other "
                   "sign and divides by N."},
});

const DefineOperator kStft({
    .name = "STFT",
    .versions = {17},
    .evaluate = stft,
    .shape_rule = {"STFT gives [batch, frames, bins, 2] for the frames that lie wholly in the signal, with "
                   "length / 2 + 1 "
                   "bins unless onesided=0."},
    .value_rule = {"STFT gives the DFT of each frame times the window, and frames start frame_step apart."},
});

}  // namespace
}  // namespace opcert::spectral
