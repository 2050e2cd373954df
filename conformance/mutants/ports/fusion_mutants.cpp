#include <algorithm>
#include <cmath>

#include "conformance/mutants/ports/mutant.h"

// Optimisers: each rewrites a chain before the reference runs it, and is right on every single node.
namespace opcert::mutants {
namespace {

using Rewrite = std::function<void(Call&, GraphNode& first, GraphNode& second)>;

// The rewrite may give the second node the first one's work. It acts only where nothing else needs the first
// node's result, and where the settings of both are constants.
Run optimising(Rewrite rewrite) {
  return misreading([rewrite = std::move(rewrite)](Call& call) {
    if (call.model.outputs.size() == 1 && call.inputs.size() == 1)
      rewrite(call, call.model.nodes[0], call.model.nodes[1]);
  });
}

void skip_first(Call&, GraphNode& first, GraphNode& second) {
  std::ranges::replace(second.inputs, first.outputs[0], first.inputs[0]);
}

Tensor* constant_at(Call& call, const GraphNode& node, size_t position) {
  const auto found = call.model.initializers.find(position < node.inputs.size() ? node.inputs[position] : "");
  return found == call.model.initializers.end() ? nullptr : &found->second;
}

std::vector<int64_t> integers_of(const GraphNode& node, const char* name,
                                 const std::vector<int64_t>& fallback = {}) {
  return node.find(name) != nullptr ? std::get<std::vector<int64_t>>(*node.find(name)) : fallback;
}

Rewrite merging_transposes(bool in_the_right_order) {
  return [=](Call& call, GraphNode& first, GraphNode& second) {
    const std::vector<int64_t> inner = integers_of(in_the_right_order ? first : second, "perm");
    std::vector<int64_t> outer = integers_of(in_the_right_order ? second : first, "perm");
    if (inner.empty() || outer.empty()) return;
    for (int64_t& axis : outer) axis = inner[axis];
    second.set("perm", outer);
    skip_first(call, first, second);
  };
}

void absorb_pad(Call& call, GraphNode& pad, GraphNode& window) {
  if (pad.find("mode") != nullptr) return;
  const std::vector<int64_t> given = constant_at(call, pad, 1)->integers();
  std::vector<int64_t> pads = integers_of(window, "pads", {0, 0, 0, 0});
  for (size_t side = 0; side < 4; ++side) pads[side] += given[2 + side + side / 2 * 2];
  window.set("pads", pads);
  skip_first(call, pad, window);
}

void absorb_zero_pad(Call& call, GraphNode& pad, GraphNode& window) {
  const Tensor* fill = constant_at(call, pad, 2);
  if (fill == nullptr || fill->real(0) == 0) absorb_pad(call, pad, window);
}

// Every step is rounded to the tensor's type. The Conv then gives the chain's result.
Rewrite folding_batch_normalization(bool reads_epsilon) {
  return [=](Call& call, GraphNode& conv, GraphNode& norm) {
    Tensor& weights = *constant_at(call, conv, 1);
    const Tensor* bias = constant_at(call, conv, 2);
    Tensor& shift = *constant_at(call, norm, 2);
    const auto rounded = [&](Real value) { return float_format(weights.type()).round(value); };
    const Real epsilon =
        reads_epsilon && norm.find("epsilon") != nullptr ? std::get<float>(*norm.find("epsilon")) : 1e-5F;
    const int64_t taps = weights.size() / weights.dim(0);
    for (int64_t map = 0; map < weights.dim(0); ++map) {
      const Real deviation = rounded(std::sqrt(rounded(constant_at(call, norm, 4)->real(map) + epsilon)));
      const Real factor = rounded(constant_at(call, norm, 1)->real(map) * rounded(1 / deviation));
      for (int64_t i = map * taps; i < (map + 1) * taps; ++i) weights.set_real(i, weights.real(i) * factor);
      const Real centred =
          rounded((bias != nullptr ? bias->real(map) : 0) - constant_at(call, norm, 3)->real(map));
      shift.set_real(map, shift.real(map) + rounded(centred * factor));
    }
    conv.inputs = {conv.inputs[0], conv.inputs[1], norm.inputs[2]};
    norm = {.op_type = "Identity", .inputs = conv.outputs, .outputs = norm.outputs};
  };
}

// Whatever axis the addend runs along.
void fold_addend_into_bias(Call& call, GraphNode& conv, GraphNode& add) {
  Tensor* addend = constant_at(call, add, 1);
  if (addend == nullptr || conv.inputs.size() > 2 || addend->size() != constant_at(call, conv, 1)->dim(0))
    return;
  *addend = addend->reshaped({addend->size()});
  conv.inputs.push_back(add.inputs[1]);
  add = {.op_type = "Identity", .inputs = conv.outputs, .outputs = add.outputs};
}

// (x + a) * b as x * b + a * b.
void distribute(Call& call, GraphNode& add, GraphNode& mul) {
  if (constant_at(call, add, 1) == nullptr || constant_at(call, mul, 1) == nullptr) return;
  call.model.nodes = {{.op_type = "Mul", .inputs = {add.inputs[0], mul.inputs[1]}, .outputs = {"scaled"}},
                      {.op_type = "Mul", .inputs = {add.inputs[1], mul.inputs[1]}, .outputs = {"shift"}},
                      {.op_type = "Add", .inputs = {"scaled", "shift"}, .outputs = mul.outputs}};
}

// The first node's result is an output too, and is overwritten by the second.
void clip_in_place(Call&, Values& outputs) { outputs.back() = outputs.front(); }

const DefineMutants<Kind::wrong> kWrongFusions({
    {"fusion-skips-the-first-reshape", "Reshape+Reshape", optimising(skip_first)},
    {"fusion-skips-a-lossy-cast", "Cast+Cast", optimising(skip_first)},
    {"fusion-drops-relu-before-clip", "Relu+Clip", optimising(skip_first)},
    {"fusion-merges-transposes-backwards", "Transpose+Transpose", optimising(merging_transposes(false))},
    {"fusion-pads-max-pool-with-nothing", "Pad+MaxPool", optimising(absorb_zero_pad)},
    {"fusion-ignores-the-pad-value", "Pad+Conv", optimising(absorb_pad)},
    {"fusion-forgets-epsilon", "Conv+BatchNormalization", optimising(folding_batch_normalization(false))},
    {"fusion-takes-any-addend-for-a-bias", "Conv+Add", optimising(fold_addend_into_bias)},
    {"fusion-overwrites-a-shared-result", "Conv+Clip", altering_all(clip_in_place)},
});

const DefineMutants<Kind::right> kRightFusions({
    {"fusion-merges-transposes", "Transpose+Transpose", optimising(merging_transposes(true))},
    {"fusion-absorbs-a-zero-pad", "Pad+Conv", optimising(absorb_zero_pad)},
    {"fusion-folds-batch-normalization", "Conv+BatchNormalization",
     optimising(folding_batch_normalization(true)), "float,float16,double", "",
     R"({"default": {"grade": "precise", "accumulator": "double"}})"},
    {"fusion-distributes-a-product", "Add+Mul", optimising(distribute), "float,float16", "",
     R"({"default": {"grade": "precise"}})"},
});

}  // namespace
}  // namespace opcert::mutants
