#include <gtest/gtest.h>

#include <limits>

#include "device/cuda/kernels/division.h"

namespace npu::cuda {
namespace {

TEST(CudaDivisor, IsExactAroundMultiplesUpToTheLargestIndex) {
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  for (int bits = 1; bits < 63; ++bits) {
    const int64_t power = int64_t{1} << bits;
    for (const int64_t value : {power - 1, power, power + 1, power + power / 3}) {
      const Divisor divisor = Divisor::of(value);
      const int64_t last = kLargest / value * value;
      for (const int64_t n : {int64_t{0}, value - 1, value, int64_t{1} << 32, last - 1, last, kLargest}) {
        ASSERT_EQ(divisor.divide(n).quotient, n / value) << n << " / " << value;
        ASSERT_EQ(divisor.divide(n).remainder, n % value) << n << " % " << value;
      }
    }
  }
}

// The GPU's quick division cannot be run here, so this checks the margin that makes it safe.
TEST(CudaQuotient, OfShortIntegersSurvivesAnErrorOfEightUlps) {
  for (const int32_t a : {-32768, -32767, -255, -1, 0, 1, 255, 32767, 65520, 65534, 65535}) {
    for (int32_t b = -32768; b <= 65535; ++b) {
      if (b == 0) continue;
      const double nominal = (a + (a < 0 ? -0.5 : 0.5)) / b;
      if (short_quotient(a, b) != a / b || static_cast<int32_t>(nominal * (1 + 0x1p-20)) != a / b ||
          static_cast<int32_t>(nominal * (1 - 0x1p-20)) != a / b)
        FAIL() << a << " / " << b;
    }
  }
}

TEST(CudaQuotient, IsDefinedWhereOnnxLeavesItOpen) {
  EXPECT_EQ(quotient<int8_t>(7, 0), 0);
  EXPECT_EQ(quotient<uint64_t>(7, 0), 0);
  EXPECT_EQ(quotient<int16_t>(INT16_MIN, -1), INT16_MIN);
  EXPECT_EQ(quotient<int64_t>(INT64_MIN, -1), INT64_MIN);
}

}  // namespace
}  // namespace npu::cuda
