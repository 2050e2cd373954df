#include "conformance/cases/draft.h"

namespace opcert {
namespace {

using Lengths = std::pair<int64_t, int64_t>;

// The input and output lengths up to 64 for which rounding to float picks another element than exact
// arithmetic would. The operator is defined in float, so a more accurate port is wrong on these.
std::vector<Lengths> lengths_where_rounding_shows(int64_t half_steps) {
  std::vector<Lengths> found;
  for (int64_t input = 1; input <= 64; ++input) {
    for (int64_t output = 1; output <= 64; ++output) {
      const float step = static_cast<float>(input) / static_cast<float>(output);
      for (int64_t d = 0; d < output; ++d) {
        const int64_t halves = 2 * d + half_steps;
        if (static_cast<int64_t>(static_cast<float>(halves) / 2 * step) == halves * input / (2 * output))
          continue;
        found.emplace_back(input, output);
        break;
      }
    }
  }
  return found;
}

void upsample_nearest(Draft& draft) {
  static const std::vector<Lengths> kPlainRounding = lengths_where_rounding_shows(0);
  static const std::vector<Lengths> kExactRounding = lengths_where_rounding_shows(1);

  const std::string layout = draft.pick<std::string>("layout", {"NCHW", "NHWC", "NLC"});
  if (layout == "NHWC" || draft.one_in("layout is written", 2)) draft.attribute("layout", layout);
  for (const char* wrong : {"NC1HWC0", "NCL", "ND", layout == "NLC" ? "NCHW" : "NLC"}) {
    draft.suggest_wrong_value("layout", std::string(wrong));
  }
  const bool exact_mode = draft.optional_flag("exact_mode");
  const int64_t rank = std::ssize(layout);
  const int64_t first_spatial = layout == "NCHW" ? 2 : 1;

  Shape shape = draft.shape(rank, rank);
  std::vector<int64_t> sizes;
  for (int64_t axis = first_spatial; axis < first_spatial + rank - 2; ++axis) {
    // Only the batch or the channels may be empty.
    if (shape[axis] == 0) std::swap(shape[axis], shape[0]);
    int64_t size = draft.is(Theme::large) ? draft.between("size", shape[axis], shape[axis] * 5 / 4)
                                          : draft.between("size", 1, 2 * shape[axis] + 2);
    if (draft.is(Theme::typical)) size = 2 * shape[axis];
    if (draft.one_in("same size", 5)) size = shape[axis];
    const std::string argument = axis == first_spatial ? "scales_h" : "scales_w";
    if (draft.is(Theme::exact) && (axis == first_spatial || draft.one_in("both axes", 4))) {
      std::tie(shape[axis], size) = draft.pick("lengths", exact_mode ? kExactRounding : kPlainRounding);
    } else {
      const float ratio = static_cast<float>(shape[axis]) / static_cast<float>(size);
      draft.optional_attribute<float>(argument, {0, ratio, ratio / 1.1F, ratio * 1.3F, 0.5F, -1});
    }
    sizes.push_back(size);
  }
  if (rank == 3 && draft.one_in("idle scales_w", 3)) draft.attribute("scales_w", 3.0F);
  draft.attribute("output_size", sizes);
  draft.input(draft.distinct(shape));
}

const DefineGenerator kUpsampleNearest({
    .domain = "npu",
    .name = "UpsampleNearest",
    .themes = kFullThemes,
    .weight = 6,
    .generate = upsample_nearest,
});

}  // namespace
}  // namespace opcert
