#include <algorithm>

#include "conformance/cases/chains/operands.h"
#include "conformance/cases/common/strategies.h"

// Chains that an optimiser fuses into one kernel, or folds into its weights.
namespace opcert::chains {
namespace {

using enum ElementType;
using Step = void (*)(ChainDraft&);

void start_tensor(ChainDraft& chain) {
  const Shape shape = small_shape(chain.draft, 2, 4);
  chain.start(chain.draft.numbers("data", shape));
}

void start_image(ChainDraft& chain) {
  Draft& draft = chain.draft;
  const Shape shape{draft.between("batch", 1, 2), draft.pick<int64_t>("channels", {2, 4, 1}),
                    draft.between("height", 3, 5), draft.between("width", 3, 5)};
  chain.start(draft.numbers("data", shape));
}

void then_image_pad(ChainDraft& chain) {
  Draft& draft = chain.draft;
  Integers pads(8);
  for (const size_t side : {2, 3, 6, 7}) pads[side] = draft.between("pad", 0, 1);
  const int64_t kind = draft.pick<int64_t>("fill", {0, 0, 1, 1, 2, 3});
  if (kind == 3) {
    chain.then("Pad", {chain.list(pads)}, {{"mode", std::string("reflect")}});
  } else {
    chain.then("Pad", {chain.list(pads),
                       kind == 0 ? "" : chain.setting(Tensor::scalar(draft.type(), kind == 1 ? 0 : 3))});
  }
}

struct Window {
  Window(Draft& draft, Integers sides)
      : kernel(std::move(sides)), stride(draft.one_in("strided", 3) ? 2 : 1) {
    if (!draft.one_in("own pads", 2)) return;
    for (size_t side = 0; side < 4; ++side) pads[side] = draft.between("own pad", 0, kernel[side % 2] / 2);
  }

  int64_t output_width(int64_t width) const { return (width + pads[1] + pads[3] - kernel[1]) / stride + 1; }

  std::vector<Attribute> attributes() const {
    std::vector<Attribute> list{{"kernel_shape", kernel}};
    if (stride > 1) list.push_back({"strides", Integers{stride, stride}});
    if (pads != Integers(4)) list.push_back({"pads", pads});
    return list;
  }

  Integers kernel;
  int64_t stride;
  Integers pads = Integers(4);
};

// It often gives as many maps as columns, so that an operand along one can be taken for one along the other.
void then_conv(ChainDraft& chain) {
  Draft& draft = chain.draft;
  const Shape image = chain.value().shape();
  const Window window(draft, {draft.between("kernel", 1, 3), draft.between("kernel", 1, 2)});
  const int64_t groups = draft.one_in("grouped", 4) ? std::min<int64_t>(image[1], 2) : 1;
  const int64_t maps =
      groups * (draft.one_in("other maps", 3) ? draft.between("maps", 1, 4) : window.output_width(image[3]));
  std::vector<Attribute> attributes = window.attributes();
  if (groups > 1) attributes.push_back({"group", groups});
  const std::string weights =
      chain.setting(factors(draft, {maps, image[1] / groups, window.kernel[0], window.kernel[1]}));
  chain.then("Conv", {weights, draft.one_in("bias", 2) ? chain.setting(factors(draft, {maps})) : ""},
             attributes);
}

void then_max_pool(ChainDraft& chain) { chain.then("MaxPool", {}, Window(chain.draft, {2, 3}).attributes()); }

void then_average_pool(ChainDraft& chain) {
  std::vector<Attribute> attributes = Window(chain.draft, {2, 3}).attributes();
  if (chain.draft.one_in("counts pads", 2)) attributes.push_back({"count_include_pad", int64_t{1}});
  chain.then("AveragePool", {}, attributes);
}

void then_batch_normalization(ChainDraft& chain) {
  Draft& draft = chain.draft;
  const Shape channels{chain.value().dim(1)};
  std::vector<std::string> operands;
  for (const bool is_variance : {false, false, false, true})
    operands.push_back(chain.setting(factors(draft, channels, is_variance)));
  std::vector<Attribute> attributes;
  if (draft.one_in("epsilon", 2)) attributes.push_back({"epsilon", 0.5F});
  chain.then("BatchNormalization", operands, attributes);
}

// The other operand is on either side. It often runs along the channels or the last axis, as a bias does.
void then_binary(ChainDraft& chain, const std::string& op) {
  Draft& draft = chain.draft;
  const Shape shape = chain.value().shape();
  const int64_t along = draft.between("operand along", 0, 2);
  const Shape other = along == 0 && shape.size() == 4 ? Shape{shape[1], 1, 1}
                      : along == 1                    ? Shape{shape.back()}
                                                      : part_that_broadcasts(draft, shape);
  std::vector<std::string> operands{chain.last(), chain.setting(factors(draft, other))};
  if (op != "Div" && draft.one_in("on the left", 3)) std::swap(operands[0], operands[1]);
  chain.add(op, operands);
}

void then_add(ChainDraft& chain) { then_binary(chain, "Add"); }
void then_mul(ChainDraft& chain) { then_binary(chain, "Mul"); }
void then_div(ChainDraft& chain) { then_binary(chain, "Div"); }
void then_relu(ChainDraft& chain) { chain.then("Relu"); }

void then_clip(ChainDraft& chain) {
  Draft& draft = chain.draft;
  const Real lowest = draft.pick<Real>("min", {-2, 0, 1});
  const Real highest = lowest + draft.pick<Real>("span", {3, 1});
  const int64_t omitted = draft.between("omitted limit", 0, 3);
  chain.then("Clip", {omitted == 2 ? "" : chain.setting(Tensor::scalar(draft.type(), lowest)),
                      omitted == 3 ? "" : chain.setting(Tensor::scalar(draft.type(), highest))});
}

// Mostly the last two axes, which a matrix product can absorb; sometimes others, which it cannot.
void then_matrix_transpose(ChainDraft& chain) {
  const int64_t rank = chain.value().rank();
  Integers order = permutation(chain.draft, rank, "swap");
  if (chain.draft.one_in("last two", 2)) {
    std::ranges::sort(order);
    std::swap(order[rank - 1], order[rank - 2]);
  }
  then_transpose(chain, order);
}

void then_matmul(ChainDraft& chain) {
  Draft& draft = chain.draft;
  const Shape shape = chain.value().shape();
  const int64_t length = draft.one_in("square", 2) ? shape.back() : draft.between("columns", 1, 4);
  if (draft.one_in("on the right", 3)) {
    chain.add("MatMul", {chain.setting(factors(draft, {length, shape[shape.size() - 2]})), chain.last()});
  } else {
    chain.then("MatMul", {chain.setting(factors(draft, {shape.back(), length}))});
  }
}

void then_reduce_sum(ChainDraft& chain) {
  const int64_t rank = chain.value().rank();
  const int64_t axis = chain.draft.between("axis", 0, rank - 1);
  const Attribute keeps{"keepdims", chain.draft.between("keepdims", 0, 1)};
  chain.then_with_axes("ReduceSum", {chain.draft.spelled_axis(axis, rank)}, {keeps});
}

// Before opset 13 the axis cuts the tensor into rows, so that a Transpose cannot be moved across it.
void then_softmax(ChainDraft& chain) {
  const int64_t rank = chain.value().rank();
  const int64_t axis = chain.draft.between("axis", 0, rank - 1);
  chain.then("Softmax", {}, {{"axis", chain.draft.spelled_axis(axis, rank)}});
}

// Swish, if the other factor is the Sigmoid's own input.
void gate(ChainDraft& chain) {
  start_tensor(chain);
  const std::string own = chain.last();
  const Shape shape = chain.value().shape();
  chain.then("Sigmoid");
  chain.then("Mul",
             {chain.draft.one_in("another factor", 2) ? chain.input(factors(chain.draft, shape)) : own});
}

// The pair rounds and saturates, and so must not cancel.
void quantize_and_back(ChainDraft& chain) {
  Draft& draft = chain.draft;
  start_tensor(chain);
  const std::string scale =
      chain.setting(Tensor::scalar(draft.type(), draft.pick<Real>("scale", {0.25, 0.015625, 0.1})));
  const ElementType stored = draft.pick("stored", {uint8, int8});
  const std::string zero = chain.setting(Tensor::scalar(stored, draft.pick<Real>("zero point", {0, 100})));
  chain.then("QuantizeLinear", {scale, zero});
  chain.then(
      "DequantizeLinear",
      {draft.one_in("another scale", 3) ? chain.setting(Tensor::scalar(draft.type(), 0.5)) : scale, zero});
}

Chain computing(std::string name, std::vector<Step> steps) {
  return {std::move(name), kArithmeticTypes, [steps = std::move(steps)](ChainDraft& chain) {
            for (const Step step : steps) step(chain);
          }};
}

const DefineChains kArithmeticChains({
    computing("Pad+Conv", {start_image, then_image_pad, then_conv}),
    computing("Pad+MaxPool", {start_image, then_image_pad, then_max_pool}),
    computing("Pad+AveragePool", {start_image, then_image_pad, then_average_pool}),
    computing("Conv+BatchNormalization", {start_image, then_conv, then_batch_normalization}),
    computing("Conv+BatchNormalization+Add+Relu",
              {start_image, then_conv, then_batch_normalization, then_add, then_relu}),
    computing("Conv+Add", {start_image, then_conv, then_add}),
    computing("Conv+Mul", {start_image, then_conv, then_mul}),
    computing("Conv+Clip", {start_image, then_conv, then_clip}),
    computing("Transpose+MatMul", {start_tensor, then_matrix_transpose, then_matmul}),
    computing("Transpose+ReduceSum", {start_tensor, then_matrix_transpose, then_reduce_sum}),
    computing("Transpose+Softmax+Transpose",
              {start_tensor, then_matrix_transpose, then_softmax, then_matrix_transpose}),
    computing("MatMul+Add+Relu", {start_tensor, then_matmul, then_add, then_relu}),
    computing("MatMul+Div", {start_tensor, then_matmul, then_div}),
    computing("Mul+Add", {start_tensor, then_mul, then_add}),
    computing("Add+Mul", {start_tensor, then_add, then_mul}),
    computing("Relu+Clip", {start_tensor, then_relu, then_clip}),
    computing("Clip+Clip", {start_tensor, then_clip, then_clip}),
    {"Sigmoid+Mul", kArithmeticTypes, gate},
    {"QuantizeLinear+DequantizeLinear", {float32}, quantize_and_back},
});

}  // namespace
}  // namespace opcert::chains
