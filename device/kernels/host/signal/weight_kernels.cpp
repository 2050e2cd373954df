#include <algorithm>
#include <cmath>
#include <numbers>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/signal/weights.h"

namespace npu {
namespace {

void write_cosine_window(const CosineWindowArguments& args, Threads&) {
  const auto [constant, first, second] = args.op.coefficients;
  const int64_t size = args.output.size();
  const auto period = static_cast<double>(std::max<int64_t>(args.op.periodic ? size : size - 1, 1));
  for (int64_t n = 0; n < size; ++n) {
    const double angle = 2 * std::numbers::pi * (static_cast<double>(n) / period);
    elements<double>(args.output)[n] =
        (constant - first * std::cos(angle) + second * std::cos(2 * angle)) / (constant + first + second);
  }
}

double mel_of_hertz(double hertz) { return 2595 * std::log10(1 + hertz / 700); }
double hertz_of_mel(double mel) { return 700 * (std::pow(10, mel / 2595) - 1); }

// Band b rises from corner b to the next, and falls to the one after that. As in ONNX's test, the corners
// lie on whole bins, and the last is one step short of the upper edge.
int64_t mel_corner(const MelWeightsArguments& args, int64_t corner) {
  const double lowest = mel_of_hertz(args.lower_hertz);
  const double step = (mel_of_hertz(args.upper_hertz) - lowest) / static_cast<double>(args.output.dim(1) + 2);
  const double hertz = hertz_of_mel(lowest + static_cast<double>(corner) * step);
  const double bin = static_cast<double>(args.dft_length + 1) * hertz / static_cast<double>(args.sample_rate);
  return static_cast<int64_t>(std::clamp(bin, 0.0, 0x1p62));
}

void write_mel_weights(const MelWeightsArguments& args, Threads&) {
  const int64_t bins = args.output.dim(0);
  const int64_t bands = args.output.dim(1);
  auto* weights = elements<double>(args.output);
  std::fill_n(weights, bins * bands, 0.0);
  for (int64_t band = 0; band < bands; ++band) {
    const int64_t peak = mel_corner(args, band + 1);
    if (peak < bins) weights[peak * bands + band] = 1;
    for (const int64_t foot : {mel_corner(args, band), mel_corner(args, band + 2)}) {
      for (int64_t bin = std::min(foot, peak) + 1; bin < std::min(std::max(foot, peak), bins); ++bin)
        weights[bin * bands + band] = static_cast<double>(bin - foot) / static_cast<double>(peak - foot);
    }
  }
}

const RegisterHostKernel<write_cosine_window> kCosineWindowKernel;
const RegisterHostKernel<write_mel_weights> kMelWeightsKernel;

}  // namespace
}  // namespace npu
