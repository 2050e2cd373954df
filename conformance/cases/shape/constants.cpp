#include <algorithm>

#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

using enum ElementType;

SparseTensor sparse_tensor(Draft& draft) {
  Shape shape = draft.shape(1, 3);
  // ONNX's checker wants positive dimensions, so what is empty is the list of values.
  std::ranges::replace(shape, 0, 2);
  // This type has no zero for the other elements.
  const bool stores_all = draft.type() == float8e8m0;
  const bool flat = draft.one_in("flat indices", 2);
  Random random = draft.random("stored");
  std::vector<int64_t> indices;
  int64_t count = 0;
  for_each_index(shape, [&](const Index& index, int64_t offset) {
    if (!stores_all && (draft.is(Theme::empty) || random.below(2) == 0)) return;
    ++count;
    if (flat) indices.push_back(offset);
    if (!flat) indices.insert(indices.end(), index.begin(), index.end());
  });
  const Shape listed = flat ? Shape{count} : Shape{count, std::ssize(shape)};
  return {draft.distinct({count}), Tensor::list(int64, indices).reshaped(listed), shape};
}

// As value_int, value_floats and the like.
void give_plain_attribute(Draft& draft, bool is_list) {
  const Tensor values = draft.distinct(is_list ? draft.shape(1, 1) : Shape{1});
  const auto give = [&](const std::string& name, const auto& list) {
    draft.attribute(is_list ? name + "s" : name, is_list ? AttributeValue(list) : AttributeValue(list[0]));
  };
  if (draft.type() == int64) {
    give("value_int", values.integers());
  } else if (draft.type() == float32) {
    const std::vector<Real> reals = values.reals();
    give("value_float", std::vector<float>(reals.begin(), reals.end()));
  } else {
    std::vector<std::string> texts(values.size());
    for (int64_t i = 0; i < values.size(); ++i) texts[i] = values.raw(i);
    give("value_string", texts);
  }
}

void constant(Draft& draft) {
  enum Form { dense, sparse, scalar, list };
  const bool has_plain_forms = draft.knows("value_int") &&
                               (draft.type() == int64 || draft.type() == float32 || draft.type() == string);
  const Form form = has_plain_forms ? draft.pick("form", {dense, dense, sparse, scalar, list, list})
                    : draft.knows("sparse_value") ? draft.pick("form", {dense, dense, sparse})
                                                  : dense;
  if (draft.knows("value_int")) draft.suggest_wrong_value("value_int", int64_t{1});
  if (form == dense) {
    draft.attribute("value", draft.distinct(draft.shape(0, 4)));
  } else if (form == sparse) {
    SparseTensor value = sparse_tensor(draft);
    draft.attribute("sparse_value", value);
    if (value.indices.size() == 0) return;
    value.indices.set_integer(value.indices.size() - 1, element_count(value.shape));
    draft.suggest_wrong_value("sparse_value", value);
  } else {
    give_plain_attribute(draft, form == list);
  }
}

void constant_of_shape(Draft& draft) {
  draft.setting(Tensor::list(int64, draft.shape(0, 4)));
  if (draft.type() == float32 && draft.one_in("default value", 3)) return;
  draft.attribute("value", draft.distinct({1}));
  draft.suggest_wrong_value("value", Tensor(draft.type(), {2}));
}

// Mostly one that crosses the matrix or just misses it.
int64_t diagonal(Draft& draft, int64_t rows, int64_t columns) {
  constexpr int64_t kWrap = int64_t{1} << 32;
  if (draft.is(Theme::special) && draft.one_in("extreme diagonal", 2))
    return draft.pick<int64_t>("extreme", {kWrap, -kWrap, INT64_MAX, INT64_MIN});
  if (draft.one_in("any diagonal", 4)) return slice_bound(draft, "k", std::max(rows, columns), int64);
  return draft.between("diagonal", -rows, columns);
}

void eye_like(Draft& draft) {
  const Shape shape = draft.shape(2, 2);
  draft.input(draft.distinct(shape));
  if (!draft.one_in("main diagonal", 3)) draft.attribute("k", diagonal(draft, shape[0], shape[1]));
  if (draft.one_in("dtype is given", 2)) draft.attribute("dtype", static_cast<int64_t>(draft.type_for("T2")));
  draft.suggest_wrong_value("dtype", static_cast<int64_t>(string));
}

void trilu(Draft& draft) {
  const Shape shape = draft.shape(2, 4);
  draft.optional_flag("upper");
  draft.input(draft.distinct(shape));
  if (draft.one_in("main diagonal", 4)) {
    draft.omit_input();
  } else {
    draft.setting(Tensor::scalar(int64, diagonal(draft, shape.end()[-2], shape.back())));
  }
  trim_omitted_inputs(draft);
}

const DefineGenerators kConstants({
    {.name = "Constant", .themes = {Theme::empty, Theme::special}, .generate = constant},
    {.name = "ConstantOfShape",
     .themes = {Theme::empty, Theme::tails, Theme::special},
     .generate = constant_of_shape},
    {.name = "EyeLike", .themes = {Theme::empty, Theme::tails, Theme::special}, .generate = eye_like},
    {.name = "Trilu", .themes = kCoreThemes, .weight = 2, .generate = trilu},
});

}  // namespace
}  // namespace opcert
