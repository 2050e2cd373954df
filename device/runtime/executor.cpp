#include "device/runtime/executor.h"

#include "device/runtime/refusal.h"

namespace npu {

Tensor Executor::allocate(DataType type, Layout original, Layout storage) {
  Memory memory = backend_.allocate(byte_size(type, storage.dims));
  return {type, std::move(original), std::move(storage), std::move(memory)};
}

void Executor::flush() {
  for (Launch& launch : std::exchange(queue_, {})) {
    try {
      backend_.launch(launch);
    } catch (const Refusal& refusal) {
      throw refusal.within(fmt::format("kernel {}", launch.kernel));
    }
    launched_.push_back(launch.kernel);
    // Lets go of the tensors that nothing later reads.
    launch.arguments.reset();
  }
}

template <class Stored, class Wide>
std::vector<Wide> Executor::read(const Tensor& tensor) {
  flush();
  std::vector<Stored> stored(tensor.size());
  backend_.download(stored.data(), tensor.memory, stored.size() * sizeof(Stored));
  return {stored.begin(), stored.end()};
}

std::vector<int64_t> Executor::read_integers(const Tensor& tensor) {
  if (tensor.type == OPCERT_INT32) return read<int32_t, int64_t>(tensor);
  check(tensor.type == OPCERT_INT64, "expected int32 or int64, not {}", type_name(tensor.type));
  return read<int64_t, int64_t>(tensor);
}

std::vector<double> Executor::read_reals(const Tensor& tensor) {
  if (tensor.type == OPCERT_FLOAT) return read<float, double>(tensor);
  check(tensor.type == OPCERT_DOUBLE, "expected float or double, not {}", type_name(tensor.type));
  return read<double, double>(tensor);
}

}  // namespace npu
