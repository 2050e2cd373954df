#include "device/kernels/elementwise/elementwise.h"

#include <gtest/gtest.h>

#include "device/kernels/host/host_backend.h"

namespace npu {
namespace {

// It rests on an estimate that differs between makes of processor, and generated cases only sample the pairs.
TEST(ByteDivision, IsExactForEveryPair) {
  std::vector<uint8_t> dividends;
  std::vector<uint8_t> divisors;
  Dims expected;
  for (int a = 0; a < 256; ++a) {
    for (int b = 0; b < 256; ++b) {
      dividends.push_back(a);
      divisors.push_back(b);
      expected.push_back(b == 0 ? 0 : a / b);
    }
  }
  for (const std::string& instruction_set : host_instruction_sets()) {
    const auto backend = make_host_backend({.instruction_set = instruction_set});
    Executor executor(*backend);
    const Tensor a = executor.upload(OPCERT_UINT8, {256, 256}, dividends);
    const Tensor b = executor.upload(OPCERT_UINT8, {256, 256}, divisors);
    EXPECT_EQ(executor.read_integers(launch_binary(executor, BinaryFunction::div, a, b)), expected)
        << instruction_set;
  }
}

}  // namespace
}  // namespace npu
