#include "device/kernels/host/elementwise/tiles.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <optional>

#include "device/kernels/host/conversion/row_converter.h"
#include "device/kernels/host/streaming.h"

namespace npu {
namespace {

// Small enough that the tiles of one step stay in the first-level cache.
constexpr int64_t kTileBytes = 4096;
// Short rows are written in blocks of this size, which may run past their ends.
constexpr int64_t kBlockBytes = 32;

struct TileBuffer {
  alignas(64) std::array<std::byte, kTileBytes + kBlockBytes> bytes;
};

int64_t padded_length(int64_t count) { return round_up(count, kTileQuantum); }

// After how many elements of the output the operand repeats itself.
int64_t period_of(const BroadcastOperand& operand) {
  int64_t period = 1;
  for (const BroadcastLoop& loop : operand.loops) {
    if (loop.step != 0 || &loop != &operand.loops.back()) period *= loop.length;
  }
  return period;
}

// A position in an operand's loops.
class RowCursor {
 public:
  RowCursor(std::span<const BroadcastLoop> loops, int64_t position) : loops_(loops) {
    for (size_t i = 0; i < loops.size(); ++i) {
      indices_[i] = position % loops[i].length;
      position /= loops[i].length;
      offset_ += indices_[i] * loops[i].step;
    }
  }

  int64_t offset() const { return offset_; }
  int64_t left_in_row() const { return loops_[0].length - indices_[0]; }

  // How many whole rows follow each other from here at one step, and that step. 1 inside a row.
  BroadcastLoop rows_ahead() const {
    if (indices_[0] != 0 || loops_.size() == 1) return {1, 0};
    return {loops_[1].length - indices_[1], loops_[1].step};
  }

  // To the start of a row, past at most rows_ahead().
  void pass_rows(int64_t rows) {
    if (rows > 1) {
      indices_[1] += rows - 1;
      offset_ += (rows - 1) * loops_[1].step;
    }
    for (size_t i = 0; i < loops_.size(); ++i) {
      if (i > 0 && indices_[i] + 1 < loops_[i].length) {
        ++indices_[i];
        offset_ += loops_[i].step;
        return;
      }
      offset_ -= indices_[i] * loops_[i].step;
      indices_[i] = 0;
    }
  }

 private:
  std::span<const BroadcastLoop> loops_;
  // Each loop at least doubles the size of the output.
  std::array<int64_t, 64> indices_;
  int64_t offset_ = 0;
};

template <class Word>
constexpr int64_t kWordsPerBlock = kBlockBytes / sizeof(Word);

// Makes a row of `length` copies from one element of each of the rows.
template <class Word>
void fill_rows(const Word* from, BroadcastLoop rows, int64_t length, Word* to) {
  for (int64_t row = 0; row < rows.length; ++row, to += length) {
    const Word value = from[row * rows.step];
    for (int64_t i = 0; i < length; i += kWordsPerBlock<Word>)
      std::fill_n(to + i, kWordsPerBlock<Word>, value);
  }
}

// `readable` elements lie at `from`.
template <class Word>
void copy_rows(const Word* from, int64_t readable, BroadcastLoop rows, int64_t length, Word* to) {
  for (int64_t row = 0, at = 0; row < rows.length; ++row, at += rows.step, to += length) {
    if (length <= kWordsPerBlock<Word> && at + kWordsPerBlock<Word> <= readable) {
      std::memcpy(to, from + at, kBlockBytes);
    } else {
      std::memcpy(to, from + at, length * sizeof(Word));
    }
  }
}

template <class Word>
void gather_tile(const BroadcastOperand& operand, RowCursor& cursor, int64_t count, Word* to) {
  const int64_t size = operand.tensor.size();
  for (int64_t done = 0; done < count;) {
    const int64_t length = std::min(cursor.left_in_row(), count - done);
    BroadcastLoop rows = cursor.rows_ahead();
    rows.length = std::min(rows.length, (count - done) / length);
    const Word* from = elements<Word>(operand.tensor) + cursor.offset();
    if (operand.loops[0].step == 0) {
      fill_rows(from, rows, length, to + done);
    } else {
      copy_rows(from, size - cursor.offset(), rows, length, to + done);
    }
    done += rows.length * length;
    cursor.pass_rows(rows.length);
  }
  std::fill(to + count, to + padded_length(count), Word{});
}

// Gives tiles of one operand, in the type that a function reads. It copies only where it must.
class TileReader {
 public:
  TileReader(const BroadcastOperand& operand, DataType type)
      : operand_(operand),
        period_(period_of(operand)),
        convert_(operand.tensor.type == type ? nullptr : row_converter(operand.tensor.type, type)) {}

  // No tile may be longer than the one before it.
  const void* read(int64_t first, int64_t count) {
    const int64_t phase = first % period_;
    if (phase == last_phase_) return last_tile_;
    last_phase_ = phase;
    last_tile_ = read_stored(phase, count);
    if (convert_ != nullptr) {
      convert_(last_tile_, &converted_, padded_length(count));
      last_tile_ = &converted_;
    }
    return last_tile_;
  }

 private:
  const void* read_stored(int64_t first, int64_t count) {
    RowCursor cursor(operand_.loops, first);
    const bool is_in_place = operand_.loops[0].step == 1 && padded_length(count) <= cursor.left_in_row();
    return with_element_word(operand_.tensor.type, [&]<class Word>(Word) -> const void* {
      if (is_in_place) return elements<Word>(operand_.tensor) + cursor.offset();
      gather_tile(operand_, cursor, count, reinterpret_cast<Word*>(&gathered_));
      return &gathered_;
    });
  }

  const BroadcastOperand& operand_;
  int64_t period_;
  RowConverter convert_;
  int64_t last_phase_ = -1;
  const void* last_tile_ = nullptr;
  TileBuffer gathered_;
  TileBuffer converted_;
};

using TileOperands = std::span<const BroadcastOperand* const>;

// Where it can be, a multiple of each operand's period, so that a small operand is laid out only once.
int64_t tile_length(const TileFunction& function, TileOperands operands, const Tensor& output, bool streams) {
  size_t widest = std::max(element_bytes(output.type), element_bytes(function.result_type));
  for (size_t i = 0; i < operands.size(); ++i) {
    widest =
        std::max({widest, element_bytes(operands[i]->tensor.type), element_bytes(function.operand_types[i])});
  }
  const int64_t longest = kTileBytes / static_cast<int64_t>(widest);
  const int64_t per_line = kLineBytes / static_cast<int64_t>(element_bytes(output.type));
  int64_t unit = streams ? std::max(kTileQuantum, per_line) : kTileQuantum;
  for (const BroadcastOperand* operand : operands) {
    const int64_t period = period_of(*operand);
    if (period <= longest && std::lcm(unit, period) <= longest) unit = std::lcm(unit, period);
  }
  return longest / unit * unit;
}

// Whether the function can read and write the tensors as they are, which lets a tile have any length.
bool needs_no_buffers(const TileFunction& function, TileOperands operands, const Tensor& output) {
  for (size_t i = 0; i < operands.size(); ++i) {
    const Tensor& tensor = operands[i]->tensor;
    if (tensor.type != function.operand_types[i] || tensor.size() != output.size()) return false;
  }
  return function.result_type == output.type;
}

bool should_stream(TileOperands operands, const Tensor& output) {
  size_t bytes = output.stored_bytes();
  for (const BroadcastOperand* operand : operands) {
    // Lines that have just been read are cheap to write.
    if (operand->tensor.memory == output.memory) return false;
    bytes += operand->tensor.stored_bytes();
  }
  return outgrows_cache(bytes);
}

}  // namespace

void run_in_tiles(Threads& threads, const TileFunction& function,
                  std::initializer_list<const BroadcastOperand*> operands, const Tensor& output,
                  TileParameters parameters) {
  const TileOperands in(operands);
  if (function.run == nullptr) refuse_type(in[0]->tensor.type);
  const int64_t size = output.size();
  const bool streams = should_stream(in, output);
  const bool joins_tiles = needs_no_buffers(function, in, output);
  const int64_t length = tile_length(function, in, output, streams);
  const size_t result_bytes = element_bytes(output.type);
  const RowConverter convert =
      function.result_type == output.type ? nullptr : row_converter(function.result_type, output.type);
  threads.for_ranges(divide_up(size, length), length * function.cost, [&](int64_t begin, int64_t end) {
    std::array<std::optional<TileReader>, kMaxTileOperands> readers;
    for (size_t i = 0; i < in.size(); ++i) readers[i].emplace(*in[i], function.operand_types[i]);
    TileBuffer results;
    const int64_t stop = std::min(end * length, size);
    for (int64_t first = begin * length, count = 0; first < stop; first += count) {
      const int64_t left = stop - first;
      count = joins_tiles && left > length ? left / length * length : std::min(length, left);
      void* to = elements<std::byte>(output) + first * result_bytes;
      const bool is_in_place = convert == nullptr && count % kTileQuantum == 0;
      ElementTile tile{{},
                       is_in_place ? to : &results,
                       static_cast<size_t>(padded_length(count)),
                       parameters,
                       streams && is_in_place && starts_line(to)};
      for (size_t i = 0; i < in.size(); ++i) tile.operands[i] = readers[i]->read(first, count);
      function.run(tile);
      if (convert != nullptr) {
        convert(&results, to, count);
      } else if (!is_in_place) {
        std::memcpy(to, &results, count * result_bytes);
      }
    }
    if (streams) finish_streaming();
  });
}

}  // namespace npu
