#include <algorithm>
#include <optional>

#include "device/kernels/host/conversion/small_floats.h"
#include "device/kernels/host/conversion/tile_converter.h"
#include "device/kernels/host/conversion/vector_rows.h"
#include "device/kernels/host/host_kernel.h"
#include "device/kernels/quantization/quantize.h"

namespace npu {
namespace {

// Gives the value of a Spread for each element of a tile.
template <class Real>
class SpreadReader {
 public:
  // No tile will be longer than `longest`.
  SpreadReader(const Spread& spread, int64_t longest)
      : spread_(spread), is_single_(spread.values.size() == 1) {
    if (is_single_) std::fill_n(tile_, longest, *elements<Real>(spread.values));
  }

  const Real* read(int64_t first, int64_t count) {
    if (is_single_) return tile_;
    const auto [length, repeat] = spread_.axes.back();
    int64_t row = first / length;
    int64_t column = first % length;
    if (repeat == 1 && column + count <= length) return row_values(row) + column;
    for (int64_t done = 0; done < count; ++row, column = 0) {
      const int64_t part = std::min(length - column, count - done);
      repeat_values(row_values(row), repeat, column, part, tile_ + done);
      done += part;
    }
    return tile_;
  }

 private:
  // A row is a run along the last axis.
  const Real* row_values(int64_t row) const {
    const Real* values = elements<Real>(spread_.values);
    int64_t step = 1;
    for (size_t inner = spread_.axes.size() - 1; inner > 0; --inner) {
      step *= divide_up(spread_.axes[inner].length, spread_.axes[inner].repeat);
      const auto [length, repeat] = spread_.axes[inner - 1];
      values += row % length / repeat * step;
      row /= length;
    }
    return values;
  }

  static void repeat_values(const Real* values, int64_t repeat, int64_t column, int64_t count, Real* out) {
    if (repeat == 1) {
      std::copy_n(values + column, count, out);
      return;
    }
    values += column / repeat;
    for (int64_t run = repeat - column % repeat; count > 0; count -= run, run = repeat)
      out = std::fill_n(out, std::min(run, count), *values++);
  }

  const Spread& spread_;
  bool is_single_;
  alignas(64) Real tile_[TileConverter::kLength];
};

// Widens each tile to Real, applies `formula`, and narrows it. A tensor of Reals is used where it lies.
template <class Real, class Arguments, class Formula>
void scale_tiles(const Arguments& args, const Float8Rules& rules, Threads& threads, const Formula& formula) {
  const DataType working = args.scale.values.type;
  const TileConverter widen(args.input.type, working);
  const TileConverter narrow(working, args.output.type, rules);
  const bool widens = args.input.type != working;
  const bool narrows = args.output.type != working;
  const size_t in_bytes = element_bytes(args.input.type);
  const size_t out_bytes = element_bytes(args.output.type);
  threads.for_ranges(args.output.size(), 1, [&](int64_t begin, int64_t end) {
    const int64_t longest = std::min(TileConverter::kLength, end - begin);
    SpreadReader<Real> scale(args.scale, longest);
    SpreadReader<Real> zero_point(args.zero_point, longest);
    alignas(64) Real tile[TileConverter::kLength];
    for (int64_t first = begin; first < end; first += longest) {
      const int64_t count = std::min(longest, end - first);
      if (widens) widen(elements<std::byte>(args.input) + first * in_bytes, tile, count);
      formula(ScaledRow<Real>{widens ? tile : elements<Real>(args.input) + first, scale.read(first, count),
                              zero_point.read(first, count),
                              narrows ? tile : elements<Real>(args.output) + first, count});
      if (narrows) narrow(tile, elements<std::byte>(args.output) + first * out_bytes, count);
    }
  });
}

std::optional<IntegerRange> quantized_range(DataType type) {
  if (kSmallFloats.has(type)) return std::nullopt;
  if (!(kNarrowIntegers | kSubByteIntegers).has(type)) refuse_type(type);
  const int32_t codes = 1 << opcert_element_bits(type);
  const int32_t lowest = (kSignedIntegers | kSignedSubBytes).has(type) ? -codes / 2 : 0;
  return IntegerRange{lowest, lowest + codes - 1};
}

void quantize(const QuantizeArguments& args, Threads& threads) {
  const std::optional<IntegerRange> range = quantized_range(args.output.type);
  with_real_type(args.scale.values.type, [&]<class Real>(Real) {
    scale_tiles<Real>(args, args.rules, threads,
                      [&](const ScaledRow<Real>& row) { quantize_row(row, range ? &*range : nullptr); });
  });
}

void dequantize(const DequantizeArguments& args, Threads& threads) {
  with_real_type(args.scale.values.type, [&]<class Real>(Real) {
    scale_tiles<Real>(args, {}, threads, [](const ScaledRow<Real>& row) { dequantize_row(row); });
  });
}

const RegisterHostKernel<quantize> kQuantizeKernel;
const RegisterHostKernel<dequantize> kDequantizeKernel;

}  // namespace
}  // namespace npu
