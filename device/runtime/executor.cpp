#include "device/runtime/executor.h"

#include <algorithm>

#include "device/runtime/refusal.h"

namespace npu {
namespace {

// A launch keeps its tensors alive, so a launcher with a long loop must not queue all of it.
constexpr size_t kMaxQueued = 8;
constexpr size_t kMaxListed = 64;

void expect_one_element(std::string_view name, const Tensor& tensor) {
  if (tensor.size() != 1)
    refuse(OPCERT_INVALID, "input '{}' is {}, but must be one value", name, dims_text(tensor.dims()));
}

}  // namespace

void expect_rehearsable(const Dims& dims) {
  constexpr int64_t kLongestAxis = int64_t{1} << 18;
  constexpr int64_t kMostElements = int64_t{1} << 28;
  if (volume(dims) > kMostElements ||
      std::ranges::any_of(dims, [](int64_t dim) { return dim > kLongestAxis; }))
    refuse(OPCERT_UNSUPPORTED, "shape {} is too large to rehearse", dims_text(dims));
}

Tensor Executor::allocate(DataType type, Layout original, Layout storage) {
  if (mode_ == Mode::rehearse) expect_rehearsable(storage.dims);
  const size_t bytes = byte_size(type, storage.dims);
  return {type, std::move(original), std::move(storage),
          mode_ == Mode::run ? backend_.allocate(bytes) : nullptr};
}

Tensor Executor::upload_bytes(DataType type, Dims dims, const void* data, size_t bytes) {
  if (bytes != byte_size(type, dims))
    refuse(OPCERT_INVALID, "{} bytes do not make {} {}", bytes, type_name(type), dims_text(dims));
  struct Staged {
    std::vector<char> host;
    Memory device;
  };
  const auto* first = static_cast<const char*>(data);
  const auto staged = std::make_shared<Staged>(std::vector<char>(first, first + bytes));
  staged->device = backend_.upload(staged->host.data(), bytes);
  const Layout layout{std::move(dims)};
  return {type, layout, layout, Memory(staged, staged->device.get())};
}

void Executor::queue_launch(Launch launch) {
  queue_.push_back(std::move(launch));
  if (queue_.size() >= kMaxQueued) flush();
}

void Executor::flush() {
  for (Launch& launch : std::exchange(queue_, {})) {
    try {
      mode_ == Mode::run ? backend_.launch(launch) : backend_.rehearse(launch);
    } catch (const Refusal& refusal) {
      throw refusal.within(fmt::format("kernel {}", launch.kernel));
    }
    if (launched_.size() < kMaxListed) launched_.push_back(launch.kernel);
    ++launch_count_;
    // Lets go of the tensors that nothing later reads.
    launch.arguments.reset();
  }
}

void Executor::download(void* host, const Tensor& tensor) {
  flush();
  if (tensor.memory == nullptr) refuse(OPCERT_ERROR, "a rehearsal has no values");
  backend_.download(host, tensor.memory, tensor.stored_bytes());
}

template <class Stored, class Wide>
std::vector<Wide> Executor::read(const Tensor& tensor) {
  std::vector<Stored> stored(tensor.memory != nullptr ? tensor.size() : 0);
  download(stored.data(), tensor);
  return {stored.begin(), stored.end()};
}

Dims Executor::read_integers(const Tensor& tensor) {
  switch (tensor.type) {
    case OPCERT_BOOL:
    case OPCERT_UINT8:
      return read<uint8_t, int64_t>(tensor);
    case OPCERT_INT8:
      return read<int8_t, int64_t>(tensor);
    case OPCERT_UINT16:
      return read<uint16_t, int64_t>(tensor);
    case OPCERT_INT16:
      return read<int16_t, int64_t>(tensor);
    case OPCERT_UINT32:
      return read<uint32_t, int64_t>(tensor);
    case OPCERT_INT32:
      return read<int32_t, int64_t>(tensor);
    case OPCERT_UINT64:
    case OPCERT_INT64:
      return read<int64_t, int64_t>(tensor);
    default:
      refuse(OPCERT_INVALID, "expected integers, not {}", type_name(tensor.type));
  }
}

std::vector<double> Executor::read_reals(const Tensor& tensor) {
  if (tensor.type == OPCERT_FLOAT) return read<float, double>(tensor);
  check(tensor.type == OPCERT_DOUBLE, "expected float or double, not {}", type_name(tensor.type));
  return read<double, double>(tensor);
}

Dims Executor::read_list(std::string_view name, const Tensor& tensor) {
  tensor.expect_rank(name, 1);
  return read_integers(tensor);
}

Dims Executor::read_lengths(std::string_view name, const Tensor& tensor, int64_t longest) {
  Dims lengths = read_integers(tensor);
  for (const int64_t length : lengths)
    check(length >= 0 && length <= longest, "input '{}' has the entry {}, outside 0 to {}", name, length,
          longest);
  return lengths;
}

int64_t Executor::read_integer(std::string_view name, const Tensor& tensor) {
  expect_one_element(name, tensor);
  return read_integers(tensor)[0];
}

double Executor::read_real(std::string_view name, const Tensor& tensor) {
  expect_one_element(name, tensor);
  return read_reals(tensor)[0];
}

}  // namespace npu
