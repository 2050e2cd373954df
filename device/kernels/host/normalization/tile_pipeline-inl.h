// A kernel that passes over a tile several times would leave memory idle in all passes but one or two. Like
// an NPU's DMA engine, this fetches the next tile and writes out the last one while the present one is
// computed. Highway includes this once for each instruction set, so the guard toggles.
#if defined(NPU_TILE_PIPELINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NPU_TILE_PIPELINE_INL_H
#undef NPU_TILE_PIPELINE_INL_H
#else
#define NPU_TILE_PIPELINE_INL_H
#endif

#include <hwy/highway.h>

#include "device/kernels/host/reduction/tiles.h"
#include "device/kernels/host/streaming.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// One thread's way through an input and an output of the same shape, in tiles of up to `capacity` elements.
template <class T>
class TilePipeline {
 public:
  // Longer tiles would not stay in the second cache until their turn.
  static constexpr int64_t kLongestTile = (int64_t{1} << 17) / sizeof(T);

  TilePipeline(const Tensor& input, const Tensor& output, int64_t capacity)
      : input_(input, capacity), output_(output, capacity), input_element_bytes_(element_bytes(input.type)) {
    if (output.type != kAccumulatorType<T> || capacity > kLongestTile ||
        !outgrows_cache(output.size() * (input_element_bytes_ + sizeof(T))))
      return;
    const int64_t pitch = round_up(capacity, kLine);
    buffers_.resize(2 * pitch + kLine);
    filling_ = buffers_.data() + to_next_line(buffers_.data());
    draining_ = filling_ + pitch;
  }
  TilePipeline(const TilePipeline&) = delete;
  TilePipeline& operator=(const TilePipeline&) = delete;
  ~TilePipeline() {
    if (!streams()) return;
    drain();
    finish_streaming();
  }

  // The result lasts until another tile is read. A tile is known by its first element.
  const T* read(int64_t first, int64_t count) {
    if (first != read_first_) read_ = input_.read(read_first_ = first, count);
    return read_;
  }

  // Where to work out the elements from `first` on, before commit() is called for them.
  T* tile(int64_t first) { return streams() ? filling_ : output_.tile(first); }

  void commit(int64_t first, int64_t count) {
    streams() ? begin_draining(output_.tile(first), count) : output_.commit(first, count);
    next_input_ =
        address_ahead(input_.stored(first + count), std::min(count, kLongestTile) * input_element_bytes_);
    in_transit_ = count;
    moved_ = 0;
  }

  // For the steps of a kernel's longest passes, of which each moves one part in kParts of a tile.
  template <size_t kParts = 1, class Step>
  HWY_INLINE void advance(Step) {
    constexpr size_t kElements = Step::kVectors * HWY_MAX_LANES_D(D);
    if constexpr (Step::kVectors > 1) {
      HWY_UNROLL(4)
      for (size_t i = 0; i < kElements / kParts; i += kLine) move_line();
    }
  }

 private:
  using D = hn::ScalableTag<T>;
  static constexpr int64_t kLine = kLineBytes / sizeof(T);

  static int64_t to_next_line(const T* at) { return -reinterpret_cast<uintptr_t>(at) / sizeof(T) % kLine; }
  bool streams() const { return filling_ != nullptr; }

  HWY_INLINE void move_line() {
    const int64_t at = moved_;
    if (at >= in_transit_) return;
    moved_ = at + kLine;
    prefetch(next_input_, at * input_element_bytes_);
    if (at < in_whole_lines_) stream_line(from_ + at, to_ + at);
  }

  static HWY_INLINE void stream_line(const T* from, T* to) {
    const hn::CappedTag<T, kLine> d;
    HWY_UNROLL(4)
    for (size_t i = 0; i < kLine; i += hn::Lanes(d)) hn::Stream(hn::LoadU(d, from + i), d, to + i);
  }

  // Lines that two tiles share are written in the ordinary way.
  void begin_draining(T* to, int64_t count) {
    drain();
    std::swap(filling_, draining_);
    const int64_t head = std::min(to_next_line(to), count);
    std::copy_n(draining_, head, to);
    from_ = draining_ + head;
    to_ = to + head;
    tail_ = (count - head) % kLine;
    in_whole_lines_ = count - head - tail_;
    if (tail_ > 0) prefetch(to_ + in_whole_lines_, 0);
  }

  void drain() {
    while (moved_ < in_transit_) move_line();
    std::copy_n(from_ + in_whole_lines_, tail_, to_ + in_whole_lines_);
  }

  AxisTileReader<T> input_;
  AxisTileWriter<T> output_;
  int64_t input_element_bytes_;
  int64_t read_first_ = -1;
  const T* read_ = nullptr;
  const void* next_input_ = nullptr;
  int64_t in_transit_ = 0;
  int64_t moved_ = 0;

  // Only for an output so large that it goes past the caches.
  std::vector<T> buffers_;
  T* filling_ = nullptr;
  T* draining_ = nullptr;
  const T* from_ = nullptr;
  T* to_ = nullptr;
  int64_t in_whole_lines_ = 0;
  int64_t tail_ = 0;
};

// Short rows share a tile. Each pass then covers them all, and does not wait for a row's result.
inline int64_t rows_per_tile(int64_t length) {
  return divide_up(kAxisTileLength, std::max<int64_t>(length, 1));
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
