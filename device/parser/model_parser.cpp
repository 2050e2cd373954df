#include "device/parser/model_parser.h"

#include <onnx/onnx_pb.h>

#include <climits>
#include <unordered_map>

#include "device/parser/registry.h"

namespace npu {
namespace {

std::string domain_of(const std::string& spelling) { return spelling.empty() ? "ai.onnx" : spelling; }

template <class Narrow, class Field>
void append_as(std::vector<char>& bytes, const Field& field) {
  for (const auto& entry : field) {
    const auto value = static_cast<Narrow>(entry);
    const auto* first = reinterpret_cast<const char*>(&value);
    bytes.insert(bytes.end(), first, first + sizeof(value));
  }
}

// At most one of the typed fields is filled. If several are, the size check fails.
std::vector<char> typed_data(const onnx::TensorProto& proto) {
  std::vector<char> bytes;
  const size_t bits = opcert_element_bits(proto.data_type());
  append_as<float>(bytes, proto.float_data());
  append_as<double>(bytes, proto.double_data());
  append_as<int64_t>(bytes, proto.int64_data());
  if (bits == 64) append_as<uint64_t>(bytes, proto.uint64_data());
  if (bits == 32) append_as<uint32_t>(bytes, proto.uint64_data());
  if (bits == 32) append_as<uint32_t>(bytes, proto.int32_data());
  if (bits == 16) append_as<uint16_t>(bytes, proto.int32_data());
  if (bits <= 8) append_as<uint8_t>(bytes, proto.int32_data());
  return bytes;
}

SourceNode::AttributeValue attribute_value(const onnx::AttributeProto& proto) {
  switch (proto.type()) {
    case onnx::AttributeProto::INT:
      return int64_t{proto.i()};
    case onnx::AttributeProto::FLOAT:
      return proto.f();
    case onnx::AttributeProto::STRING:
      return proto.s();
    case onnx::AttributeProto::INTS:
      return Dims(proto.ints().begin(), proto.ints().end());
    case onnx::AttributeProto::FLOATS:
      return std::vector<float>(proto.floats().begin(), proto.floats().end());
    default:
      return {};
  }
}

class GraphBuilder {
 public:
  explicit GraphBuilder(const onnx::ModelProto& model) {
    for (const auto& import : model.opset_import()) opsets_[domain_of(import.domain())] = import.version();
    for (const auto& initializer : model.graph().initializer()) add_constant(initializer);
    for (const auto& input : model.graph().input()) add_input(input);
    for (const auto& node : model.graph().node()) add_node(node);
    for (const auto& output : model.graph().output()) graph_.outputs.push_back(edge_named(output.name()));
  }

  Graph take() { return std::move(graph_); }

 private:
  void define(const std::string& name, Edge edge) {
    check(edges_.emplace(name, edge).second, "'{}' is defined twice", name);
  }

  Edge edge_named(const std::string& name) const {
    const auto found = edges_.find(name);
    check(found != edges_.end(), "'{}' is not defined", name);
    return found->second;
  }

  void add_constant(const onnx::TensorProto& proto) {
    if (opcert_element_bits(proto.data_type()) == 0 || proto.data_location() == onnx::TensorProto::EXTERNAL) {
      refuse(OPCERT_UNSUPPORTED, "initializer '{}' has an unknown type or external data", proto.name());
    }
    Constant constant{proto.data_type(), {proto.dims().begin(), proto.dims().end()}};
    if (constant.type == OPCERT_STRING) {
      std::vector<opcert_string> handles;
      for (const std::string& text : proto.string_data()) {
        handles.push_back({graph_.strings.emplace_back(text).data(), text.size()});
      }
      append_as<opcert_string>(constant.bytes, handles);
    } else if (proto.has_raw_data()) {
      constant.bytes.assign(proto.raw_data().begin(), proto.raw_data().end());
    } else {
      constant.bytes = typed_data(proto);
    }
    check(constant.bytes.size() == byte_size(constant.type, constant.dims),
          "the data of initializer '{}' does not fit its shape {}", proto.name(), dims_text(constant.dims));
    const Edge edge = graph_.new_edge(constant.type);
    define(proto.name(), edge);
    graph_.constants.emplace_back(edge, std::move(constant));
  }

  void add_input(const onnx::ValueInfoProto& input) {
    // Old models list their initializers as inputs too.
    const auto known = edges_.find(input.name());
    if (known != edges_.end() && known->second.slot <= graph_.constants.size()) return;
    const DataType type = input.type().tensor_type().elem_type();
    if (opcert_element_bits(type) == 0) {
      refuse(OPCERT_UNSUPPORTED, "input '{}' is not a tensor of a known type", input.name());
    }
    graph_.inputs.push_back(graph_.new_edge(type));
    define(input.name(), graph_.inputs.back());
  }

  void add_node(const onnx::NodeProto& proto) {
    SourceNode node{.label = fmt::format("{} node '{}'", proto.op_type(), proto.name())};
    try {
      const std::string domain = domain_of(proto.domain());
      check(opsets_.contains(domain), "the model does not import domain '{}'", domain);
      node.opset = opsets_.at(domain);
      const std::string key = plugin_key(domain, node.opset, proto.op_type());
      const Plugin plugin = find_plugin(key);
      if (plugin == nullptr) refuse(OPCERT_UNSUPPORTED, "there is no plugin for {}", key);
      for (const auto& entry : proto.attribute())
        node.attributes.emplace_back(entry.name(), attribute_value(entry));
      for (const std::string& name : proto.input())
        node.inputs.push_back(name.empty() ? Edge{} : edge_named(name));

      NodeParser parser(node, graph_);
      const std::vector<Edge> outputs = plugin(parser);
      parser.finish();
      check(proto.output_size() == std::ssize(outputs), "it has {} outputs, not {}", proto.output_size(),
            outputs.size());
      for (int i = 0; i < proto.output_size(); ++i) define(proto.output(i), outputs[i]);
    } catch (const Refusal& refusal) {
      throw refusal.within(node.label);
    }
  }

  Graph graph_;
  std::unordered_map<std::string, int64_t> opsets_;
  std::unordered_map<std::string, Edge> edges_;
};

}  // namespace

Graph parse_model(const void* proto, size_t size) {
  onnx::ModelProto model;
  check(proto != nullptr && size <= INT_MAX && model.ParseFromArray(proto, static_cast<int>(size)) &&
            model.has_graph(),
        "the message is not an ONNX model");
  return GraphBuilder(model).take();
}

}  // namespace npu
