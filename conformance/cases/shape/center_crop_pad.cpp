#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

void center_crop_pad(Draft& draft) {
  const Shape shape = draft.shape(1, 4);
  const int64_t rank = std::ssize(shape);
  std::vector<Axis> axes(rank);
  for (int64_t axis = 0; axis < rank; ++axis) axes[axis] = {axis, axis};
  if (draft.one_in("axes are given", 2)) {
    axes = some_axes(draft, rank, draft.between("axis count", 1, rank));
    draft.attribute("axes", spellings(axes));
  }
  draft.suggest_wrong_value("axes", std::vector<int64_t>(axes.size(), rank));
  std::vector<int64_t> lengths;
  lengths.reserve(axes.size());
  for (const Axis& axis : axes) {
    const int64_t length = shape[axis.index] + draft.pick("change", {0, 1, -1, 2, -2, 3, -3});
    lengths.push_back(std::max<int64_t>(length, draft.is(Theme::empty) ? 0 : 1));
  }
  draft.input(draft.distinct(shape));
  draft.setting(Tensor::list(draft.type_for("Tind"), lengths));
}

const DefineGenerator kCenterCropPad({
    .name = "CenterCropPad",
    .themes = kCoreThemes,
    .weight = 2,
    .generate = center_crop_pad,
});

}  // namespace
}  // namespace opcert
