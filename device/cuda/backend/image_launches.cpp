#include <algorithm>
#include <bit>
#include <limits>

#include "device/cuda/backend/launches.h"
#include "device/cuda/backend/planning.h"

namespace npu::cuda {
namespace {

bool keeps_indices(const AxisIndices& indices, int64_t input_length) {
  int64_t next = 0;
  return std::ssize(indices) == input_length &&
         std::ranges::all_of(indices, [&](int64_t index) { return index == next++; });
}

// Lays a gather's axes out from the innermost, in words, and uploads the tables of those that need one.
class TableWalkBuilder {
 public:
  explicit TableWalkBuilder(Stream& stream) : stream_(stream) {}

  void add_plain(int64_t length) {
    if (walk_.rank > 0 && walk_.axes[walk_.rank - 1].table == nullptr) {
      Divisor& inner = walk_.axes[walk_.rank - 1].length;
      inner = Divisor::of(inner.value * length);
    } else {
      add_axis(length, nullptr);
    }
    step_ *= length;
  }

  // Each index stands for `words` neighbours, which get an entry each.
  void add(const AxisIndices& indices, int64_t input_length, int64_t words) {
    if (keeps_indices(indices, input_length)) return add_plain(input_length * words);
    if (input_length * words > std::numeric_limits<int32_t>::max())
      refuse(OPCERT_UNSUPPORTED, "an axis of length {} is too long to resize", input_length);
    std::vector<int32_t> table(indices.size() * words);
    auto entry = table.begin();
    for (const int64_t index : indices) {
      for (int64_t i = 0; i < words; ++i)
        *entry++ = static_cast<int32_t>(index == kOutside ? -1 : index * words + i);
    }
    tables_.push_back(stream_.upload_table(table.data(), table.size() * sizeof(int32_t)));
    add_axis(std::ssize(table), static_cast<const int32_t*>(tables_.back().get()));
    step_ *= input_length * words;
  }

  // Its tables last as long as the builder.
  const TableWalk& walk() const { return walk_; }

 private:
  void add_axis(int64_t length, const int32_t* table) {
    expect_room_for_axis(walk_.rank);
    walk_.axes[walk_.rank++] = {Divisor::of(length), step_, table};
  }

  Stream& stream_;
  TableWalk walk_{};
  int64_t step_ = 1;
  std::vector<Memory> tables_;
};

template <class T>
T repeated_fill(const IndexGatherArguments& args) {
  Lanes<char, sizeof(T)> bytes;
  for (size_t i = 0; i < sizeof(T); ++i) bytes.at[i] = args.fill[i % element_bytes(args.output.type)];
  return same_bits<T>(bytes);
}

BoxRules box_rules(const ROIAlign& op) {
  const bool is_aligned = op.roi_end_mode >= 2;
  return {.scale = op.spatial_scale,
          .shift = is_aligned ? 0.5F : 0,
          .end_growth = op.roi_end_mode == 1 ? op.spatial_scale : 0,
          .has_minimum_size = !is_aligned,
          .samples = static_cast<int32_t>(op.sample_num)};
}

}  // namespace

void enqueue(Stream& stream, const IndexGatherArguments& args) {
  const auto input = reinterpret_cast<uintptr_t>(args.input.memory.get());
  const size_t word_bytes = size_t{1} << std::countr_zero(input | args.block_bytes | kPackBytes);
  const auto block_words = static_cast<int64_t>(args.block_bytes / word_bytes);

  // A block that is shorter than a pack would be too short a row, so it joins the last table.
  const bool is_row = args.block_bytes > kPackBytes;
  TableWalkBuilder builder(stream);
  if (is_row) builder.add_plain(block_words);
  for (size_t axis = args.indices.size(); axis-- > 0;) {
    const bool has_block = !is_row && axis + 1 == args.indices.size();
    builder.add(args.indices[axis], args.input.storage.dims[axis], has_block ? block_words : 1);
  }
  with_word(word_bytes, [&]<class T>(T) {
    const IndexGatherKernel<T> kernel{.input = address_of<T>(args.input),
                                      .output = address_of<T>(args.output),
                                      .words = static_cast<int64_t>(args.output.stored_bytes() / sizeof(T)),
                                      .fill = repeated_fill<T>(args),
                                      .walk = builder.walk()};
    stream.launch(IndexGatherArguments::kKernel, kernel, packs_for<T>(kernel.words));
  });
}

void enqueue(Stream& stream, const RoiAlignArguments& args) {
  const Dims& stored = args.features.storage.dims;
  if (std::max(stored[2], stored[3]) > kLongestImageAxis)
    refuse(OPCERT_UNSUPPORTED, "the image is longer than {}", kLongestImageAxis);
  const ROIAlign& op = args.op;
  with_float(args.features.type, [&]<class T>(T) {
    const int64_t bins = args.output.dim(0) * op.pooled_height * op.pooled_width;
    const RoiAlignKernel<T> kernel{.features = address_of<T>(args.features),
                                   .boxes = address_of<Working<T>>(args.rois),
                                   .output = address_of<T>(args.output),
                                   .threads = bins * stored[1] * RoiAlignKernel<T>::kPacksPerPixel,
                                   .images = stored[0],
                                   .channels = args.output.dim(1),
                                   .height = static_cast<int32_t>(stored[2]),
                                   .width = static_cast<int32_t>(stored[3]),
                                   .channel_blocks = Divisor::of(stored[1]),
                                   .pooled_height = Divisor::of(op.pooled_height),
                                   .pooled_width = Divisor::of(op.pooled_width),
                                   .rules = box_rules(op),
                                   .takes_maximum = op.pool_max};
    stream.launch(RoiAlignArguments::kKernel, kernel, kernel.threads);
  });
}

}  // namespace npu::cuda
