#include "reference/accuracy/derived_functions.h"
#include "reference/accuracy/functions.h"
#include "reference/ops/common/elementwise.h"

namespace opcert {
namespace {

using Evaluate = std::function<Outputs(const Node&, const Inputs&)>;
using PointFunction = Real (*)(Real);

// For a function without rounding error that is monotonic on each side of zero.
Expected map_exactly(const Node& node, const Expected& x, PointFunction function) {
  const auto range = [&](const Bounded& operand) {
    return range_between_turns(operand, {0}, [&](Real point) { return Bounded::exactly(function(point)); });
  };
  return is_float(x.type()) ? map_each_float(node, x, range) : map_each(x, x.type(), range);
}

Evaluate exact_function(PointFunction function) {
  return [function](const Node& node, const Inputs& in) -> Outputs {
    return {map_exactly(node, in.tensor(0), function)};
  };
}

Outputs sign(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  Expected result = map_exactly(node, x, [](Real v) -> Real { return v > 0 ? 1 : v < 0 ? -1 : v; });
  for (int64_t i = 0; i < x.size(); ++i) {
    if (x.number(i).may_be_nan) result.leave_open(i);
  }
  return {result};
}

Evaluate rounding(PointFunction function, int64_t keeps_zeros_from) {
  return [=](const Node& node, const Inputs& in) -> Outputs {
    const Expected& x = in.tensor(0);
    Expected result = map_exactly(node, x, function);
    for (int64_t i = 0; i < x.size() && node.version() >= keeps_zeros_from; ++i) {
      // A zero that was computed may have either sign already.
      if (x.bound(i) == nullptr && x.alternatives(i).empty() && x.nominal().real(i) == 0)
        result.copy(i, x, i);
    }
    return {result};
  };
}

template <class Function>
Evaluate graded(Function function) {
  return [function](const Node& node, const Inputs& in) -> Outputs {
    const Arithmetic arithmetic = node.arithmetic(in.tensor(0).type());
    return {
        map_each_float(node, in.tensor(0), [&](const Bounded& x) { return apply(arithmetic, function, x); })};
  };
}

// Version 9 takes integers, and does not say how the result is rounded.
Outputs error_function(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  if (is_float(x.type())) return graded(Elementary::erf)(node, in);
  return {map_each(x, x.type(), [](const Bounded& n) {
    return Bounded{.value = std::trunc(std::erf(static_cast<double>(n.value))),
                   .low = n.low < 0 ? -1.0L : 0,
                   .high = n.high > 0 ? 1.0L : 0};
  })};
}

Operator unary(std::string_view name, std::vector<int64_t> versions, Evaluate evaluate,
               std::string_view rule) {
  return {.name = name,
          .versions = std::move(versions),
          .evaluate = std::move(evaluate),
          .shape_rule = kLikeTheInput,
          .value_rule = {rule}};
}

template <class Function>
Operator approximated(std::string_view name, std::vector<int64_t> versions, Function function) {
  return unary(name, std::move(versions), graded(function),
               "Each element is the function's value to the accuracy of the port's grade, and NaN outside "
               "its domain.");
}

const DefineOperators kFunctions({
    unary("Abs", {6, 13}, exact_function([](Real x) { return std::fabs(x); }),
          "Abs gives the exact magnitude."),
    unary("Neg", {6, 13}, exact_function([](Real x) { return -x; }), "Neg gives exactly -x."),
    unary("Sign", {9, 13}, sign, "Sign gives 1 above zero, -1 below it, and 0 at zero."),
    unary("Ceil", {6, 13}, rounding([](Real x) { return std::ceil(x); }, 13),
          "Ceil rounds up to a whole number; from version 13 a zero keeps its sign."),
    unary("Floor", {6, 13}, rounding([](Real x) { return std::floor(x); }, 13),
          "Floor rounds down to a whole number; from version 13 a zero keeps its sign."),
    unary("Round", {11, 22}, rounding([](Real x) { return std::rint(x); }, 11),
          "Round gives the nearest whole number, and the even one for a half; a zero keeps its sign."),
    unary("Erf", {9, 13}, error_function,
          "Erf gives the error function, to the accuracy of the port's grade."),
    approximated("Reciprocal", {6, 13}, Elementary::reciprocal),
    approximated("Sqrt", {6, 13}, Elementary::sqrt),
    approximated("Exp", {6, 13}, Elementary::exp),
    approximated("Log", {6, 13}, Elementary::log),
    approximated("Sin", {7, 22}, Elementary::sin),
    approximated("Cos", {7, 22}, Elementary::cos),
    approximated("Tanh", {6, 13}, Elementary::tanh),
    approximated("Sigmoid", {6, 13}, Elementary::sigmoid),
    approximated("Softplus", {1, 22}, Elementary::softplus),
    approximated("Tan", {7, 22}, DerivedFunction::tan),
    approximated("Asin", {7, 22}, DerivedFunction::asin),
    approximated("Acos", {7, 22}, DerivedFunction::acos),
    approximated("Atan", {7, 22}, DerivedFunction::atan),
    approximated("Sinh", {9, 22}, DerivedFunction::sinh),
    approximated("Cosh", {9, 22}, DerivedFunction::cosh),
    approximated("Asinh", {9, 22}, DerivedFunction::asinh),
    approximated("Acosh", {9, 22}, DerivedFunction::acosh),
    approximated("Atanh", {9, 22}, DerivedFunction::atanh),
});

}  // namespace
}  // namespace opcert
