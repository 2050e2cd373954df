#include "conformance/worker/output_collector.h"

#include <algorithm>
#include <cstring>

namespace opcert::worker {
namespace {

constexpr size_t kMaxRank = 64;
// What a buffer costs beside its data, so that endless empty items run into the limit too.
constexpr int64_t kBufferOverhead = 256;

OutputCollector& collector(opcert_outputs* self) { return *static_cast<OutputCollector*>(self->context); }

std::string list_text(const std::vector<int64_t>& numbers) {
  std::string text;
  for (const int64_t number : numbers) text += (text.empty() ? "" : ", ") + std::to_string(number);
  return "[" + text + "]";
}

std::vector<int64_t> index_of(int64_t element, std::vector<int64_t> dims) {
  for (size_t axis = dims.size(); axis-- > 0;) {
    const int64_t length = dims[axis];
    dims[axis] = element % length;
    element /= length;
  }
  return dims;
}

}  // namespace

OutputCollector::OutputCollector(const wire::Execute& request, char poison)
    : interface_{
          sizeof(opcert_outputs), this,
          [](opcert_outputs* self, size_t index, int32_t type, const int64_t* dims, size_t rank) noexcept {
            return collector(self).allocate(index, type, dims, rank);
          },
          [](opcert_outputs* self, size_t index) { return collector(self).begin(index, &Output::sequence); },
          [](opcert_outputs* self, size_t index) { return collector(self).begin(index, &Output::optional); }},
      outputs_(request.output_count),
      max_bytes_(request.max_output_bytes),
      bytes_left_(max_bytes_),
      poison_(poison) {}

std::nullptr_t OutputCollector::reject(size_t index, const std::string& reason) {
  if (first_rejection_.empty()) first_rejection_ = "output " + std::to_string(index) + ": " + reason;
  return nullptr;
}

OutputCollector::Output* OutputCollector::output_to_extend(size_t index) {
  if (index >= outputs_.size()) return reject(index, "the graph has no such output");
  Output& output = outputs_[index];
  return output.sequence || output.buffers.empty() ? &output : reject(index, "it was delivered twice");
}

void OutputCollector::rewind() {
  spare_by_size_.clear();
  for (Output& output : outputs_) {
    for (Buffer& buffer : output.buffers) {
      const size_t bytes = buffer.memory.contents().size();
      spare_by_size_.emplace(bytes, std::move(buffer.memory));
    }
    output = {};
  }
  bytes_left_ = max_bytes_;
}

GuardedBuffer OutputCollector::memory_of(size_t bytes) {
  auto spare = spare_by_size_.extract(bytes);
  return spare ? std::move(spare.mapped()) : GuardedBuffer(bytes, poison_);
}

void* OutputCollector::allocate(size_t index, int32_t type, const int64_t* dims, size_t rank) {
  Output* output = output_to_extend(index);
  if (output == nullptr) return nullptr;
  const auto bits = static_cast<int64_t>(opcert_element_bits(type));
  if (bits == 0) return reject(index, std::to_string(type) + " is not an element type");
  if (rank > kMaxRank || (rank > 0 && dims == nullptr))
    return reject(index, "rank " + std::to_string(rank) + " is too high, or has no dims");
  std::vector<int64_t> shape(dims, dims + rank);
  const auto count = wire::element_count(shape);
  const int64_t bytes = (count.value_or(0) * bits + 7) / 8;
  if (!count || bytes + kBufferOverhead > bytes_left_) {
    return reject(index,
                  "shape " + list_text(shape) + " is negative, or far larger than the model's outputs");
  }
  bytes_left_ -= bytes + kBufferOverhead;
  output->buffers.push_back({type, std::move(shape), *count, memory_of(bytes)});
  return output->buffers.back().memory.data();
}

opcert_status OutputCollector::begin(size_t index, bool Output::* container) {
  Output* output = output_to_extend(index);
  if (output != nullptr && (output->sequence || output->*container))
    output = reject(index, "it was begun twice");
  if (output == nullptr) return OPCERT_ERROR;
  output->*container = true;
  return OPCERT_OK;
}

std::string OutputCollector::name_of(size_t index, size_t item) const {
  return "output " + std::to_string(index) +
         (outputs_[index].sequence ? ", item " + std::to_string(item) : "");
}

std::optional<CaughtFault> OutputCollector::misuse() const {
  for (size_t index = 0; index < outputs_.size(); ++index) {
    for (size_t item = 0; item < outputs_[index].buffers.size(); ++item) {
      if (const auto breach = outputs_[index].buffers[item].memory.breach()) {
        return CaughtFault{wire::kOverrun, "it wrote " + *breach + " of " + name_of(index, item)};
      }
    }
  }
  if (!first_rejection_.empty()) return CaughtFault{wire::kBadRequest, first_rejection_};
  return std::nullopt;
}

std::optional<CaughtFault> OutputCollector::missing_output() const {
  for (size_t index = 0; index < outputs_.size(); ++index) {
    const Output& output = outputs_[index];
    if (output.optional || output.sequence || !output.buffers.empty()) continue;
    return CaughtFault{wire::kUnwritten, "it never delivered " + name_of(index, 0)};
  }
  return std::nullopt;
}

bool OutputCollector::is_poison(const Buffer& buffer, int64_t element) const {
  const size_t bits = opcert_element_bits(buffer.type);
  const std::string_view bytes = buffer.memory.contents().substr(element * bits / 8, (bits + 7) / 8);
  if (bits >= 8) return std::ranges::all_of(bytes, [&](char byte) { return byte == poison_; });
  const unsigned mask = ((1U << bits) - 1) << (element * bits % 8);
  return (static_cast<unsigned char>(bytes[0] ^ poison_) & mask) == 0;
}

bool OutputCollector::holds_poison() const { return unwritten_in_both(*this).has_value(); }

std::optional<CaughtFault> OutputCollector::unwritten_in_both(const OutputCollector& other) const {
  for (size_t index = 0; index < outputs_.size(); ++index) {
    const auto& buffers = outputs_[index].buffers;
    const auto& again = other.outputs_[index].buffers;
    for (size_t item = 0; item < buffers.size(); ++item) {
      const Buffer& buffer = buffers[item];
      if (item >= again.size() || again[item].type != buffer.type || again[item].count < buffer.count)
        continue;
      int64_t first = 0;
      int64_t unwritten = 0;
      for (int64_t i = 0; i < buffer.count; ++i) {
        if (is_poison(buffer, i) && other.is_poison(again[item], i) && unwritten++ == 0) first = i;
      }
      if (unwritten == 0) continue;
      return CaughtFault{wire::kUnwritten, name_of(index, item) + ", element " +
                                               list_text(index_of(first, buffer.dims)) +
                                               " was never written (" + std::to_string(unwritten) + " of " +
                                               std::to_string(buffer.count) + " were not)"};
    }
  }
  return std::nullopt;
}

wire::Value OutputCollector::tensor_value(const Buffer& buffer) const {
  wire::Value value{.kind = OPCERT_TENSOR, .tensor = {buffer.type, buffer.dims}};
  if (buffer.type != OPCERT_STRING) {
    value.tensor.bytes = buffer.memory.contents();
    return value;
  }
  for (int64_t i = 0; i < buffer.count; ++i) {
    opcert_string text{};
    if (!is_poison(buffer, i))
      std::memcpy(&text, buffer.memory.contents().data() + i * sizeof(text), sizeof(text));
    value.tensor.strings.emplace_back(text.size == 0 ? "" : text.data, text.size);
  }
  return value;
}

std::vector<wire::Value> OutputCollector::values() const {
  std::vector<wire::Value> values;
  for (const Output& output : outputs_) {
    std::vector<wire::Value> level;
    level.reserve(output.buffers.size());
    for (const Buffer& buffer : output.buffers) level.push_back(tensor_value(buffer));
    const auto wrap = [&](int32_t kind) {
      wire::Value container{.kind = kind, .items = std::move(level)};
      level.clear();
      level.push_back(std::move(container));
    };
    if (output.sequence) wrap(OPCERT_SEQUENCE);
    if (output.optional) wrap(OPCERT_OPTIONAL);
    values.push_back(std::move(level.at(0)));
  }
  return values;
}

}  // namespace opcert::worker
