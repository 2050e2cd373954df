#include "reference/accuracy/error_map.h"

#include <algorithm>

namespace opcert {
namespace {

constexpr int64_t kMostMapRows = 24;
constexpr int64_t kMostMapColumns = 48;

// Divides a length into at most `most` nearly equal blocks.
struct Blocks {
  Blocks(int64_t total, int64_t most) : length(total), count(std::min(total, most)) {}
  int64_t of(int64_t position) const { return position * count / length; }
  int64_t start(int64_t block) const { return (block * length + count - 1) / count; }
  int64_t size(int64_t block) const { return start(block + 1) - start(block); }

  int64_t length;
  int64_t count;
};

}  // namespace

ErrorMap map_errors(std::string where, const Shape& shape, const std::vector<int64_t>& wrong) {
  const auto last_long = std::find_if(shape.rbegin(), shape.rend(), [](int64_t dim) { return dim > 1; });
  const Blocks across(last_long == shape.rend() ? 1 : *last_long, kMostMapColumns);
  const Blocks down(element_count(shape) / across.length, kMostMapRows);
  std::vector<int64_t> counts(down.count * across.count);
  for (const int64_t offset : wrong)
    ++counts[down.of(offset / across.length) * across.count + across.of(offset % across.length)];

  ErrorMap map{std::move(where), shape, std::vector<std::string>(down.count)};
  for (int64_t row = 0; row < down.count; ++row) {
    for (int64_t column = 0; column < across.count; ++column) {
      const int64_t count = counts[row * across.count + column];
      const int64_t size = down.size(row) * across.size(column);
      map.rows[row] += count == 0 ? '.' : static_cast<char>('0' + (9 * count + size - 1) / size);
    }
  }
  return map;
}

}  // namespace opcert
