#pragma once

#include <any>
#include <string_view>
#include <vector>

#include "device/runtime/tensor.h"

namespace npu {

// One call of a kernel.
struct Launch {
  std::string_view kernel;
  // The kernel's argument structure, which holds the tensors that it reads and writes.
  std::any arguments;
};

// Memory and kernels. Nothing above this interface knows what kind of processor they are on.
class Backend {
 public:
  virtual ~Backend() = default;

  // The memory may be one that was let go, but that launches before this call still use.
  virtual Memory allocate(size_t bytes) = 0;
  // The host's bytes must outlive the result, which a back end that shares the host's memory will not copy.
  virtual Memory upload(const void* host, size_t bytes) = 0;
  // Waits for the launches before it.
  virtual void download(void* host, const Memory& memory, size_t bytes) = 0;

  // How its kernels that sample every channel at the same places want their features: NCHW or NC1HWC0.
  virtual Format feature_format() const { return Format::NCHW; }

  // Gets ready for a launch like this one, in which only constants have memory: compiles, and packs weights.
  virtual void rehearse(const Launch& launch) = 0;

  // Launches run in order, and may still be running on return. A failure throws.
  virtual void launch(const Launch& launch) = 0;
  virtual void synchronize() = 0;
};

}  // namespace npu
