#include "device/cuda/backend/copy_queue.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "device/cuda/backend/planning.h"

namespace npu::cuda {
namespace {

int64_t copied_elements(const StridedCopyArguments& args) {
  int64_t elements = 1;
  for (const CopyAxis& axis : args.axes) elements *= axis.length;
  return elements;
}

StridedWalk copy_walk(const StridedCopyArguments& args, int64_t CopyAxis::* step) {
  std::vector<Stride> strides;
  strides.reserve(args.axes.size());
  for (const CopyAxis& axis : std::views::reverse(args.axes)) strides.push_back({axis.length, axis.*step});
  return strided_walk(strides);
}

bool overlap(const void* a, size_t a_bytes, const void* b, size_t b_bytes) {
  const auto first = reinterpret_cast<uintptr_t>(a);
  const auto second = reinterpret_cast<uintptr_t>(b);
  return first < second + b_bytes && second < first + a_bytes;
}

// The copy as rows of the source that fill the whole target, if it is that.
std::optional<RowWalk> as_rows(const StridedCopyArguments& args) {
  const std::vector<CopyAxis>& axes = args.axes;
  if (axes.size() > 2 || copied_elements(args) != volume(args.target.storage.dims)) return {};
  if (axes.empty()) return RowWalk{Divisor::of(1), 1};
  const CopyAxis& inner = axes.back();
  if (inner.target_step != 1) return {};
  if (axes.size() == 1)
    return inner.source_step == 1 ? RowWalk{Divisor::of(inner.length), 0}
                                  : RowWalk{Divisor::of(1), inner.source_step};
  if (inner.source_step != 1 || axes[0].target_step != inner.length) return {};
  return RowWalk{Divisor::of(inner.length), axes[0].source_step};
}

void enqueue_alone(Stream& stream, const StridedCopyArguments& args) {
  with_word(element_bytes(args.source.type), [&]<class T>(T) {
    T* target = address_of<T>(args.target) + args.target_offset;
    const StridedCopyKernel<T> kernel{
        .source = address_of<T>(args.source) + args.source_offset,
        .target = target,
        .elements = copied_elements(args),
        .skew = static_cast<int>(reinterpret_cast<uintptr_t>(target) % kPackBytes / sizeof(T)),
        .source_walk = copy_walk(args, &CopyAxis::source_step),
        .target_walk = copy_walk(args, &CopyAxis::target_step)};
    stream.launch(StridedCopyArguments::kKernel, kernel, packs_for<T>(kernel.elements + kernel.skew));
  });
}

}  // namespace

// The parts of one launch run in no order, so none may touch what another writes.
bool CopyQueue::can_join(const StridedCopyArguments& args) const {
  const size_t width = element_bytes(source_.type);
  const auto meets_target = [&](const CopiedPart& part) {
    return overlap(part.target, part.elements * width, args.target.memory.get(), args.target.stored_bytes());
  };
  return parts_.size() < kMaxParts && args.source.memory == source_.memory &&
         args.source.type == source_.type && args.source.stored_bytes() == source_.stored_bytes() &&
         std::ranges::none_of(parts_, meets_target);
}

void CopyQueue::add(const StridedCopyArguments& args) {
  const std::optional<RowWalk> rows = as_rows(args);
  if (!rows || !can_join(args)) flush();
  if (!rows) return enqueue_alone(stream_, args);
  if (parts_.empty()) source_ = args.source;
  targets_.push_back(args.target.memory);
  parts_.push_back(
      {.source = address_of<char>(args.source) + args.source_offset * element_bytes(source_.type),
       .target = args.target.memory.get(),
       .elements = copied_elements(args),
       .walk = *rows});
}

void CopyQueue::flush() {
  if (parts_.empty()) return;
  const auto parts = std::exchange(parts_, {});
  const auto targets = std::exchange(targets_, {});
  const Tensor source = std::exchange(source_, {});
  with_word(element_bytes(source.type), [&]<class T>(T) {
    CopyPartsKernel<T> kernel{};
    int64_t blocks = 0;
    for (CopiedPart part : parts) {
      part.first_block = static_cast<uint32_t>(blocks);
      kernel.parts[kernel.count++] = part;
      blocks += divide_up(packs_for<T>(part.elements), int64_t{kThreadsPerBlock} * kPacksPerThread);
    }
    stream_.launch(StridedCopyArguments::kKernel, kernel, blocks * kThreadsPerBlock);
  });
}

}  // namespace npu::cuda
