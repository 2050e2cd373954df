#pragma once

#include <utility>
#include <vector>

#include "device/runtime/backend.h"

namespace npu {

// A rehearsal has no buffers for the back end to refuse, yet launchers build tables as long as an axis. So it
// refuses shapes that are larger than real models have, and leaves them to the run.
void expect_rehearsable(const Dims& dims);

// What launchers work with: it allocates their outputs and queues their launches.
class Executor {
 public:
  // A rehearsal works out shapes, and lets the back end get ready. It allocates nothing and runs nothing.
  enum class Mode { run, rehearse };

  explicit Executor(Backend& backend, Mode mode = Mode::run) : backend_(backend), mode_(mode) {}

  // The contents are undefined.
  Tensor allocate(DataType type, const Layout& layout) { return allocate(type, layout, layout); }
  Tensor allocate(DataType type, Layout original, Layout storage);

  // Copies values that the host has worked out. `T` is how an element of `type` is stored.
  template <class T>
  Tensor upload(DataType type, Dims dims, const std::vector<T>& values) {
    return upload_bytes(type, std::move(dims), values.data(), values.size() * sizeof(T));
  }
  template <class T>
  Tensor upload_scalar(DataType type, T value) {
    return upload_bytes(type, {}, &value, sizeof(T));
  }
  Tensor upload_bytes(DataType type, Dims dims, const void* data, size_t bytes);

  Format feature_format() const { return backend_.feature_format(); }

  template <class Arguments>
  void queue(Arguments arguments) {
    queue_launch({Arguments::kKernel, std::any(std::move(arguments))});
  }

  // Hands the queued launches to the back end.
  void flush();

  // For the small tensors that decide shapes. These wait for the device.
  // Any of the 8- to 64-bit integers, or bool.
  Dims read_integers(const Tensor& tensor);
  // Float or double.
  std::vector<double> read_reals(const Tensor& tensor);
  // These also refuse, by the input's name, a tensor that has not rank 1, or not exactly one element.
  Dims read_list(std::string_view name, const Tensor& tensor);
  int64_t read_integer(std::string_view name, const Tensor& tensor);
  double read_real(std::string_view name, const Tensor& tensor);
  // Refuses an entry that is outside 0 to `longest`.
  Dims read_lengths(std::string_view name, const Tensor& tensor, int64_t longest);
  // Fills tensor.stored_bytes() bytes.
  void download(void* host, const Tensor& tensor);

  // The first kernels that were flushed, in order, and how many there were in all.
  const std::vector<std::string_view>& launched() const { return launched_; }
  int64_t launch_count() const { return launch_count_; }

 private:
  void queue_launch(Launch launch);
  template <class Stored, class Wide>
  std::vector<Wide> read(const Tensor& tensor);

  Backend& backend_;
  Mode mode_;
  std::vector<Launch> queue_;
  std::vector<std::string_view> launched_;
  int64_t launch_count_ = 0;
};

}  // namespace npu
