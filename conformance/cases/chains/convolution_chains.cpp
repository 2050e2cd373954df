#include "conformance/cases/chains/operands.h"

// Pieces of a residual network. Ports finish a convolution with its Add and Relu, and keep the result in a
// layout of their own for the next one.
namespace opcert::chains {
namespace {

// Blocked layouts have whole and partial blocks. Long sums would leave float16 no useful bound.
int64_t channel_count(Draft& draft) {
  return bits_of(draft.type()) == 16 ? draft.between("channels", 1, 3)
                                     : draft.pick<int64_t>("channels", {2, 1, 3, 8, 16, 19});
}

void start_feature_map(ChainDraft& chain) {
  Draft& draft = chain.draft;
  Shape shape{draft.between("batch", 1, 2), channel_count(draft)};
  const int64_t axes = draft.pick<int64_t>("spatial axes", {2, 2, 2, 1, 3});
  for (int64_t i = 0; i < axes; ++i) shape.push_back(draft.between("size", 1, 7 - axes - axes / 3));
  chain.start(draft.numbers("data", shape));
}

// Its padding keeps the size of the image, unless it is strided. A depthwise one keeps the channels too.
std::string add_layer(ChainDraft& chain, const std::string& x, const Shape& image, int64_t maps,
                      bool may_stride) {
  Draft& draft = chain.draft;
  const size_t axes = image.size() - 2;
  const int64_t groups = maps == image[1] && draft.one_in("depthwise", 3)             ? maps
                         : maps % 2 + image[1] % 2 == 0 && draft.one_in("grouped", 4) ? 2
                                                                                      : 1;
  Shape filters{maps, image[1] / groups};
  Integers pads(2 * axes);
  const bool is_pointwise = draft.one_in("pointwise", 2);
  for (size_t i = 0; i < axes; ++i) {
    pads[i] = pads[axes + i] = is_pointwise ? 0 : draft.between("pad", 0, 1);
    filters.push_back(2 * pads[i] + 1);
  }
  std::vector<Attribute> attributes{{"pads", pads}, {"group", groups}};
  if (may_stride && draft.one_in("strided", 3)) attributes.push_back({"strides", Integers(axes, 2)});
  const std::string weights = chain.setting(factors(draft, filters));
  return chain.add("Conv", {x, weights, draft.one_in("bias", 2) ? chain.setting(factors(draft, {maps})) : ""},
                   attributes);
}

std::string then_layer(ChainDraft& chain) {
  const Shape image = chain.value().shape();
  const int64_t maps = chain.draft.one_in("as many maps", 2) ? image[1] : channel_count(chain.draft);
  return add_layer(chain, std::string(chain.last()), image, maps, /*may_stride=*/true);
}

void then_sum_with(ChainDraft& chain, const std::string& other) {
  std::vector<std::string> operands{chain.last(), other};
  if (chain.draft.one_in("on the left", 2)) std::swap(operands[0], operands[1]);
  chain.add("Add", operands);
}

// Mostly of the same shape, but either operand may be broadcast to the other, and both may be one tensor.
void then_residual(ChainDraft& chain) {
  enum Kind { same, smaller, larger, itself };
  const Kind kind = chain.draft.pick("residual", {same, same, same, smaller, larger, itself});
  Shape shape = chain.value().shape();
  if (kind == smaller) shape = part_that_broadcasts(chain.draft, shape);
  if (kind == larger) shape[0] = 2;
  then_sum_with(chain, kind == itself ? chain.last() : chain.input(factors(chain.draft, shape)));
}

void layer_with_residual(ChainDraft& chain) {
  start_feature_map(chain);
  then_layer(chain);
  then_residual(chain);
}

void residual_then_relu(ChainDraft& chain) {
  layer_with_residual(chain);
  chain.then("Relu");
}

void residual_between_layers(ChainDraft& chain) {
  residual_then_relu(chain);
  then_layer(chain);
}

void two_residuals(ChainDraft& chain) {
  layer_with_residual(chain);
  then_residual(chain);
}

void two_layers(ChainDraft& chain) {
  start_feature_map(chain);
  then_layer(chain);
  chain.then("Relu");
  then_layer(chain);
}

// The Add must not move ahead of the Relu, nor be given the rectified sums for the plain ones.
void residual_after_relu(ChainDraft& chain) {
  start_feature_map(chain);
  const std::string sums = then_layer(chain);
  chain.then("Relu");
  chain.draft.one_in("reads the sums", 3) ? then_sum_with(chain, sums) : then_residual(chain);
}

// The first layer gives the shortcut. The second reads that, or runs beside it. One may have a single map.
void block_with_shortcut(ChainDraft& chain) {
  Draft& draft = chain.draft;
  start_feature_map(chain);
  const std::string x = chain.last();
  Shape image = chain.value().shape();
  const int64_t maps = channel_count(draft);
  const int64_t first_maps = draft.one_in("narrow shortcut", 5) ? 1 : maps;
  const std::string shortcut = add_layer(chain, x, image, first_maps, /*may_stride=*/false);
  const bool is_beside = draft.one_in("beside", 2);
  if (!is_beside) image[1] = first_maps;
  add_layer(chain, is_beside ? x : shortcut, image, draft.one_in("narrow branch", 5) ? 1 : maps,
            /*may_stride=*/false);
  then_sum_with(chain, shortcut);
  chain.then("Relu");
}

const DefineChains kConvolutionChains({
    {"Conv+Add+Add", kArithmeticTypes, two_residuals},
    {"Conv+Add+Relu", kArithmeticTypes, residual_then_relu},
    {"Conv+Add+Relu+Conv", kArithmeticTypes, residual_between_layers},
    {"Conv+Conv+Add+Relu", kArithmeticTypes, block_with_shortcut},
    {"Conv+Relu+Add", kArithmeticTypes, residual_after_relu},
    {"Conv+Relu+Conv", kArithmeticTypes, two_layers},
});

}  // namespace
}  // namespace opcert::chains
