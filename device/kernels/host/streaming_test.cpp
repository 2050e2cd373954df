#include "device/kernels/host/streaming.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace npu {
namespace {

// Writes three pieces from `start`, with `gap` bytes between them.
void expect_pieces_written(int64_t start, int64_t length, int64_t gap) {
  alignas(kLineBytes) std::array<uint8_t, 1024> target{};
  auto expected = target;
  {
    StreamWriter writer;
    for (const int64_t bytes : {length, 2 * kLineBytes + 1, length}) {
      // It dies before the next piece, as a reused tile would.
      std::vector<uint8_t> piece(bytes);
      std::iota(piece.begin(), piece.end(), static_cast<uint8_t>(start + 1));
      writer.write(&target.at(start), piece.data(), bytes, nullptr);
      std::ranges::copy(piece, &expected.at(start));
      start += bytes + gap;
    }
  }
  ASSERT_EQ(target, expected) << length << " bytes with gaps of " << gap;
}

TEST(StreamWriter, WritesItsPiecesAndNothingElseAtEveryAlignment) {
  for (int64_t start = 0; start < kLineBytes; ++start) {
    for (int64_t length = 0; length <= 3 * kLineBytes; ++length) {
      for (const int64_t gap : {0, 1}) ASSERT_NO_FATAL_FAILURE(expect_pieces_written(start, length, gap));
    }
  }
}

}  // namespace
}  // namespace npu
