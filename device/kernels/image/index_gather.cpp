#include "device/kernels/image/index_gather.h"

namespace npu {

void launch_index_gather(Executor& executor, const Tensor& input, const Tensor& output,
                         std::vector<AxisIndices> indices, const FillValue& fill) {
  size_t block_bytes = element_bytes(input.type);
  while (indices.size() > 1 && indices.back() == identity_indices(input.storage.dims[indices.size() - 1])) {
    block_bytes *= indices.back().size();
    indices.pop_back();
  }
  executor.queue(IndexGatherArguments{input, output, std::move(indices), block_bytes, fill});
}

}  // namespace npu
