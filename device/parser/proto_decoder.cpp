#include "device/parser/proto_decoder.h"

#include <algorithm>
#include <cstring>

#include "device/runtime/transfer.h"

namespace npu {
namespace {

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

// The indices of a sparse tensor are either offsets, or rows of coordinates.
Dims sparse_offsets(Executor& executor, const Tensor& indices, int64_t count, const Dims& dims) {
  check(indices.type == OPCERT_INT64, "its indices are {}, not int64", type_name(indices.type));
  const Dims bounds = indices.rank() == 1 ? Dims{volume(dims)} : dims;
  indices.expect_dims("indices", indices.rank() == 1 ? Dims{count} : Dims{count, std::ssize(dims)});
  const Dims entries = executor.read_integers(indices);
  auto entry = entries.begin();
  Dims offsets(count);
  for (int64_t& offset : offsets) {
    for (const int64_t bound : bounds) {
      check(0 <= *entry && *entry < bound, "its index {} is outside 0 to {}", *entry, bound - 1);
      offset = offset * bound + *entry++;
    }
  }
  check(std::ranges::adjacent_find(offsets, std::greater_equal()) == offsets.end(),
        "its indices do not ascend");
  return offsets;
}

}  // namespace

Tensor ProtoDecoder::tensor(Dims dims, const std::vector<std::string>& texts) {
  std::vector<opcert_string> handles;
  handles.reserve(texts.size());
  for (const std::string& text : texts) handles.push_back({strings_.emplace_back(text).data(), text.size()});
  return Executor(backend_).upload(OPCERT_STRING, std::move(dims), handles);
}

Tensor ProtoDecoder::tensor(const onnx::TensorProto& proto) {
  const DataType type = proto.data_type();
  if (opcert_element_bits(type) == 0 || proto.data_location() == onnx::TensorProto::EXTERNAL)
    refuse(OPCERT_UNSUPPORTED, "it has an unknown type or external data");
  const Dims dims(proto.dims().begin(), proto.dims().end());
  if (type == OPCERT_STRING) return tensor(dims, {proto.string_data().begin(), proto.string_data().end()});
  if (proto.has_raw_data() && type != OPCERT_BOOL)
    return copy_to_device(backend_, type, dims, proto.raw_data().data(), proto.raw_data().size());
  std::vector<char> bytes = typed_data(proto);
  bytes.insert(bytes.end(), proto.raw_data().begin(), proto.raw_data().end());
  // Kernels count on a bool being 0 or 1.
  if (type == OPCERT_BOOL) std::ranges::replace_if(bytes, std::identity(), 1);
  return copy_to_device(backend_, type, dims, bytes.data(), bytes.size());
}

Tensor ProtoDecoder::tensor(const onnx::SparseTensorProto& proto) {
  Executor executor(backend_);
  const Tensor values = tensor(proto.values());
  values.expect_rank("values", 1);
  const Dims dims(proto.dims().begin(), proto.dims().end());
  // So that the back end refuses a size that the host should not try either.
  executor.allocate(values.type, {dims});
  const Dims offsets =
      values.size() == 0 ? Dims{} : sparse_offsets(executor, tensor(proto.indices()), values.size(), dims);
  std::vector<char> given(values.stored_bytes());
  executor.download(given.data(), values);
  std::vector<char> dense(byte_size(values.type, dims));
  const size_t width = element_bytes(values.type);
  for (size_t i = 0; i < offsets.size(); ++i)
    std::memcpy(&dense[offsets[i] * width], &given[i * width], width);
  return executor.upload(values.type, dims, dense);
}

AttributeValue ProtoDecoder::attribute(const onnx::AttributeProto& proto) {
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
    case onnx::AttributeProto::STRINGS:
      return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
    case onnx::AttributeProto::TENSOR:
      return tensor(proto.t());
    case onnx::AttributeProto::SPARSE_TENSOR:
      return SparseAttribute{tensor(proto.sparse_tensor())};
    case onnx::AttributeProto::TYPE_PROTO:
      return decode_type(proto.tp()).value_or(ValueType{});
    case onnx::AttributeProto::GRAPH:
      return &proto.g();
    default:
      return {};
  }
}

std::optional<ValueType> decode_type(const onnx::TypeProto& proto) {
  const onnx::TypeProto& content = proto.has_optional_type() ? proto.optional_type().elem_type() : proto;
  const onnx::TypeProto& item = content.has_sequence_type() ? content.sequence_type().elem_type() : content;
  const DataType type = item.tensor_type().elem_type();
  if (opcert_element_bits(type) == 0) return std::nullopt;
  return ValueType{type, content.has_sequence_type(), proto.has_optional_type()};
}

std::optional<Dims> fixed_dims(const onnx::TypeProto& proto) {
  if (!proto.tensor_type().has_shape()) return std::nullopt;
  Dims dims;
  for (const auto& dim : proto.tensor_type().shape().dim()) {
    if (!dim.has_dim_value() || dim.dim_value() < 0) return std::nullopt;
    dims.push_back(dim.dim_value());
  }
  return dims;
}

}  // namespace npu
