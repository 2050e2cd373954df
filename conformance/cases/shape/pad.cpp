#include <algorithm>
#include <limits>

#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

struct Margins {
  int64_t before = 0;
  int64_t after = 0;
};

Margins margins_for(Draft& draft, const std::string& mode, int64_t length, bool crops, bool is_wide) {
  const bool needs_data = mode != "constant";
  // Ports have paths of their own for axes that are left alone.
  if ((length == 0 && needs_data) || (!is_wide && draft.one_in("axis is left alone", 3))) return {};
  Margins margins;
  int64_t kept = length;
  for (int64_t* side : {&margins.before, &margins.after}) {
    const int64_t removable = std::min<int64_t>(draft.is(Theme::empty) && !needs_data ? kept : kept - 1, 3);
    if (!crops || removable <= 0 || !draft.one_in("side is cropped", 2)) continue;
    *side = -draft.between("removed", 1, removable);
    kept += *side;
  }
  const int64_t most = is_wide ? 2 * kept + 2 : std::min<int64_t>(mode == "reflect" ? kept - 1 : 2, 3);
  for (int64_t* side : {&margins.before, &margins.after}) {
    if (*side == 0) *side = draft.between("added", 0, most);
  }
  return margins;
}

void give_constant(Draft& draft, const std::string& mode) {
  // The default is 0, which this type lacks.
  const bool needed = mode == "constant" && draft.type() == ElementType::float8e8m0;
  if (needed || draft.one_in("constant is given", mode == "constant" ? 2 : 6)) {
    draft.setting(draft.distinct({}));
  } else {
    draft.omit_input();
  }
}

void give_padded_axes(Draft& draft, const std::vector<Axis>& axes) {
  const Tensor list = Tensor::list(draft.type_for("Tind"), spellings(axes));
  // ONNX's checker can read them from an initializer only as int64.
  if (list.type() == ElementType::int64) {
    draft.setting(list);
  } else {
    draft.run_time_input(list);
  }
}

void pad(Draft& draft) {
  const Shape shape = draft.shape(draft.one_in("may be a scalar", 6) ? 0 : 1, 4);
  const int64_t rank = std::ssize(shape);
  std::vector<std::string> modes{"constant", "reflect", "edge"};
  if (draft.version() >= 19) modes.emplace_back("wrap");
  draft.suggest_wrong_value("mode", std::string(draft.version() >= 19 ? "symmetric" : "wrap"));
  const std::string mode = draft.optional_attribute("mode", modes);

  const bool has_axes = draft.version() >= 18 && rank > 0 && draft.one_in("axes are given", 2);
  const std::vector<Axis> axes =
      has_axes ? some_axes(draft, rank, draft.between("axes", 1, rank)) : std::vector<Axis>();
  const int64_t count = has_axes ? std::ssize(axes) : rank;
  const bool crops = draft.one_in("crops", 3);
  const int64_t wide = count > 0 && draft.one_in("pads wider than the axis", 4)
                           ? draft.between("wide axis", 0, count - 1)
                           : -1;
  std::vector<int64_t> pads(2 * count);
  for (int64_t i = 0; i < count; ++i) {
    const int64_t length = shape[has_axes ? axes[i].index : i];
    const Margins margins = margins_for(draft, mode, length, crops, i == wide && length <= 5);
    pads[i] = margins.before;
    pads[count + i] = margins.after;
  }

  draft.input(draft.distinct(shape));
  if (draft.knows("pads")) {
    draft.attribute("pads", pads);
    draft.optional_attribute<float>("value", {1.5F, -0.1F, -std::numeric_limits<float>::infinity()});
    return;
  }
  draft.setting(Tensor::list(ElementType::int64, pads));
  give_constant(draft, mode);
  if (has_axes) give_padded_axes(draft, axes);
  trim_omitted_inputs(draft);
}

const DefineGenerator kPad({
    .name = "Pad",
    .themes = kCoreThemes,
    .weight = 2,
    .generate = pad,
});

}  // namespace
}  // namespace opcert
