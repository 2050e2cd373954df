#include "device/kernels/signal/weights.h"

#include <cmath>

namespace npu {
namespace {

int64_t read_count(Executor& executor, std::string_view name, const Tensor& scalar) {
  scalar.expect_rank(name, 0);
  const int64_t count = executor.read_integer(name, scalar);
  check(count >= 0, "input '{}' is {}, but must not be negative", name, count);
  return count;
}

}  // namespace

std::string CosineWindow::describe() const {
  return fmt::format("CosineWindow[coefficients={}:{}:{}, periodic={}]", coefficients[0], coefficients[1],
                     coefficients[2], periodic);
}

Tensor CosineWindow::launch(Executor& executor, const Operands& in) const {
  Tensor output = executor.allocate(OPCERT_DOUBLE, {{read_count(executor, "size", in[0])}});
  if (output.size() > 0) executor.queue(CosineWindowArguments{*this, output});
  return output;
}

Tensor MelWeights::launch(Executor& executor, const Operands& in) const {
  const int64_t bands = read_count(executor, "num_mel_bins", in[0]);
  const int64_t dft_length = read_count(executor, "dft_length", in[1]);
  const int64_t sample_rate = executor.read_integer("sample_rate", in[2]);
  const double lower = executor.read_real("lower_edge_hertz", in[3]);
  const double upper = executor.read_real("upper_edge_hertz", in[4]);
  check(sample_rate > 0, "input 'sample_rate' is {}, but must be positive", sample_rate);
  check(lower >= 0 && lower <= upper && std::isfinite(upper),
        "inputs 'lower_edge_hertz' and 'upper_edge_hertz', {} and {}, are no range of frequencies", lower,
        upper);
  Tensor output = executor.allocate(OPCERT_DOUBLE, {{dft_length / 2 + 1, bands}});
  if (bands > 0) executor.queue(MelWeightsArguments{dft_length, sample_rate, lower, upper, output});
  return output;
}

}  // namespace npu
