#include <cmath>
#include <numbers>
#include <vector>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/signal/fourier.h"
#include "device/kernels/signal/spectra.h"

namespace npu {
namespace {

struct UnitRoot {
  double real;
  double imaginary;
};

// exp(sign * 2 pi i * step / period). Whole quarter turns are taken out in integers, so they are exact, and
// the error of the angle does not grow with the step.
UnitRoot unit_root(int64_t step, int64_t period, int sign) {
  const int64_t quarters = step % period * 4;
  const double angle =
      std::numbers::pi / 2 * static_cast<double>(quarters % period) / static_cast<double>(period);
  UnitRoot root{std::cos(angle), std::sin(angle)};
  for (int64_t turn = quarters / period; turn > 0; --turn) root = {-root.imaginary, root.real};
  return {root.real, sign * root.imaginary};
}

template <class Real>
void store_root(const UnitRoot& root, Real* to) {
  to[0] = static_cast<Real>(root.real);
  to[1] = static_cast<Real>(root.imaginary);
}

template <class Real>
void fill_twiddles(const TwiddlesArguments& args) {
  const int64_t samples = args.output.dim(0);
  const int64_t parts = args.output.dim(1);
  const int64_t bins = args.output.dim(2);
  // A matrix repeats the same few roots. The table between the two stages of a long transform hardly does.
  std::vector<UnitRoot> known(samples * bins > args.length ? args.length : 0);
  for (int64_t step = 0; step < std::ssize(known); ++step)
    known[step] = unit_root(step, args.length, args.sign);
  for (int64_t n = 0; n < samples; ++n) {
    Real* row = elements<Real>(args.output) + n * parts * bins * 2;
    for (int64_t k = 0; k < bins; ++k) {
      const UnitRoot root =
          known.empty() ? unit_root(n * k, args.length, args.sign) : known[n * k % args.length];
      store_root(root, row + 2 * k);
      if (parts == 2) store_root({-root.imaginary, root.real}, row + 2 * (bins + k));
    }
  }
}

void write_twiddles(const TwiddlesArguments& args, Threads&) {
  with_real_type(args.output.type, [&]<class Real>(Real) { fill_twiddles<Real>(args); });
}

void write_chirp(const ChirpArguments& args, Threads&) {
  with_real_type(args.output.type, [&]<class Real>(Real) {
    for (int64_t i = 0; i < args.output.dim(0); ++i) {
      const int64_t n = args.first + i;
      store_root(unit_root(n * n, 2 * args.length, args.sign), elements<Real>(args.output) + 2 * i);
    }
  });
}

template <class Real>
void multiply_complex_row(const Real* in, int64_t parts, const Real* factors, Real* out, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    const Real real = in[i * parts];
    const Real imaginary = parts == 2 ? in[2 * i + 1] : 0;
    out[2 * i] = real * factors[2 * i] - imaginary * factors[2 * i + 1];
    out[2 * i + 1] = real * factors[2 * i + 1] + imaginary * factors[2 * i];
  }
}

void multiply_complex(const ComplexMultiplyArguments& args, Threads& threads) {
  const int64_t count = args.factors.size() / 2;
  const int64_t parts = args.input.dim(-1);
  with_real_type(args.output.type, [&]<class Real>(Real) {
    threads.for_ranges(args.output.size() / (2 * count), 4 * count, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        multiply_complex_row(elements<Real>(args.input) + row * count * parts, parts,
                             elements<Real>(args.factors), elements<Real>(args.output) + row * count * 2,
                             count);
      }
    });
  });
}

void fold_spectrum(const FoldSpectrumArguments& args, Threads&) {
  const int64_t rows = args.input.dim(0);
  const int64_t bins = args.input.dim(1);
  with_real_type(args.output.type, [&]<class Real>(Real) {
    const Real* in = elements<Real>(args.input);
    Real* out = elements<Real>(args.output);
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t k = 0; k < bins; ++k, in += 2, out += 2) {
        const bool is_own_mirror = k == 0 || 2 * k == args.length;
        out[0] = is_own_mirror ? in[0] : 2 * in[0];
        out[1] = is_own_mirror ? 0 : 2 * in[1];
      }
    }
  });
}

const RegisterHostKernel<write_twiddles> kTwiddlesKernel;
const RegisterHostKernel<write_chirp> kChirpKernel;
const RegisterHostKernel<multiply_complex> kComplexMultiplyKernel;
const RegisterHostKernel<fold_spectrum> kFoldSpectrumKernel;

}  // namespace
}  // namespace npu
