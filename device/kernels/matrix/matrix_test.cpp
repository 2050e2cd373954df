#include <gtest/gtest.h>
#include <onnx/defs/parser.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/host/host_backend.h"
#include "device/kernels/host/host_kernel.h"
#include "device/kernels/matrix/convolution.h"
#include "device/kernels/matrix/matmul.h"
#include "device/parser/model_parser.h"
#include "device/runtime/program.h"

// Few generated cases are large enough for oneDNN. Here it meets unusual shapes and infinities, and must give
// in float what the Highway kernels, which those cases certify, give in double.
namespace npu {
namespace {

// NOLINTNEXTLINE(bugprone-random-generator-seed): every run is to try the same shapes.
class Products : public testing::Test {
 protected:
  int64_t between(int64_t lowest, int64_t highest) {
    return lowest + static_cast<int64_t>(random_() % (highest - lowest + 1));
  }

  // No order of summation rounds them.
  Tensor whole_numbers(const Dims& dims, bool with_infinity = false) {
    Tensor tensor = executor_.allocate(OPCERT_FLOAT, {dims});
    std::generate_n(elements<float>(tensor), tensor.size(), [&] { return between(-3, 3); });
    if (with_infinity) elements<float>(tensor)[between(0, tensor.size() - 1)] = INFINITY;
    if (between(0, 1) == 1) tensor.packed = std::make_shared<std::vector<std::any>>();
    return tensor;
  }

  Tensor wide(const Tensor& tensor) { return launch_cast(executor_, tensor, OPCERT_DOUBLE); }

  Tensor convolve(const Conv& op, const Value& x, const Value& w, const Value& bias) {
    return op.launch(executor_, Operands({&x, &w, &bias}));
  }

  bool agree(const Tensor& a, const Tensor& b) {
    return std::ranges::equal(executor_.read_reals(a), executor_.read_reals(b),
                              [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
  }

  std::mt19937 random_;
  std::unique_ptr<Backend> backend_ = make_host_backend({.threads = 3});
  Executor executor_{*backend_};
};

TEST_F(Products, BroadcastAndTransposeAlikeInBothTypes) {
  for (int trial = 0; trial < 150; ++trial) {
    Dims a_dims;
    Dims b_dims;
    for (int64_t axes = between(0, 3); axes > 0; --axes) {
      const int64_t length = between(2, 3);
      a_dims.push_back(between(0, 2) == 0 ? 1 : length);
      b_dims.push_back(between(0, 2) == 0 ? 1 : length);
    }
    const auto length = [&](int64_t most) { return between(0, 5) == 0 ? 1 : between(2, most); };
    const int64_t rows = length(70);
    const int64_t depth = length(300);
    const int64_t columns = length(150);
    const bool transpose_a = between(0, 1) == 1;
    const bool transpose_b = between(0, 1) == 1;
    a_dims.insert(a_dims.end(), {transpose_a ? depth : rows, transpose_a ? rows : depth});
    b_dims.insert(b_dims.end(), {transpose_b ? columns : depth, transpose_b ? depth : columns});
    const Tensor a = whole_numbers(a_dims, trial % 3 == 0);
    const Tensor b = whole_numbers(b_dims, trial % 4 == 0);
    EXPECT_TRUE(agree(launch_matmul(executor_, a, b, transpose_a, transpose_b),
                      launch_matmul(executor_, wide(a), wide(b), transpose_a, transpose_b)))
        << dims_text(a_dims) << transpose_a << dims_text(b_dims) << transpose_b;
  }
}

TEST_F(Products, ConvolveAlikeInBothTypes) {
  for (int trial = 0; trial < 150; ++trial) {
    const int64_t axes = between(1, 3);
    const bool depthwise = trial % 4 == 0;
    const bool pointwise = trial % 4 == 2;
    Conv op{.window = {.pads = Dims(2 * axes)}, .groups = depthwise ? between(8, 40) : between(1, 2)};
    const int64_t depth = depthwise ? 1 : between(1, 20);
    Dims x_dims{between(1, 2), op.groups * depth};
    Dims w_dims{op.groups * (depthwise ? 1 : between(1, 20)), depth};
    for (int64_t axis = 0; axis < axes; ++axis) {
      w_dims.push_back(pointwise ? 1 : between(1, axes == 3 ? 3 : 5));
      op.window.strides.push_back(pointwise ? 1 : between(1, 3));
      op.window.dilations.push_back(std::max<int64_t>(between(-1, 3), 1));
      const int64_t extent = (w_dims.back() - 1) * op.window.dilations.back() + 1;
      const int64_t before = op.window.pads[axis] = between(0, extent - (trial % 8 == 1 ? 0 : 1));
      const int64_t after = op.window.pads[axes + axis] = between(0, extent - 1);
      x_dims.push_back(std::max<int64_t>(extent - before - after, 1) +
                       between(0, axes == 1 ? 200 : 72 / axes / axes));
    }
    const Tensor x = whole_numbers(x_dims, trial % 3 == 0);
    const Tensor w = whole_numbers(w_dims);
    const Tensor bias = whole_numbers({w_dims[0]});
    const bool has_bias = between(0, 1) == 1;
    EXPECT_TRUE(agree(convolve(op, x, w, has_bias ? bias : Value{}),
                      convolve(op, wide(x), wide(w), has_bias ? wide(bias) : Value{})))
        << op.describe() << dims_text(x_dims) << dims_text(w_dims);
  }
}

TEST_F(Products, ConvolveOverFourAxes) {
  // A kernel of 1 that pads nothing makes an axis a batch, whichever it is.
  const Tensor x = whole_numbers({1, 1, 3, 4, 5, 6});
  const Tensor w = whole_numbers({1, 1, 1, 2, 3, 2});
  EXPECT_TRUE(agree(convolve({{.pads = {0, 1, 0, 2, 0, 1, 1, 0}}}, x, w, {}),
                    convolve({{.pads = {1, 0, 2, 1, 1, 0}}}, x.reshaped({3, 1, 4, 5, 6}),
                             w.reshaped({1, 1, 2, 3, 2}), {})));
}

TEST_F(Products, PackConstantWeightsOnceAndBeforeTheFirstRun) {
  onnx::ModelProto model;
  ASSERT_TRUE(onnx::OnnxParser::Parse(model, R"(<ir_version: 8, opset_import: ["": 13]>
      test (float16[1,32,34,34] x) => (float16 y) { c = Conv(x, filters)  y = MatMul(c, matrix) })")
                  .IsOK());
  for (const auto& [name, dims] : {std::pair{"filters", Dims{32, 32, 3, 3}}, {"matrix", Dims{32, 96}}}) {
    onnx::TensorProto& weights = *model.mutable_graph()->add_initializer();
    weights.set_name(name);
    weights.set_data_type(OPCERT_FLOAT16);
    weights.mutable_dims()->Assign(dims.begin(), dims.end());
    weights.set_raw_data(std::string(byte_size(OPCERT_FLOAT16, dims), '\0'));
  }
  const std::string bytes = model.SerializeAsString();
  const LoweredModel lowered = parse_model(bytes.data(), bytes.size(), *backend_);
  const auto packed_forms = [&] {
    size_t count = 0;
    for (const std::optional<Value>& constant : lowered.graph.constants) {
      if (constant && std::holds_alternative<Tensor>(*constant))
        count += std::get<Tensor>(*constant).packed->size();
    }
    return count;
  };
  EXPECT_EQ(packed_forms(), 0);
  const Program program(lowered, *backend_);
  // The processor decides whether oneDNN wants the matrix in another layout.
  const size_t prepared = packed_forms();
  EXPECT_GE(prepared, 1);
  lowered.graph.run(executor_, {launch_cast(executor_, whole_numbers({1, 32, 34, 34}), OPCERT_FLOAT16)});
  EXPECT_EQ(packed_forms(), prepared);
}

}  // namespace
}  // namespace npu
