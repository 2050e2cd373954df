#include <onnx/onnx-data.pb.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>

#include "reference/values/onnx_io.h"

namespace opcert {
namespace {

void encode(const Tensor& tensor, onnx::TensorProto& proto) {
  proto.set_data_type(static_cast<int32_t>(tensor.type()));
  proto.mutable_dims()->Assign(tensor.shape().begin(), tensor.shape().end());
  if (tensor.type() != ElementType::string) {
    proto.set_raw_data(tensor.pack());
    return;
  }
  for (int64_t i = 0; i < tensor.size(); ++i) proto.add_string_data(std::string(tensor.raw(i)));
}

void encode(const Value& sequence, onnx::SequenceProto& proto) {
  proto.set_elem_type(onnx::SequenceProto::TENSOR);
  for (const Value& item : sequence.items) encode(item.tensor, *proto.add_tensor_values());
}

void encode(const Value& optional, onnx::OptionalProto& proto) {
  if (optional.items.empty()) return;
  const Value& present = optional.items[0];
  if (present.kind == ValueKind::tensor) {
    proto.set_elem_type(onnx::OptionalProto::TENSOR);
    encode(present.tensor, *proto.mutable_tensor_value());
  } else {
    proto.set_elem_type(onnx::OptionalProto::SEQUENCE);
    encode(present, *proto.mutable_sequence_value());
  }
}

void encode(const NamedType& declared, onnx::ValueInfoProto& proto) {
  proto.set_name(declared.name);
  onnx::TypeProto* type = proto.mutable_type();
  if (declared.type.optional) type = type->mutable_optional_type()->mutable_elem_type();
  if (declared.type.sequence) type = type->mutable_sequence_type()->mutable_elem_type();
  type->mutable_tensor_type()->set_elem_type(static_cast<int32_t>(declared.type.element));
  if (!declared.type.shape) return;
  auto& shape = *type->mutable_tensor_type()->mutable_shape();
  for (const int64_t length : *declared.type.shape) {
    auto& dim = *shape.add_dim();
    if (length >= 0) dim.set_dim_value(length);
  }
}

struct AttributeEncoder {
  onnx::AttributeProto& proto;

  void operator()(int64_t value) const { proto.set_i(value); }
  void operator()(float value) const { proto.set_f(value); }
  void operator()(const std::string& value) const { proto.set_s(value); }
  void operator()(const Tensor& value) const { encode(value, *proto.mutable_t()); }
  void operator()(const std::vector<int64_t>& list) const {
    proto.mutable_ints()->Assign(list.begin(), list.end());
  }
  void operator()(const std::vector<float>& list) const {
    proto.mutable_floats()->Assign(list.begin(), list.end());
  }
  void operator()(const std::vector<std::string>& list) const {
    for (const std::string& value : list) proto.add_strings(value);
  }
  void operator()(const OpaqueAttribute&) const {
    throw std::logic_error("an attribute that was not decoded cannot be written");
  }
};

std::string domain_spelling(const std::string& domain) { return domain == kOnnxDomain ? "" : domain; }

int lowest_ir_version(const Model& model) {
  // The first opset that needs IR version 4, 5 and so on.
  constexpr std::array<int64_t, 10> kFirstOpsets{9, 10, 11, 12, 15, 19, 21, 23, 24, 25};
  const int64_t opset = model.opset(kOnnxDomain);
  int version =
      3 + static_cast<int>(std::ranges::count_if(kFirstOpsets, [&](int64_t n) { return n <= opset; }));
  const auto allow = [&](ElementType type) { version = std::max(version, first_ir_version(type)); };
  for (const NamedType& input : model.inputs) allow(input.type.element);
  for (const NamedType& output : model.outputs) allow(output.type.element);
  for (const auto& [name, tensor] : model.initializers) allow(tensor.type());
  return version;
}

template <class Message, class Source>
std::string serialize_named(const std::string& name, const Source& source) {
  Message proto;
  proto.set_name(name);
  encode(source, proto);
  return proto.SerializeAsString();
}

}  // namespace

std::string serialize_model(const Model& model) {
  onnx::ModelProto proto;
  proto.set_ir_version(lowest_ir_version(model));
  proto.set_producer_name("opcert");
  for (const auto& [domain, version] : model.opsets) {
    auto& import = *proto.add_opset_import();
    import.set_domain(domain_spelling(domain));
    import.set_version(version);
  }
  onnx::GraphProto& graph = *proto.mutable_graph();
  graph.set_name("case");
  for (const NamedType& input : model.inputs) encode(input, *graph.add_input());
  for (const NamedType& output : model.outputs) encode(output, *graph.add_output());
  for (const auto& [name, tensor] : model.initializers) {
    auto& initializer = *graph.add_initializer();
    initializer.set_name(name);
    encode(tensor, initializer);
    // Before IR version 4, every initializer is an input too.
    if (proto.ir_version() < 4) {
      encode(NamedType{name, {.element = tensor.type(), .shape = tensor.shape()}}, *graph.add_input());
    }
  }
  for (const GraphNode& source : model.nodes) {
    onnx::NodeProto& node = *graph.add_node();
    node.set_name(source.name);
    node.set_op_type(source.op_type);
    if (source.domain != kOnnxDomain) node.set_domain(source.domain);
    for (const std::string& name : source.inputs) node.add_input(name);
    for (const std::string& name : source.outputs) node.add_output(name);
    for (const Attribute& entry : source.attributes) {
      onnx::AttributeProto& attribute = *node.add_attribute();
      attribute.set_name(entry.name);
      std::visit(AttributeEncoder{attribute}, entry.value);
      attribute.set_type(static_cast<onnx::AttributeProto::AttributeType>(type_of(entry.value)));
    }
  }
  return proto.SerializeAsString();
}

std::string serialize_value(const std::string& name, const Value& value) {
  if (value.kind == ValueKind::optional) return serialize_named<onnx::OptionalProto>(name, value);
  if (value.kind == ValueKind::sequence) return serialize_named<onnx::SequenceProto>(name, value);
  return serialize_named<onnx::TensorProto>(name, value.tensor);
}

}  // namespace opcert
