#pragma once

#include <functional>

#include "device/runtime/backend.h"

// What a kernel for the CPU is written against.
namespace npu {

class Threads {
 public:
  using Work = std::function<void(int64_t begin, int64_t end)>;

  virtual ~Threads() = default;

  // Covers [0, count) with calls of `work`, on several threads if that pays. One item costs about as much
  // as `item_cost` element operations. `work` must not throw.
  virtual void for_ranges(int64_t count, int64_t item_cost, const Work& work) = 0;
};

template <class T>
T* elements(const Tensor& tensor) {
  return static_cast<T*>(tensor.memory.get());
}

using HostKernel = std::function<void(const std::any& arguments, Threads&)>;
void add_host_kernel(std::string_view name, HostKernel kernel);

// For objects at namespace scope.
struct RegisterHostKernel {
  template <class Arguments>
  explicit RegisterHostKernel(void (*kernel)(const Arguments&, Threads&)) {
    add_host_kernel(Arguments::kKernel, [kernel](const std::any& arguments, Threads& threads) {
      kernel(std::any_cast<const Arguments&>(arguments), threads);
    });
  }
};

}  // namespace npu
