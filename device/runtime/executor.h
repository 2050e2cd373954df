#pragma once

#include <utility>
#include <vector>

#include "device/runtime/backend.h"

namespace npu {

// What launchers work with: it allocates their outputs and queues their launches.
class Executor {
 public:
  explicit Executor(Backend& backend) : backend_(backend) {}

  Tensor allocate(DataType type, const Layout& layout) { return allocate(type, layout, layout); }
  Tensor allocate(DataType type, Layout original, Layout storage);

  template <class Arguments>
  void queue(Arguments arguments) {
    queue_.push_back({Arguments::kKernel, std::move(arguments)});
  }

  // Hands the queued launches to the back end.
  void flush();

  // For the small tensors that decide shapes. These wait for the device.
  std::vector<int64_t> read_integers(const Tensor& tensor);
  std::vector<double> read_reals(const Tensor& tensor);

  // The kernels flushed so far, in order.
  const std::vector<std::string_view>& launched() const { return launched_; }

 private:
  template <class Stored, class Wide>
  std::vector<Wide> read(const Tensor& tensor);

  Backend& backend_;
  std::vector<Launch> queue_;
  std::vector<std::string_view> launched_;
};

}  // namespace npu
