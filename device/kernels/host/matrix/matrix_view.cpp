#include "device/kernels/host/matrix/matrix_view.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "device/kernels/host/buffer_pool.h"
#include "device/kernels/host/movement/copy_tile.h"

namespace npu {
namespace {

// A transposition reads so many lines side by side.
constexpr int64_t kLinesAtOnce = 64;

template <class Word>
void copy_words(const MatrixView& source, const MatrixView& target, int64_t rows, int64_t columns) {
  for (int64_t column = 0; column < columns; ++column) {
    const std::byte* from = source.from(0, column).first.address;
    std::byte* to = target.from(0, column).first.address;
    for (int64_t row = 0; row < rows; ++row)
      std::memcpy(to + row * target.row_step * sizeof(Word), from + row * source.row_step * sizeof(Word),
                  sizeof(Word));
  }
}

void copy_rows(const MatrixView& source, const MatrixView& target, int64_t rows, int64_t columns) {
  if (source.row_step == columns && target.row_step == columns) columns *= std::exchange(rows, 1);
  for (int64_t row = 0; row < rows; ++row)
    std::memcpy(target.from(row, 0).first.address, source.from(row, 0).first.address,
                columns * source.first.element_size);
}

}  // namespace

Memory allocate_scratch(DataType type, int64_t count) {
  return BufferPool::allocate_unpooled(byte_size(type, Dims{count}));
}

void copy_matrix(const MatrixView& source, const MatrixView& target, int64_t rows, int64_t columns) {
  if (columns == 1 ? source.row_step == 1 && target.row_step == 1 : source.column_step == 1)
    return copy_rows(source, target, rows, columns);
  const int64_t size = source.first.element_size;
  for (int64_t column = 0; column < columns; column += kLinesAtOnce) {
    const MatrixView from = source.from(0, column);
    const MatrixView to = target.from(0, column);
    const int64_t count = std::min(kLinesAtOnce, columns - column);
    const CopyTile tile{from.first.address,
                        to.first.address,
                        size,
                        {rows, from.row_step * size, to.row_step * size},
                        {count, from.column_step * size, size}};
    if (!copy_tile_with_vectors(tile))
      (size == 4 ? copy_words<uint32_t> : copy_words<uint64_t>)(from, to, rows, count);
  }
}

}  // namespace npu
