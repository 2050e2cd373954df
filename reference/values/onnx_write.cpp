#include <onnx/onnx-data.pb.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>
#include <set>

#include "reference/values/errors.h"
#include "reference/values/files.h"
#include "reference/values/onnx_io.h"
#include "reference/values/onnx_proto.h"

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
  if (declared.type.element != ElementType::undefined) opcert::encode(declared.type, *proto.mutable_type());
}

void encode(const Graph& graph, onnx::GraphProto& proto) {
  for (const NamedType& input : graph.inputs) encode(input, *proto.add_input());
  for (const NamedType& output : graph.outputs) encode(output, *proto.add_output());
  for (const auto& [name, tensor] : graph.initializers) {
    auto& initializer = *proto.add_initializer();
    initializer.set_name(name);
    encode(tensor, initializer);
  }
  for (const GraphNode& node : graph.nodes) opcert::encode(node, *proto.add_node());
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
  void operator()(const Subgraph& graph) const {
    proto.mutable_g()->set_name(proto.name());
    encode(*graph, *proto.mutable_g());
  }
  void operator()(const SparseTensor& value) const {
    onnx::SparseTensorProto& sparse = *proto.mutable_sparse_tensor();
    encode(value.values, *sparse.mutable_values());
    encode(value.indices, *sparse.mutable_indices());
    sparse.mutable_dims()->Assign(value.shape.begin(), value.shape.end());
  }
  void operator()(const ValueType& type) const { opcert::encode(type, *proto.mutable_tp()); }
  void operator()(const OpaqueAttribute& value) const {
    if (value.refers_to.empty())
      raise<NoExpectation>("attribute '{}' has a type that no operator takes", proto.name());
    proto.set_ref_attr_name(value.refers_to);
  }
};

void encode(const Attribute& attribute, onnx::AttributeProto& proto) {
  proto.set_name(attribute.name);
  std::visit(AttributeEncoder{proto}, attribute.value);
  proto.set_type(static_cast<onnx::AttributeProto::AttributeType>(type_of(attribute.value)));
}

std::string domain_spelling(const std::string& domain) { return domain == kOnnxDomain ? "" : domain; }

template <class Message>
void encode_opsets(const Opsets& opsets, Message& proto) {
  for (const auto& [domain, version] : opsets) {
    auto& import = *proto.add_opset_import();
    import.set_domain(domain_spelling(domain));
    import.set_version(version);
  }
}

void collect_references(const Graph& graph, std::set<std::string>& names) {
  for (const GraphNode& node : graph.nodes) {
    for (const auto& [name, value] : node.attributes) {
      if (const auto* opaque = std::get_if<OpaqueAttribute>(&value)) names.insert(opaque->refers_to);
      if (const auto* inner = std::get_if<Subgraph>(&value)) collect_references(**inner, names);
    }
  }
}

void encode(const Function& function, onnx::FunctionProto& proto) {
  proto.set_domain(domain_spelling(function.domain));
  proto.set_name(function.name);
  if (!function.overload.empty()) proto.set_overload(function.overload);
  encode_opsets(function.opsets, proto);
  for (const NamedType& input : function.body.inputs) proto.add_input(input.name);
  for (const NamedType& output : function.body.outputs) proto.add_output(output.name);
  for (const GraphNode& node : function.body.nodes) opcert::encode(node, *proto.add_node());
  std::set<std::string> without_default;
  collect_references(function.body, without_default);
  for (const Attribute& fallback : function.defaults) {
    encode(fallback, *proto.add_attribute_proto());
    without_default.erase(fallback.name);
  }
  for (const std::string& name : without_default) proto.add_attribute(name);
}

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
  for (const Function& function : model.functions)
    version = std::max(version, !function.overload.empty() ? 10 : !function.defaults.empty() ? 9 : 8);
  return version;
}

// Above its limit, protobuf gives an empty string.
template <class Message>
std::string serialize_whole(const Message& proto, std::string_view what) {
  if (const size_t size = proto.ByteSizeLong(); size > kMaxProtoBytes)
    raise<NoExpectation>("{} takes {} bytes, which is above protobuf's limit of 2 GiB", what, size);
  return proto.SerializeAsString();
}

template <class Message, class Source>
std::string serialize_named(const std::string& name, const Source& source) {
  Message proto;
  proto.set_name(name);
  encode(source, proto);
  return serialize_whole(proto, "value '" + name + "'");
}

}  // namespace

void encode(const ValueType& declared, onnx::TypeProto& proto) {
  onnx::TypeProto* type = &proto;
  if (declared.optional) type = type->mutable_optional_type()->mutable_elem_type();
  if (declared.sequence) type = type->mutable_sequence_type()->mutable_elem_type();
  type->mutable_tensor_type()->set_elem_type(static_cast<int32_t>(declared.element));
  if (!declared.shape) return;
  auto& shape = *type->mutable_tensor_type()->mutable_shape();
  for (const int64_t length : *declared.shape) {
    auto& dim = *shape.add_dim();
    if (length >= 0) dim.set_dim_value(length);
  }
}

void encode(const GraphNode& node, onnx::NodeProto& proto) {
  proto.set_name(node.name);
  proto.set_op_type(node.op_type);
  if (node.domain != kOnnxDomain) proto.set_domain(node.domain);
  if (!node.overload.empty()) proto.set_overload(node.overload);
  for (const std::string& name : node.inputs) proto.add_input(name);
  for (const std::string& name : node.outputs) proto.add_output(name);
  for (const Attribute& attribute : node.attributes) encode(attribute, *proto.add_attribute());
}

std::string serialize_model(const Model& model) {
  onnx::ModelProto proto;
  proto.set_ir_version(lowest_ir_version(model));
  proto.set_producer_name("opcert");
  encode_opsets(model.opsets, proto);
  for (const Function& function : model.functions) encode(function, *proto.add_functions());
  onnx::GraphProto& graph = *proto.mutable_graph();
  graph.set_name("case");
  encode(model, graph);
  // Before IR version 4, every initializer is an input too.
  for (const auto& [name, tensor] : model.initializers) {
    if (proto.ir_version() < 4)
      encode(NamedType{name, {.element = tensor.type(), .shape = tensor.shape()}}, *graph.add_input());
  }
  return serialize_whole(proto, "the model");
}

std::string serialize_value(const std::string& name, const Value& value) {
  if (value.kind == ValueKind::optional) return serialize_named<onnx::OptionalProto>(name, value);
  if (value.kind == ValueKind::sequence) return serialize_named<onnx::SequenceProto>(name, value);
  return serialize_named<onnx::TensorProto>(name, value.tensor);
}

}  // namespace opcert
