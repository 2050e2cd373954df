#include "device/preloading/entry_models.h"

#include <onnx/onnx_pb.h>

#include <algorithm>

#include "device/parser/proto_encoder.h"
#include "device/preload/shape_rules.h"
#include "device/runtime/refusal.h"

namespace npu {
namespace {

// The attributes that a call adds to those of its entry.
using Calls = std::vector<Attributes>;

Calls transpositions(const Dims& from, const Dims& to) {
  Calls calls;
  Dims axes = axis_range(0, std::ssize(from));
  do {
    if (std::ranges::equal(axes, to, {}, [&](int64_t axis) { return from[axis]; }))
      calls.push_back({{"axes", axes}});
  } while (std::ranges::next_permutation(axes).found);
  return calls;
}

Calls rotations(const Dims& from, const Dims& to) {
  Calls calls;
  for (const int64_t angle : {90, 180, 270}) {
    if (to[0] == from[angle == 180 ? 0 : 1]) calls.push_back({{"angle", angle}});
  }
  return calls;
}

Calls reductions(const Dims& from, const Dims& to) {
  const size_t height = preload::height_axis(from.size());
  Calls calls;
  for (const auto& [dim, kept] : {std::pair("height", height + 1), std::pair("width", height)}) {
    if (to[height] != from[kept]) continue;
    for (const char* operation : {"sum", "mean", "max", "min"})
      calls.push_back({{"dim", std::string(dim)}, {"operation", std::string(operation)}});
  }
  return calls;
}

Calls calls_of(const preload::Entry& entry) {
  const Dims& from = entry.inputs[0].dims;
  const Dims& to = entry.outputs[0].dims;
  if (entry.op == "Transpose") return transpositions(from, to);
  if (entry.op == "Rotate") return rotations(from, to);
  if (entry.op == "Reduce") return reductions(from, to);
  // A scale of 1 has a kernel of its own.
  if (entry.op == "Divide") return {Attributes(), Attributes{{"scale", 2.0F}}};
  if (entry.op == "Clip") return {Attributes{{"min", 1.0F}, {"max", 2.0F}}};
  if (entry.op == "ConvertTo") return {Attributes{{"to", int64_t{type_of(entry.outputs[0])}}}};
  if (entry.op != "Tile") return {Attributes()};
  Dims multiples(from.size());
  std::ranges::transform(to, from, multiples.begin(), std::divides<>());
  return {Attributes{{"multiples", multiples}}};
}

// Returns the name.
const std::string& declare(onnx::ValueInfoProto& value, std::string name, const preload::TensorSpec& tensor) {
  value.set_name(std::move(name));
  auto& type = *value.mutable_type()->mutable_tensor_type();
  type.set_elem_type(type_of(tensor));
  for (const int64_t dim : tensor.dims) type.mutable_shape()->add_dim()->set_dim_value(dim);
  return value.name();
}

onnx::ModelProto model_of(const preload::Entry& entry) {
  onnx::ModelProto model;
  auto& import = *model.add_opset_import();
  import.set_domain("vision");
  import.set_version(1);
  onnx::GraphProto& graph = *model.mutable_graph();
  onnx::NodeProto& node = *graph.add_node();
  node.set_name("preloaded");
  node.set_domain(import.domain());
  node.set_op_type(entry.op);
  for (const preload::TensorSpec& input : entry.inputs)
    node.add_input(declare(*graph.add_input(), fmt::format("src{}", node.input_size()), input));
  for (const preload::TensorSpec& output : entry.outputs)
    node.add_output(declare(*graph.add_output(), fmt::format("dst{}", node.output_size()), output));
  for (const preload::AttributeSpec& attribute : entry.attributes) {
    if (const auto value = attribute.parsed())
      std::visit([&](const auto& held) { *node.add_attribute() = encode_attribute(attribute.name, held); },
                 *value);
  }
  return model;
}

}  // namespace

DataType type_of(const preload::TensorSpec& tensor) {
  for (DataType type = OPCERT_FLOAT; type <= OPCERT_UINT64; ++type) {
    if (type_name(type) == tensor.type) return type;
  }
  refuse(OPCERT_INVALID, "there is no type '{}'", tensor.type);
}

std::vector<std::string> entry_models(const preload::Entry& entry) {
  std::vector<std::string> models;
  for (const Attributes& call : calls_of(entry)) {
    onnx::ModelProto model = model_of(entry);
    for (const auto& [name, value] : call)
      *model.mutable_graph()->mutable_node(0)->add_attribute() = encode_attribute(name, value);
    models.push_back(model.SerializeAsString());
  }
  return models;
}

}  // namespace npu
