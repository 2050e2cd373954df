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
#include "device/kernels/sampling/deform_conv.h"
#include "device/parser/model_parser.h"
#include "device/runtime/program.h"

// Generated cases are too small for the kernels to cut them into many blocks and patches. These are not, and
// plain loops say what they must give.
namespace npu {
namespace {

// The index that a position has in a dense tensor.
Dims index_of(int64_t position, const Dims& dims) {
  Dims index(dims.size());
  for (size_t axis = dims.size(); axis-- > 0; position /= dims[axis]) index[axis] = position % dims[axis];
  return index;
}

float plain_product(const Tensor& a, const Tensor& b, bool transpose_a, bool transpose_b, const Dims& index) {
  const auto line = [&](const Tensor& matrices, int64_t across, bool is_dense) {
    const Dims steps = dense_steps(matrices.dims());
    const float* first = elements<float>(matrices) + across * (is_dense ? matrices.dim(-1) : 1);
    for (int64_t axis = 0; axis < matrices.rank() - 2; ++axis)
      first += index[axis] % matrices.dim(axis) * steps[axis];
    return std::pair(first, is_dense ? 1 : matrices.dim(-1));
  };
  const auto [row, row_step] = line(a, index.end()[-2], !transpose_a);
  const auto [column, column_step] = line(b, index.back(), transpose_b);
  float sum = 0;
  for (int64_t k = 0; k < a.dim(transpose_a ? -2 : -1); ++k)
    sum += row[k * row_step] * column[k * column_step];
  return sum;
}

float plain_convolution(const Conv& op, const Tensor& x, const Tensor& w, const Dims& index) {
  const Dims kernel(w.dims().begin() + 2, w.dims().end());
  const int64_t taps = volume(kernel);
  const int64_t area = volume(x.dims(), 2, x.rank());
  const int64_t first_channel = index[0] * x.dim(1) + index[1] / (w.dim(0) / op.groups) * w.dim(1);
  float sum = 0;
  for (int64_t tap = 0; tap < taps; ++tap) {
    const Dims place = index_of(tap, kernel);
    int64_t pixel = 0;
    bool is_inside = true;
    for (size_t i = 0; i < kernel.size(); ++i) {
      const int64_t at =
          index[i + 2] * op.window.strides[i] + place[i] * op.window.dilations[i] - op.window.pads[i];
      is_inside = is_inside && at >= 0 && at < x.dims()[i + 2];
      pixel = pixel * x.dims()[i + 2] + at;
    }
    for (int64_t channel = 0, channels = w.dim(1); is_inside && channel < channels; ++channel)
      sum += elements<float>(x)[(first_channel + channel) * area + pixel] *
             elements<float>(w)[(index[1] * channels + channel) * taps + tap];
  }
  return sum;
}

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

  Tensor convolve(const Conv& op, const Value& x, const Value& w, const Value& bias,
                  const Value& addend = {}) {
    return op.launch(executor_, Operands({&x, &w, &bias, &addend}));
  }

  // Of a large result, it checks the ends and a sample.
  bool agrees(const Tensor& result, const std::function<float(const Dims&, int64_t)>& expected) {
    const std::vector<double> values = executor_.read_reals(launch_to_channels_first(executor_, result));
    const int64_t last = std::ssize(values) - 1;
    for (int64_t i = 0;; i = std::min(i + between(1, last / 500 + 1), last)) {
      const float wanted = expected(index_of(i, result.dims()), i);
      if (values[i] != wanted && !(std::isnan(values[i]) && std::isnan(wanted))) return false;
      if (i == last) return true;
    }
  }

  // In both layouts and types, with some of what can be fused.
  void check_convolution(Conv op, const Dims& x_dims, const Dims& w_dims) {
    const Tensor x = whole_numbers(x_dims, between(0, 2) == 0);
    const Tensor w = whole_numbers(w_dims);
    const Tensor bias = whole_numbers({w_dims[0]});
    const Tensor addend = whole_numbers(convolve(op, x, w, bias).dims(), true);
    op.adds = between(0, 1) == 1;
    op.rectifies = between(0, 1) == 1;
    op.channels_last = between(0, 1) == 1;
    const auto expected = [&](const Dims& index, int64_t i) {
      const float sum = plain_convolution(op, x, w, index) + elements<float>(bias)[index[1]] +
                        (op.adds ? elements<float>(addend)[i] : 0);
      return op.rectifies && sum < 0 ? 0 : sum;
    };
    SCOPED_TRACE(op.describe() + dims_text(x_dims) + dims_text(w_dims));
    EXPECT_TRUE(agrees(convolve(op, x, w, bias, addend), expected));
    EXPECT_TRUE(agrees(convolve(op, launch_to_channels_last(executor_, x), w, bias, addend), expected));
    EXPECT_TRUE(agrees(convolve(op, wide(x), wide(w), wide(bias), wide(addend)), expected));
  }

  std::mt19937 random_;
  std::unique_ptr<Backend> backend_ = make_host_backend({.threads = 3});
  Executor executor_{*backend_};
};

TEST_F(Products, BroadcastAndTransposeInBothTypes) {
  for (int trial = 0; trial < 150; ++trial) {
    Dims a_dims;
    Dims b_dims;
    // Three trials in ten have one long side, and no batch.
    for (int64_t axes = trial % 10 < 3 ? 0 : between(0, 3); axes > 0; --axes) {
      const int64_t length = between(2, 3);
      a_dims.push_back(between(0, 2) == 0 ? 1 : length);
      b_dims.push_back(between(0, 2) == 0 ? 1 : length);
    }
    const auto length = [&](int64_t most) { return between(0, 5) == 0 ? 1 : between(2, most); };
    const int64_t rows = length(trial % 10 == 0 ? 1200 : 70);
    const int64_t depth = length(trial % 10 == 1 ? 1500 : 300);
    const int64_t columns = length(trial % 10 == 2 ? 3000 : 150);
    const bool transpose_a = between(0, 1) == 1;
    const bool transpose_b = between(0, 1) == 1;
    a_dims.insert(a_dims.end(), {transpose_a ? depth : rows, transpose_a ? rows : depth});
    b_dims.insert(b_dims.end(), {transpose_b ? columns : depth, transpose_b ? depth : columns});
    const Tensor a = whole_numbers(a_dims, trial % 3 == 0);
    const Tensor b = whole_numbers(b_dims, trial % 4 == 0);
    const auto expected = [&](const Dims& index, int64_t) {
      return plain_product(a, b, transpose_a, transpose_b, index);
    };
    SCOPED_TRACE(
        fmt::format("{} {} by {} {}", dims_text(a_dims), transpose_a, dims_text(b_dims), transpose_b));
    EXPECT_TRUE(agrees(launch_matmul(executor_, a, b, transpose_a, transpose_b), expected));
    EXPECT_TRUE(agrees(launch_matmul(executor_, wide(a), wide(b), transpose_a, transpose_b), expected));
  }
}

TEST_F(Products, ConvolveInAnyGeometry) {
  for (int trial = 0; trial < 150; ++trial) {
    const int64_t axes = between(1, 4);
    const bool depthwise = trial % 4 == 0;
    const bool pointwise = trial % 4 == 2;
    Conv op{.window = {.pads = Dims(2 * axes)}, .groups = depthwise ? between(8, 40) : between(1, 2)};
    const int64_t depth = depthwise ? 1 : between(1, 20);
    Dims x_dims{between(1, 2), op.groups * depth};
    Dims w_dims{op.groups * (depthwise ? 1 : between(1, 20)), depth};
    for (int64_t axis = 0; axis < axes; ++axis) {
      w_dims.push_back(pointwise ? 1 : between(1, axes >= 3 ? 2 : 5));
      op.window.strides.push_back(pointwise ? 1 : between(1, 3));
      op.window.dilations.push_back(std::max<int64_t>(between(-1, 3), 1));
      const int64_t extent = (w_dims.back() - 1) * op.window.dilations.back() + 1;
      const int64_t before = op.window.pads[axis] = between(0, extent - (trial % 8 == 1 ? 0 : 1));
      const int64_t after = op.window.pads[axes + axis] = between(0, extent - 1);
      x_dims.push_back(std::max<int64_t>(extent - before - after, 1) +
                       between(0, axes == 1 ? 200 : 72 / axes / axes));
    }
    check_convolution(op, x_dims, w_dims);
  }
}

TEST_F(Products, ConvolveLayersOfModels) {
  for (const int64_t stride : {1, 2}) {
    const auto layer = [&](int64_t pad, int64_t groups = 1) {
      return Conv{{.strides = {stride, stride}, .dilations = {1, 1}, .pads = Dims(4, pad)}, groups};
    };
    check_convolution(layer(1), {2, 128, 27, 29}, {70, 128, 3, 3});
    check_convolution(layer(0), {3, 700, 14, 13}, {150, 700, 1, 1});
    check_convolution(layer(1, 600), {1, 600, 9, 40}, {600, 1, 3, 3});
    check_convolution(layer(3), {1, 3, 5, 1100}, {20, 3, 7, 7});
  }
}

// The columns of two of these images are as many as DeformConv makes at once.
TEST_F(Products, DeformEachImageOfALargeBatchByItsOwnOffsetsAndMask) {
  constexpr int64_t kSide = 61;
  constexpr int64_t kArea = kSide * kSide;
  const Window window{.strides = {1, 1}, .dilations = {1, 1}, .pads = Dims(4, 1)};
  const Tensor x = whole_numbers({3, 64, kSide, kSide});
  const Tensor w = whole_numbers({2, 64, 3, 3});
  // Image n is read n rows further down, and counts n + 1 times.
  const Tensor offsets = executor_.allocate(OPCERT_FLOAT, {{3, 18, kSide, kSide}});
  for (int64_t plane = 0; plane < offsets.size() / kArea; ++plane)
    std::fill_n(elements<float>(offsets) + plane * kArea, kArea, plane % 2 == 0 ? plane / 18 : 0);
  const Tensor mask = executor_.allocate(OPCERT_FLOAT, {{3, 9, kSide, kSide}});
  for (int64_t n = 0; n < 3; ++n) std::fill_n(elements<float>(mask) + n * 9 * kArea, 9 * kArea, n + 1);

  const std::array<Value, 5> in{x, w, offsets, {}, mask};
  const Tensor result =
      DeformConv{window}.launch(executor_, Operands({&in[0], &in[1], &in[2], &in[3], &in[4]}));
  EXPECT_TRUE(agrees(result, [&](const Dims& index, int64_t) {
    Conv shifted{window};
    shifted.window.pads[0] -= index[0];
    return static_cast<float>(index[0] + 1) * plain_convolution(shifted, x, w, index);
  }));
}

TEST_F(Products, RoundAlikeOnAnyNumberOfThreads) {
  const auto fractions = [&](const Dims& dims) {
    const Tensor tensor = whole_numbers(dims);
    for (float& value : std::span(elements<float>(tensor), tensor.size())) value /= 7;
    return tensor;
  };
  const std::unique_ptr<Backend> single = make_host_backend({.threads = 1});
  Executor alone(*single);
  const Tensor b = fractions({1301, 211});
  for (const int64_t rows : {1, 45}) {
    const Tensor a = fractions({rows, 1301});
    EXPECT_EQ(executor_.read_reals(launch_matmul(executor_, a, b)),
              alone.read_reals(launch_matmul(alone, a, b)));
  }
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
  EXPECT_EQ(packed_forms(), 2);
  lowered.graph.run(executor_, {launch_cast(executor_, whole_numbers({1, 32, 34, 34}), OPCERT_FLOAT16)});
  EXPECT_EQ(packed_forms(), 2);
}

}  // namespace
}  // namespace npu
