#include "device/kernels/signal/fourier.h"

#include <gtest/gtest.h>

#include <complex>
#include <numbers>

#include "device/kernels/host/host_backend.h"

// Generated transforms are too short to be factored twice, or to have a large prime among their factors.
namespace npu {
namespace {

using ComplexSamples = std::vector<std::complex<double>>;

std::complex<double> bin_by_definition(const ComplexSamples& signal, const FourierPlan& plan, int64_t k) {
  std::complex<double> sum;
  for (int64_t n = 0; n < std::ssize(signal); ++n) {
    const double turns = static_cast<double>(n * k % plan.length) / static_cast<double>(plan.length);
    sum += signal[n] * std::polar(1.0, plan.sign * 2 * std::numbers::pi * turns);
  }
  return sum;
}

void expect_transform(int64_t samples, const FourierPlan& plan) {
  ComplexSamples signal(samples);
  for (int64_t n = 0; n < samples; ++n) signal[n] = std::complex<double>(n * n % 17 - 8, n * 5 % 13 - 6);
  const std::unique_ptr<Backend> backend = make_host_backend();
  Executor executor(*backend);
  ComplexSamples bins(plan.bins);
  const Tensor input = executor.upload(OPCERT_DOUBLE, {1, samples, 2}, signal);
  executor.download(bins.data(), launch_fourier(executor, input, plan));
  for (int64_t k = plan.bins - 1; k >= 0; k -= 97)
    ASSERT_LT(std::abs(bins[k] - bin_by_definition(signal, plan, k)), 1e-8)
        << "bin " << k << " of " << plan.length;
}

TEST(Fourier, LongTransformsMatchTheDefinition) {
  for (const int64_t length : {8192, 10007, 67 * 71, 2 * 1009}) {
    expect_transform(length, {length, length, -1});
    expect_transform(length / 3, {length, length / 2 + 1, 1});
  }
}

}  // namespace
}  // namespace npu
