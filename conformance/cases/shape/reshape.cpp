#include "conformance/cases/draft.h"

namespace opcert {
namespace {

// Another shape for as many elements. It keeps some dimensions in place, so that 0 has something to copy.
Shape regrouped(Draft& draft, const Shape& source) {
  Shape target(draft.between("new rank", 0, 5), 1);
  int64_t left = element_count(source);
  std::vector<size_t> free_axes;
  for (size_t axis = 0; axis < target.size(); ++axis) {
    if (axis < source.size() && draft.one_in("keep dim", 3)) {
      target[axis] = source[axis];
      left /= source[axis];
    } else {
      free_axes.push_back(axis);
    }
  }
  if (free_axes.empty() && left > 1) {
    target.push_back(left);
    return target;
  }
  for (int64_t factor = 2; left > 1; ++factor) {
    for (; left % factor == 0; left /= factor) target[draft.pick("factor to", free_axes)] *= factor;
  }
  return target;
}

Shape request_for_elements(Draft& draft, const Shape& source, bool zero_is_literal) {
  Shape request = regrouped(draft, source);
  for (size_t axis = 0; axis < std::min(request.size(), source.size()) && !zero_is_literal; ++axis) {
    if (request[axis] == source[axis] && !draft.one_in("spell out", 3)) request[axis] = 0;
  }
  if (!request.empty() && draft.one_in("infer", 2)) {
    request[draft.between("inferred axis", 0, std::ssize(request) - 1)] = -1;
  }
  return request;
}

Shape request_for_nothing(Draft& draft, const Shape& source, bool zero_is_literal) {
  Shape request(draft.between("new rank", 1, 4));
  for (int64_t& dim : request) dim = draft.between("new dim", 1, 4);
  const int64_t axis = draft.between("zero axis", 0, std::ssize(request) - 1);
  if (draft.one_in("infer", zero_is_literal ? 6 : 3)) {
    request[axis] = -1;
  } else if (zero_is_literal) {
    request[axis] = 0;
    // Only a zero that faces another length tells a literal one from a copied one.
    if (axis < std::ssize(source) && source[axis] == 0) request.insert(request.begin(), 2);
  } else {
    request.resize(std::max(request.size(), source.size()), 1);
    for (size_t i = 0; i < source.size(); ++i) request[i] *= source[i] == 0 ? 0 : 1;
  }
  return request;
}

void reshape(Draft& draft) {
  const Shape source = draft.shape(0, 5);
  const bool zero_is_literal = draft.optional_flag("allowzero");
  const auto request = draft.is(Theme::empty) ? request_for_nothing : request_for_elements;
  draft.input(draft.distinct(source));
  draft.setting(Tensor::list(ElementType::int64, request(draft, source, zero_is_literal)));
}

const DefineGenerator kReshape({
    .name = "Reshape",
    .themes = kCoreThemes,
    .weight = 2,
    .generate = reshape,
});

}  // namespace
}  // namespace opcert
