#include "reference/ops/common/elementwise.h"

namespace opcert {
namespace {

// Leaves an integer open if it may overflow.
class Storer {
 public:
  explicit Storer(ElementType type)
      : whole_(!is_float(type)),
        lowest_(whole_ ? static_cast<Real>(lowest_of(type)) : 0),
        highest_(whole_ ? static_cast<Real>(highest_of(type)) : 0) {}

  void store(Expected& result, int64_t i, const Bounded& range) const {
    const bool open = whole_ && (range.may_be_nan || range.low < lowest_ || range.high > highest_);
    result.set(i, open ? Bounded::anything(range.value) : range);
  }

 private:
  bool whole_;
  Real lowest_;
  Real highest_;
};

}  // namespace

Expected map_each(const Expected& x, ElementType type, const UnaryFormula& formula) {
  Expected result(type, x.shape());
  const Storer storer(type);
  for (int64_t i = 0; i < x.size(); ++i) storer.store(result, i, formula(x.number(i)));
  return result;
}

Expected map_pairs(const Expected& a, const Expected& b, ElementType type, const BinaryFormula& formula) {
  const Storer storer(type);
  return broadcast(a, b, type, [&](Expected& result, int64_t offset, int64_t i, int64_t j) {
    storer.store(result, offset, formula(a.number(i), b.number(j)));
  });
}

Expected map_each_float(const Node& node, const Expected& x, const UnaryFormula& formula) {
  const Arithmetic arithmetic = node.arithmetic(x.type());
  Expected result(x.type(), x.shape());
  for (int64_t i = 0; i < x.size(); ++i) {
    const Bounded operand = x.number(i);
    result.set(i, formula(operand));
    for (const Bounded& zero : arithmetic.flushed(operand)) result.also_accept(i, formula(zero));
  }
  return result;
}

Bounded range_at_corners(const Bounded& a, const Bounded& b,
                         const std::function<Real(Real, Real)>& operation) {
  Bounded range = Bounded::exactly(operation(a.value, b.value));
  if (a.is_point() && b.is_point()) return range;
  for (const Real x : {a.low, a.high}) {
    for (const Real y : {b.low, b.high}) range.include(Bounded::exactly(operation(x, y)));
  }
  return range;
}

Bounded exact_if_certain(const Bounded& a, const Bounded& b,
                         const std::function<Integer(Integer, Integer)>& operation) {
  const auto value =
      static_cast<Real>(operation(static_cast<Integer>(a.value), static_cast<Integer>(b.value)));
  return a.is_point() && b.is_point() ? Bounded::exactly(value) : Bounded::anything(value);
}

Expected second_operand(const Node& node, const Inputs& in) {
  const Expected& a = in.tensor(0);
  const Expected& b = in.tensor(1);
  if (!node.knows("broadcast")) return b;
  if (!node.flag("broadcast")) {
    require(a.shape() == b.shape(), "without 'broadcast', shapes {} and {} must be equal", to_text(a.shape()),
            to_text(b.shape()));
    return b;
  }
  const int64_t spare_axes = a.rank() - b.rank();
  require(spare_axes >= 0, "the second operand cannot have a higher rank than the first");
  if (b.size() == 1) return b;
  const auto axis = node.attr_or<int64_t>("axis", spare_axes);
  require(0 <= axis && axis <= spare_axes, "shape {} does not fit into {} at axis {}", to_text(b.shape()),
          to_text(a.shape()), axis);
  Shape shape = b.shape();
  shape.resize(a.rank() - axis, 1);
  // The text says that a length of 1 is not expanded, but ONNX's own tests expand it.
  require(broadcast_shape(a.shape(), shape) == a.shape(), "shape {} does not match {} at axis {}",
          to_text(b.shape()), to_text(a.shape()), axis);
  return b.reshaped(shape);
}

Shape variadic_result_shape(const Node& node, const Inputs& in) {
  Shape shape = in.tensor(0).shape();
  for (size_t i = 1; i < in.size(); ++i) {
    const Shape& next = in.tensor(i).shape();
    require(node.version() >= 8 || next == shape, "shapes {} and {} must be equal before version 8",
            to_text(shape), to_text(next));
    shape = broadcast_shape(shape, next);
  }
  check_work(static_cast<Real>(element_count(shape)) * in.size());
  return shape;
}

}  // namespace opcert
