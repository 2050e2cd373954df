#include "conformance/worker/wire.h"

#include <opcert/port.h>

#include <bit>
#include <cstring>
#include <type_traits>

namespace opcert::wire {
namespace {

static_assert(std::endian::native == std::endian::little);

// Enough for an optional that holds a sequence, with room to spare.
constexpr int kMaxDepth = 12;

template <class T>
constexpr bool kIsOptional = false;
template <class T>
constexpr bool kIsOptional<std::optional<T>> = true;

template <class T>
concept PlainList = std::is_arithmetic_v<typename T::value_type> && !kIsOptional<T>;

template <class T>
void write(std::string& out, const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof(value));
  } else if constexpr (kIsOptional<T>) {
    write<uint64_t>(out, value ? 1 : 0);
    if (value) write(out, *value);
  } else if constexpr (PlainList<T>) {
    write<uint64_t>(out, value.size());
    out.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0]));
  } else if constexpr (requires { value.size(); }) {
    write<uint64_t>(out, value.size());
    for (const auto& item : value) write(out, item);
  } else {
    std::apply([&](const auto&... field) { (write(out, field), ...); }, T::fields(value));
  }
}

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }

  template <class T>
  void read(T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      take(&value, sizeof(value));
    } else if constexpr (kIsOptional<T>) {
      if (count(1) != 0) read(value.emplace());
    } else if constexpr (PlainList<T>) {
      value.resize(count(sizeof(value[0])));
      take(value.data(), value.size() * sizeof(value[0]));
    } else if constexpr (requires { value.size(); }) {
      // Grown item by item, so that a false count costs no memory.
      for (uint64_t left = count(1); left > 0; --left) read(value.emplace_back());
    } else {
      if (++depth_ > kMaxDepth) throw Malformed("a message is nested too deeply");
      std::apply([&](auto&... field) { (read(field), ...); }, T::fields(value));
      --depth_;
    }
  }

 private:
  void take(void* destination, size_t bytes) {
    if (bytes > rest_.size()) throw Malformed("a message ends too early");
    if (bytes > 0) std::memcpy(destination, rest_.data(), bytes);
    rest_.remove_prefix(bytes);
  }

  uint64_t count(size_t item_bytes) {
    uint64_t items = 0;
    read(items);
    if (items > rest_.size() / item_bytes) throw Malformed("a list is longer than its message");
    return items;
  }

  std::string_view rest_;
  int depth_ = 0;
};

}  // namespace

template <class Message>
std::string to_frame(const Message& message) {
  std::string frame(kMagic);
  frame.resize(kHeaderBytes);
  write(frame, message);
  const uint64_t size = frame.size() - kHeaderBytes;
  std::memcpy(frame.data() + kMagic.size(), &size, sizeof(size));
  return frame;
}

template <class Message>
Message from_payload(std::string_view payload) {
  Message message;
  Reader reader(payload);
  reader.read(message);
  if (!reader.at_end()) throw Malformed("a message goes on past its end");
  return message;
}

template std::string to_frame(const Open&);
template std::string to_frame(const Opened&);
template std::string to_frame(const Execute&);
template std::string to_frame(const Executed&);
template std::string to_frame(const Time&);
template std::string to_frame(const Timed&);
template Open from_payload(std::string_view);
template Opened from_payload(std::string_view);
template Execute from_payload(std::string_view);
template Executed from_payload(std::string_view);
template Time from_payload(std::string_view);
template Timed from_payload(std::string_view);

uint64_t payload_size(std::string_view header) {
  if (!header.starts_with(kMagic)) throw Malformed("a frame does not begin as it should");
  const uint64_t size = [&] {
    uint64_t number = 0;
    Reader(header.substr(kMagic.size())).read(number);
    return number;
  }();
  if (size > kMaxMessageBytes) throw Malformed("a message is larger than the limit of 8 GiB");
  return size;
}

std::optional<int64_t> element_count(const std::vector<int64_t>& dims) {
  // Low enough for a size in bits not to overflow.
  constexpr int64_t kLimit = int64_t{1} << 55;
  int64_t count = 1;
  bool empty = false;
  for (const int64_t dim : dims) {
    if (dim < 0 || dim > kLimit / count) return std::nullopt;
    empty |= dim == 0;
    if (dim > 0) count *= dim;
  }
  return empty ? 0 : count;
}

void check_tensor(const Tensor& tensor) {
  const auto bits = static_cast<int64_t>(opcert_element_bits(tensor.type));
  const auto count = element_count(tensor.dims);
  if (bits == 0 || !count) throw Malformed("a tensor has an unknown type or an impossible shape");
  const bool fits = tensor.type == OPCERT_STRING ? std::ssize(tensor.strings) == *count
                                                 : std::ssize(tensor.bytes) == (*count * bits + 7) / 8;
  if (!fits) throw Malformed("the data of a tensor does not fit its shape");
}

}  // namespace opcert::wire
