#include <google/protobuf/io/coded_stream.h>
#include <onnx/onnx-data.pb.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <fstream>
#include <set>

#include "reference/values/errors.h"
#include "reference/values/files.h"
#include "reference/values/onnx_io.h"
#include "reference/values/onnx_proto.h"

namespace opcert {
namespace {

namespace fs = std::filesystem;

template <class Message>
Message parse_message(std::string_view serialized, std::string_view what) {
  Message message;
  if (serialized.size() > kMaxProtoBytes ||
      !message.ParseFromArray(serialized.data(), static_cast<int>(serialized.size()))) {
    raise<InputError>("not an ONNX {}: it is truncated, damaged or of another kind", what);
  }
  return message;
}

// Protobuf fails on deep nesting just as it does on damage. Ports have the same limit, so it is not raised.
void refuse_if_too_deep(std::string_view serialized) {
  using google::protobuf::io::CodedInputStream;
  const auto parses_within = [&](int depth) {
    CodedInputStream input(reinterpret_cast<const uint8_t*>(serialized.data()),
                           static_cast<int>(serialized.size()));
    input.SetRecursionLimit(depth);
    return onnx::ModelProto().ParseFromCodedStream(&input) && input.ConsumedEntireMessage();
  };
  const int limit = CodedInputStream::GetDefaultRecursionLimit();
  if (serialized.size() <= kMaxProtoBytes && parses_within(10 * limit) && !parses_within(limit)) {
    raise<InputError>(
        "the model is nested too deep: protobuf reads {} levels of messages, and each subgraph takes 3",
        limit);
  }
}

onnx::ModelProto parse_model_message(std::string_view serialized) {
  try {
    return parse_message<onnx::ModelProto>(serialized, "model");
  } catch (const InputError&) {
    refuse_if_too_deep(serialized);
    throw;
  }
}

// A tensor parses as an empty sequence or optional, because protobuf sets aside the fields that do not fit.
template <class Message>
Message parse_container(std::string_view serialized, std::string_view what) {
  auto message = parse_message<Message>(serialized, what);
  if (!message.unknown_fields().empty())
    raise<InputError>("not an ONNX {}: it has the fields of another kind of value", what);
  return message;
}

uint64_t external_number(const onnx::StringStringEntryProto& entry) {
  uint64_t number = 0;
  const std::string& text = entry.value();
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    raise<InputError>("external data: {} '{}' is not a number", entry.key(), text);
  }
  return number;
}

std::string read_external_data(const onnx::TensorProto& proto, const DataFolder& folder, uint64_t max_bytes) {
  if (!folder) raise<InputError>("its data is external, which is not allowed here");
  std::string location;
  uint64_t offset = 0;
  std::optional<uint64_t> length;
  for (const auto& entry : proto.external_data()) {
    if (entry.key() == "location") location = entry.value();
    if (entry.key() == "offset") offset = external_number(entry);
    if (entry.key() == "length") length = external_number(entry);
  }
  if (location.empty()) raise<InputError>("its external data has no location");
  std::error_code error;
  const fs::path root = fs::weakly_canonical(fs::absolute(*folder / "."), error);
  const fs::path path = fs::weakly_canonical(root / location, error);
  const fs::path relative = path.lexically_relative(root);
  if (error || relative.empty() || *relative.begin() == "..") {
    raise<InputError>("external data '{}' lies outside the case's folder", location);
  }
  const uint64_t size = fs::file_size(path, error);
  if (error) raise<InputError>("external data '{}': {}", location, error.message());
  if (offset > size || length.value_or(0) > size - offset) {
    raise<InputError>("external data '{}' has only {} bytes", location, size);
  }
  const uint64_t wanted = length.value_or(size - offset);
  if (wanted > max_bytes)
    raise<InputError>("external data '{}' takes the total above the limit of 2 GiB", location);
  std::string data(wanted, '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.seekg(static_cast<std::streamoff>(offset)).read(data.data(), std::ssize(data))) {
    raise<InputError>("external data '{}' cannot be read", location);
  }
  return data;
}

// The low `width` bytes of each entry, which is how the typed fields hold the narrower types.
template <class Field>
std::string field_bytes(const Field& field, size_t width = sizeof(typename Field::value_type)) {
  std::string bytes;
  for (const auto& entry : field) bytes.append(reinterpret_cast<const char*>(&entry), width);
  return bytes;
}

std::string typed_field_bytes(const onnx::TensorProto& proto, ElementType type) {
  using enum ElementType;
  const size_t width = (bits_of(type) + 7) / 8;
  if (type == float32 || type == complex64) return field_bytes(proto.float_data());
  if (type == float64 || type == complex128) return field_bytes(proto.double_data());
  if (type == int64) return field_bytes(proto.int64_data());
  if (type == uint32 || type == uint64) return field_bytes(proto.uint64_data(), width);
  return field_bytes(proto.int32_data(), width);
}

std::string domain_name(const std::string& domain) {
  return domain.empty() ? std::string(kOnnxDomain) : domain;
}

ValueType decode_type(const onnx::TypeProto& outer) {
  ValueType type;
  type.optional = outer.has_optional_type();
  const onnx::TypeProto& present = type.optional ? outer.optional_type().elem_type() : outer;
  type.sequence = present.has_sequence_type();
  const auto& tensor = (type.sequence ? present.sequence_type().elem_type() : present).tensor_type();
  type.element = element_type_numbered(tensor.elem_type()).value_or(ElementType::undefined);
  if (tensor.has_shape()) {
    type.shape.emplace();
    for (const auto& dim : tensor.shape().dim())
      type.shape->push_back(dim.has_dim_value() ? dim.dim_value() : -1);
  }
  return type;
}

template <class Message>
Opsets decode_opsets(const Message& proto) {
  Opsets opsets;
  for (const auto& import : proto.opset_import()) opsets[domain_name(import.domain())] = import.version();
  return opsets;
}

// Decodes messages, and brings their external data into them on the way.
class Decoder {
 public:
  explicit Decoder(const DataFolder& folder) : folder_(folder) {}

  bool changed_messages() const { return changed_; }

  Tensor tensor(onnx::TensorProto& proto) {
    try {
      return checked_tensor(proto);
    } catch (const std::runtime_error& error) {
      raise<InputError>("tensor '{}': {}", proto.name(), error.what());
    }
  }

  Value sequence(onnx::SequenceProto& proto, ElementType declared) {
    if (proto.sequence_values_size() + proto.map_values_size() + proto.optional_values_size() +
            proto.sparse_tensor_values_size() >
        0) {
      raise<InputError>("sequence '{}' holds something other than tensors", proto.name());
    }
    Value value(ValueKind::sequence, declared);
    for (auto& item : *proto.mutable_tensor_values()) value.items.emplace_back(tensor(item));
    if (!value.items.empty()) value.element_type = value.items[0].element_type;
    return value;
  }

  Value optional(onnx::OptionalProto& proto, const ValueType& declared) {
    if (proto.has_map_value() || proto.has_optional_value() || proto.has_sparse_tensor_value() ||
        (declared.sequence ? proto.has_tensor_value() : proto.has_sequence_value())) {
      raise<InputError>("optional '{}' holds something other than a {}", proto.name(),
                        declared.sequence ? "sequence" : "tensor");
    }
    Value value(ValueKind::optional, declared.element);
    if (proto.has_tensor_value()) {
      value.items.emplace_back(tensor(*proto.mutable_tensor_value()));
    } else if (proto.has_sequence_value()) {
      value.items.push_back(sequence(*proto.mutable_sequence_value(), declared.element));
    }
    return value;
  }

  Graph graph(onnx::GraphProto& proto) {
    Graph result;
    for (auto& initializer : *proto.mutable_initializer()) {
      result.initializers[initializer.name()] = tensor(initializer);
    }
    std::set<std::string> sparse_names;
    for (auto& initializer : *proto.mutable_sparse_initializer()) {
      const std::string& name = *sparse_names.insert(initializer.values().name()).first;
      result.nodes.push_back(
          {.op_type = "Constant", .outputs = {name}, .attributes = {{"sparse_value", sparse(initializer)}}});
    }
    for (const auto& input : proto.input()) {
      if (!result.initializers.contains(input.name()) && !sparse_names.contains(input.name())) {
        result.inputs.push_back({input.name(), decode_type(input.type())});
      }
    }
    for (const auto& output : proto.output())
      result.outputs.push_back({output.name(), decode_type(output.type())});
    for (auto& source : *proto.mutable_node()) result.nodes.push_back(node(source));
    return result;
  }

  Function function(onnx::FunctionProto& proto) {
    Function result{domain_name(proto.domain()), proto.name(), proto.overload(), decode_opsets(proto)};
    for (auto& entry : *proto.mutable_attribute_proto())
      result.defaults.push_back({entry.name(), attribute(entry)});
    for (const std::string& name : proto.input()) result.body.inputs.push_back({name});
    for (const std::string& name : proto.output()) result.body.outputs.push_back({name});
    for (auto& source : *proto.mutable_node()) result.body.nodes.push_back(node(source));
    return result;
  }

  AttributeValue attribute(onnx::AttributeProto& proto);

 private:
  Tensor checked_tensor(onnx::TensorProto& proto) {
    const auto type = element_type_numbered(proto.data_type());
    if (!type) raise<InputError>("data_type {} is not an element type", proto.data_type());
    const Shape shape(proto.dims().begin(), proto.dims().end());
    if (proto.data_location() == onnx::TensorProto::EXTERNAL) {
      proto.set_raw_data(read_external_data(proto, folder_, kMaxProtoBytes - external_bytes_));
      external_bytes_ += proto.raw_data().size();
      proto.clear_external_data();
      proto.clear_data_location();
      changed_ = true;
    }
    if (*type != ElementType::string) {
      return Tensor::unpack(*type, shape,
                            proto.has_raw_data() ? proto.raw_data() : typed_field_bytes(proto, *type));
    }
    if (element_count(shape) != proto.string_data_size()) {
      raise<InputError>("string {} needs {} strings, but there are {}", to_text(shape), element_count(shape),
                        proto.string_data_size());
    }
    Tensor result(*type, shape);
    for (int i = 0; i < proto.string_data_size(); ++i) result.set_raw(i, proto.string_data(i));
    return result;
  }

  GraphNode node(onnx::NodeProto& proto) {
    GraphNode result{.name = proto.name(),
                     .domain = domain_name(proto.domain()),
                     .op_type = proto.op_type(),
                     .inputs = {proto.input().begin(), proto.input().end()},
                     .outputs = {proto.output().begin(), proto.output().end()},
                     .overload = proto.overload()};
    for (auto& entry : *proto.mutable_attribute())
      result.attributes.push_back({entry.name(), attribute(entry)});
    return result;
  }

  SparseTensor sparse(onnx::SparseTensorProto& proto) {
    Tensor values = tensor(*proto.mutable_values());
    // Without values, the indices may be left out.
    Tensor indices = values.size() == 0 && !proto.has_indices() ? Tensor(ElementType::int64, {0})
                                                                : tensor(*proto.mutable_indices());
    return {std::move(values), std::move(indices), {proto.dims().begin(), proto.dims().end()}};
  }

  const DataFolder& folder_;
  uint64_t external_bytes_ = 0;
  bool changed_ = false;
};

AttributeValue Decoder::attribute(onnx::AttributeProto& proto) {
  if (!proto.ref_attr_name().empty()) return OpaqueAttribute{proto.type(), proto.ref_attr_name()};
  switch (proto.type()) {
    case onnx::AttributeProto::INT:
      return int64_t{proto.i()};
    case onnx::AttributeProto::FLOAT:
      return proto.f();
    case onnx::AttributeProto::STRING:
      return proto.s();
    case onnx::AttributeProto::TENSOR:
      return tensor(*proto.mutable_t());
    case onnx::AttributeProto::INTS:
      return std::vector<int64_t>(proto.ints().begin(), proto.ints().end());
    case onnx::AttributeProto::FLOATS:
      return std::vector<float>(proto.floats().begin(), proto.floats().end());
    case onnx::AttributeProto::STRINGS:
      return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
    case onnx::AttributeProto::GRAPH:
      return std::make_shared<const Graph>(graph(*proto.mutable_g()));
    case onnx::AttributeProto::SPARSE_TENSOR:
      return sparse(*proto.mutable_sparse_tensor());
    case onnx::AttributeProto::TYPE_PROTO:
      return decode_type(proto.tp());
    default:
      // A vendor's operator may take these, and the port could not reach their external data.
      for (auto& item : *proto.mutable_tensors()) tensor(item);
      for (auto& item : *proto.mutable_sparse_tensors()) sparse(item);
      for (auto& item : *proto.mutable_graphs()) graph(item);
      return OpaqueAttribute{proto.type()};
  }
}

}  // namespace

ValueType decode(const onnx::TypeProto& proto) { return decode_type(proto); }

AttributeValue decode(onnx::AttributeProto proto) { return Decoder(std::nullopt).attribute(proto); }

Function decode(onnx::FunctionProto proto) { return Decoder(std::nullopt).function(proto); }

ParsedModel parse_model(std::string serialized, const DataFolder& folder) {
  onnx::ModelProto proto = parse_model_message(serialized);
  // A file that is cut between two fields still parses.
  if (!proto.has_graph()) raise<InputError>("the model has no graph: it is empty or truncated");
  if (proto.opset_import().empty()) raise<InputError>("the model imports no opset: it may be truncated");
  if (proto.graph().output().empty()) raise<InputError>("the model's graph has no outputs");
  Decoder decoder(folder);
  Model model{decoder.graph(*proto.mutable_graph()), decode_opsets(proto)};
  for (auto& function : *proto.mutable_functions()) model.functions.push_back(decoder.function(function));
  if (decoder.changed_messages()) {
    if (proto.ByteSizeLong() > kMaxProtoBytes) {
      raise<InputError>("with its external data, the model is above the limit of 2 GiB");
    }
    serialized = proto.SerializeAsString();
  }
  return {std::move(model), std::move(serialized)};
}

NamedValue parse_value(std::string_view serialized, const ValueType& type, const DataFolder& folder) {
  Decoder decoder(folder);
  if (type.optional) {
    auto proto = parse_container<onnx::OptionalProto>(serialized, "optional");
    return {proto.name(), decoder.optional(proto, type)};
  }
  if (type.sequence) {
    auto proto = parse_container<onnx::SequenceProto>(serialized, "sequence");
    return {proto.name(), decoder.sequence(proto, type.element)};
  }
  auto proto = parse_message<onnx::TensorProto>(serialized, "tensor");
  return {proto.name(), decoder.tensor(proto)};
}

std::string parse_value_name(std::string_view serialized, const ValueType& type) {
  try {
    if (type.optional) return parse_message<onnx::OptionalProto>(serialized, "optional").name();
    if (type.sequence) return parse_message<onnx::SequenceProto>(serialized, "sequence").name();
    return parse_message<onnx::TensorProto>(serialized, "tensor").name();
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace opcert
