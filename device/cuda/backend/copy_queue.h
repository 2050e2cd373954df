#pragma once

#include <vector>

#include "device/cuda/backend/stream.h"
#include "device/kernels/movement/copy_arguments.h"

namespace npu::cuda {

// Launches strided copies. A split asks for one for each part, so it holds back those that cut rows out of
// one tensor, and launches them together.
class CopyQueue {
 public:
  explicit CopyQueue(Stream& stream) : stream_(stream) {}

  void add(const StridedCopyArguments& args);
  // Must come before any other launch, and before a wait.
  void flush();

 private:
  bool can_join(const StridedCopyArguments& args) const;

  Stream& stream_;
  std::vector<CopiedPart> parts_;
  // Held until the launch: a buffer that was let go before it would be freed before it.
  Tensor source_;
  std::vector<Memory> targets_;
};

}  // namespace npu::cuda
