#include "reference/ops/image/nearest.h"

#include <algorithm>
#include <ranges>

#include "reference/values/errors.h"

namespace opcert {
namespace {

// With more candidates than this, nearly any element would pass.
constexpr int64_t kMaxNearestCandidates = 256;

void accept_neighbours(Expected& result, int64_t offset, const Expected& data, const Index& first,
                       const Shape& spread) {
  if (checked_element_count(spread).value_or(kMaxElements) > kMaxNearestCandidates) {
    result.leave_open(offset);
    return;
  }
  Index source(first.size());
  for_each_index(spread, [&](const Index& step, int64_t) {
    std::ranges::transform(first, step, source.begin(), std::plus<>());
    result.also_accept(offset, data, offset_of(source, data.shape()));
  });
}

}  // namespace

void check_output_size(const Shape& shape) {
  constexpr int64_t kMaxLength = int64_t{1} << 24;
  const bool long_axis = std::ranges::any_of(shape, [](int64_t length) { return length > kMaxLength; });
  if (element_count(shape) > kMaxElements || long_axis) {
    raise<NoExpectation>("an output of shape {} is too large for the reference", to_text(shape));
  }
}

Expected gather_nearest(const Expected& data, const Sources& sources) {
  Shape shape;
  for (const auto& along_axis : sources) shape.push_back(std::ssize(along_axis));
  Expected result(data.type(), shape);
  Index nominal(shape.size());
  Index first(shape.size());
  Shape spread(shape.size());
  for_each_index(shape, [&](const Index& index, int64_t offset) {
    bool tied = false;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const Source& source = sources[axis][index[axis]];
      nominal[axis] = source.index;
      first[axis] = source.first;
      spread[axis] = source.last - source.first + 1;
      tied |= source.first != source.last;
    }
    result.copy(offset, data, offset_of(nominal, data.shape()));
    if (tied) accept_neighbours(result, offset, data, first, spread);
  });
  return result;
}

Expected extrapolated(Expected inside, const Sources& sources, const Expected& fill) {
  const auto is_plain = [](const Source& source) {
    return !source.outside && !source.on_edge && source.convention == nullptr;
  };
  if (std::ranges::all_of(sources | std::views::join, is_plain)) return inside;
  Expected result = inside;
  for_each_index(result.shape(), [&](const Index& index, int64_t offset) {
    bool outside = false;
    bool may_be_outside = false;
    bool may_be_inside = true;
    for (size_t axis = 0; axis < index.size(); ++axis) {
      const Source& source = sources[axis][index[axis]];
      outside |= source.outside;
      may_be_outside |= source.outside || source.on_edge;
      may_be_inside &= !source.outside || source.on_edge;
      if (source.convention != nullptr) result.set_rule(offset, *source.convention);
    }
    if (outside) result.copy(offset, fill, 0);
    if (outside && may_be_inside) result.also_accept(offset, inside, offset);
    if (may_be_outside && !outside) result.also_accept(offset, fill, 0);
    if (may_be_outside && fill.convention() != nullptr) result.set_rule(offset, *fill.convention());
  });
  return result;
}

}  // namespace opcert
