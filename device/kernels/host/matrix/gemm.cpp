#include "device/kernels/host/matrix/gemm.h"

#include <algorithm>
#include <utility>

namespace npu {
namespace {

// The longer a tile runs, the less it matters what starting and storing it cost.
constexpr int64_t kBlockDepth = 576;
// A block of panels, and the next as it is fetched, take up about half of a small second-level cache.
constexpr int64_t kBlockBytes = int64_t{144} << 10;
constexpr int64_t kMostBlockColumns = 512;
// A model may slice a constant differently in every run, and each slice would be kept.
constexpr size_t kMaxPackedForms = 16;

struct PackedForm {
  // Views of a constant share one list.
  MatrixView first;
  Dims sizes;
  Memory panels;
};

}  // namespace

RightFactors::RightFactors(const Tensor& tensor, const FactorShape& shape, Threads& threads)
    : type_(tensor.type),
      kernels_(gemm_kernels_for(tensor.type)),
      first_{Cursor(tensor), shape.transposed ? 1 : shape.columns, shape.transposed ? shape.depth : 1},
      depth_(shape.depth),
      columns_(shape.columns),
      // The taps of a single channel are in order already.
      taps_(shape.taps < depth_ ? shape.taps : 1),
      block_depth_(std::min(
          depth_, even_part(divide_up(depth_, kTermsPerRun), kBlockDepth / kTermsPerRun) * kTermsPerRun)) {
  // Panels that are mostly zeros are not worth their memory.
  if (tensor.packed != nullptr && tensor.size() > 0 && padded(columns_) <= 4 * columns_)
    pack_once(tensor, threads);
}

int64_t RightFactors::block_columns(int64_t other_parts, const Threads& threads) const {
  const int64_t width = kernels_.panel_width;
  const int64_t fitting = std::min(
      kBlockBytes / std::max<int64_t>(block_depth_, 1) / first_.first.element_size, kMostBlockColumns);
  const int64_t panels = divide_up(columns_, width);
  const int64_t for_threads = divide_up(panels, divide_up(threads.thread_count(), other_parts));
  return even_part(panels, std::min(fitting / width, for_threads)) * width;
}

void RightFactors::pack(int64_t matrix, int64_t term, int64_t first_column, int64_t columns,
                        Cursor panels) const {
  const int64_t depth = depth_from(term);
  const int64_t channels = depth_ / taps_;
  for (int64_t done = 0; done < depth;) {
    const int64_t channel = (term + done) % channels;
    const int64_t count = std::min(channels - channel, depth - done);
    const Cursor from = first_.from(channel * taps_ + (term + done) / channels, first_column).first +
                        matrix * depth_ * columns_;
    kernels_.pack({from, first_.row_step * taps_, first_.column_step}, count, columns,
                  panels + done * kernels_.panel_width, depth);
    done += count;
  }
}

Cursor RightFactors::packed_from(int64_t matrix, int64_t term, int64_t column) const {
  return packed_ + ((matrix * depth_ + term) * padded(columns_) + column * depth_from(term));
}

void RightFactors::pack_once(const Tensor& constant, Threads& threads) {
  const int64_t matrices = constant.size() / depth_ / columns_;
  const Dims sizes{matrices, depth_, columns_, taps_, kernels_.panel_width};
  for (const std::any& form : *constant.packed) {
    const auto* known = std::any_cast<PackedForm>(&form);
    if (known == nullptr || known->first != first_ || known->sizes != sizes) continue;
    packed_ = {known->panels.get(), type_};
    return;
  }
  if (constant.packed->size() >= kMaxPackedForms) return;
  const Memory panels = allocate_scratch(type_, matrices * depth_ * padded(columns_));
  packed_ = {panels.get(), type_};
  const int64_t blocks = divide_up(depth_, block_depth_);
  threads.for_ranges(matrices * blocks, block_depth_ * columns_, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t term = i % blocks * block_depth_;
      pack(i / blocks, term, 0, columns_, packed_from(i / blocks, term, 0));
    }
  });
  constant.packed->emplace_back(PackedForm{first_, sizes, panels});
}

BlockProduct::BlockProduct(const RightFactors& right, int64_t most_columns)
    : right_(right),
      scratch_(right.packed_
                   ? nullptr
                   : allocate_scratch(right.type_, right.block_depth_ * right.padded(most_columns))) {}

void BlockProduct::multiply(const LeftFactor& left, int64_t matrix, int64_t first_column, int64_t columns,
                            const GemmTarget& target) {
  int64_t term = 0;
  // Sums of no terms are stored too.
  do {
    const bool is_last = term + right_.block_depth_ >= right_.depth_;
    find_offsets(left, term);
    right_.kernels_.multiply({.left = left.first,
                              .rows = left.rows,
                              .terms = offsets_,
                              .has_dense_runs = has_dense_runs_,
                              .is_depthwise = left.is_depthwise,
                              .panels = panels(matrix, term, first_column, columns),
                              .columns = columns,
                              .target = is_last ? target : GemmTarget{target.matrix, target.bias},
                              .continues = term > 0,
                              .upcoming = block_after(matrix, term, first_column, columns)});
    term += right_.block_depth_;
  } while (term < right_.depth_);
}

void BlockProduct::find_offsets(const LeftFactor& left, int64_t first_term) {
  if (std::exchange(offsets_from_, first_term) == first_term) return;
  const int64_t channels = right_.depth_ / std::ssize(left.taps);
  has_dense_runs_ = left.channel_step == 1 && (left.taps.size() == 1 || channels % kTermsPerRun == 0);
  offsets_.resize(right_.depth_from(first_term));
  for (int64_t i = 0; i < std::ssize(offsets_);) {
    const int64_t channel = (first_term + i) % channels;
    int64_t offset = left.taps[(first_term + i) / channels] + channel * left.channel_step;
    for (const int64_t end = std::min(std::ssize(offsets_), i + channels - channel); i < end;
         offset += left.channel_step)
      offsets_[i++] = offset;
  }
}

Cursor BlockProduct::panels(int64_t matrix, int64_t term, int64_t first_column, int64_t columns) const {
  if (right_.packed_) return right_.packed_from(matrix, term, first_column);
  const Cursor scratch(scratch_.get(), right_.type_);
  right_.pack(matrix, term, first_column, columns, scratch);
  return scratch;
}

// Callers go through the columns from left to right, and then start again with other rows.
std::span<const std::byte> BlockProduct::block_after(int64_t matrix, int64_t term, int64_t first_column,
                                                     int64_t columns) const {
  if (!right_.packed_) return {};
  term += right_.block_depth_;
  if (term >= right_.depth_) {
    term = 0;
    first_column = (first_column + columns) % right_.columns_;
  }
  const Cursor first = right_.packed_from(matrix, term, first_column);
  const int64_t count =
      right_.depth_from(term) * right_.padded(std::min(columns, right_.columns_ - first_column));
  return {first.address, (first + count).address};
}

}  // namespace npu
