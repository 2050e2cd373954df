#include "conformance/cases/common/strategies.h"

namespace opcert::linear_algebra {
namespace {

int64_t matrix_order(Draft& draft) {
  // The bound grows with the square of the order.
  const int64_t most = draft.type() == ElementType::bfloat16 ? 3 : 6;
  if (draft.is(Theme::tails) && bits_of(draft.type()) > 16) return draft.pick("order", {9, 8, 17, 7});
  return draft.is(Theme::empty) && draft.one_in("no rows", 4) ? 0 : draft.between("order", 1, most);
}

// One large entry in each row and column. Such a matrix is far from singular, but elimination fails without
// pivoting where half of the other entries are scaled down by `shrink`.
void fill_well_conditioned(Tensor& matrices, int64_t first, int64_t n, Real shrink, Random& random) {
  std::vector<int64_t> large(n);
  for (int64_t row = 0; row < n; ++row) {
    large[row] = row;
    std::swap(large[row], large[random.between(0, row)]);
  }
  for (int64_t i = 0; i < n * n; ++i) {
    const Real unit = random.unit();
    const Real size = large[i / n] == i % n ? 1 + unit / 4 : unit / n * (random.below(2) == 0 ? shrink : 1);
    matrices.set_real(first + i, size * random.sign());
  }
}

void det(Draft& draft) {
  const int64_t n = matrix_order(draft);
  Shape shape(
      draft.between("batch axes", draft.is(Theme::empty) || draft.is(Theme::exact) ? 1 : 0, n > 6 ? 1 : 2));
  for (int64_t& dim : shape) dim = draft.between("batch", draft.is(Theme::exact) ? 2 : 1, n > 6 ? 2 : 3);
  if (draft.is(Theme::large)) shape.assign(1, 20'000 / (n * n * n) + 1);
  if (draft.is(Theme::empty) && n > 0) shape.back() = 0;
  shape.insert(shape.end(), {n, n});
  Tensor x = draft.numbers("X", shape);
  if (draft.is(Theme::tails) || (bits_of(draft.type()) == 16 && n > 1) ||
      draft.one_in("well conditioned", 2)) {
    const Real shrink = draft.pick<Real>("small entries", {1, 0, 16 * float_format(draft.type()).epsilon()});
    Random random = draft.random("entries");
    for (int64_t first = 0; first < x.size(); first += n * n)
      fill_well_conditioned(x, first, n, shrink, random);
  }
  // The first matrix is then singular: its pivot is an exact zero.
  for (int64_t i = 0; i < n && n > 1 && draft.is(Theme::exact); ++i) x.set_raw(n + i, x.raw(i));
  draft.input(x);
}

const DefineGenerator kDet({
    .name = "Det",
    .themes = {Theme::empty, Theme::tails, Theme::exact, Theme::large},
    .weight = 3,
    .generate = det,
});

}  // namespace
}  // namespace opcert::linear_algebra
