#include <algorithm>

#include "conformance/cases/common/containers.h"
#include "conformance/cases/common/strategies.h"
#include "conformance/cases/control/subgraph.h"

namespace opcert {
namespace {

using enum ElementType;

// Another value of the same kind and type. A tensor keeps its rank, and its shape unless `reshape` is set.
Value another(Draft& draft, const CellType& type, const Shape& shape, bool reshape) {
  if (type.sequence) return any_value(draft, type);
  Shape own = shape;
  if (reshape && !own.empty()) own[0] += draft.between("longer by", 0, 2);
  Value tensor = draft.varied("value", type.element, own);
  if (!type.optional) return tensor;
  return draft.one_in("optional is empty", 4) ? Value(ValueKind::optional, type.element)
                                              : Value(ValueKind::optional, type.element, {tensor});
}

// The variadic inputs and outputs need not have one type, so each further one may be an int64 tensor.
std::vector<CellType> some_types(Draft& draft, int64_t count) {
  std::vector<CellType> types(count, draft.cell());
  for (int64_t i = 1; i < count; ++i) {
    if (draft.one_in("other type", 3)) types[i] = {int64};
  }
  return types;
}

Subgraph branch_of(Draft& draft, const std::string& name, const std::vector<CellType>& types,
                   const Shape& shape, bool reshape, bool may_nest) {
  SubgraphDraft branch(draft, name);
  for (const CellType& type : types) {
    if (may_nest && draft.one_in("nested", 6)) {
      const NamedType condition =
          branch.captured(Tensor::scalar(boolean, draft.between("inner condition", 0, 1)));
      const std::string inner = name + "_" + condition.name;
      const Subgraph then_branch = branch_of(draft, inner + "t", {type}, shape, false, false);
      const Subgraph else_branch = branch_of(draft, inner + "e", {type}, shape, false, false);
      ValueType result = then_branch->outputs[0].type;
      if (type.optional) result.shape.reset();
      branch.output(branch.apply("If", {condition}, result,
                                 {{"then_branch", then_branch}, {"else_branch", else_branch}}));
      continue;
    }
    Value value = another(draft, type, shape, reshape);
    const bool own = value.kind == ValueKind::tensor && draft.one_in("own constant", 4);
    branch.output(branch.copy_of(own ? branch.constant(value.tensor) : branch.captured(value)));
  }
  return branch.finish();
}

void branch(Draft& draft) {
  const std::vector<CellType> types = some_types(draft, draft.pick("outputs", {1, 1, 2, 3}));
  const Shape shape = draft.shape(0, 3);
  const bool reshape = draft.version() >= 11 && draft.one_in("shapes differ", 2);
  if (reshape) draft.leave_output_lengths_open();
  const Shape condition_shape(draft.pick("condition rank", {0, 0, 1, 2}), 1);
  draft.input(Tensor::scalar(boolean, draft.between("condition", 0, 1)).reshaped(condition_shape));
  for (const std::string name : {"then_branch", "else_branch"})
    draft.attribute(name, branch_of(draft, name.substr(0, 4), types, shape, reshape, true));
  for (size_t i = 1; i < types.size(); ++i) draft.output();
}

// Gives M and cond, in one of the ways that end, and returns the body's condition.
NamedType give_limits(Draft& draft, SubgraphDraft& body) {
  const NamedType turn = body.input(scalar_type(int64));
  const NamedType condition = body.input(scalar_type(boolean));
  enum Limit { count, both, condition_alone };
  const Limit limit = draft.pick("limit", {count, both, both, condition_alone});
  const bool no_turns = draft.is(Theme::empty) && draft.one_in("no turns", 2);
  const bool starts_false =
      no_turns && limit != count && (limit == condition_alone || draft.one_in("starts false", 2));
  const bool stops = limit == condition_alone || draft.one_in("body stops", 2);
  int64_t trips =
      no_turns && !starts_false ? draft.pick("no trips", {0, 0, -1}) : draft.between("trips", 1, 4);
  // A port that narrows it to 32 bits makes no turn.
  if (trips > 0 && stops && limit == both && draft.one_in("endless count", 2))
    trips = draft.pick("count", {INT64_MAX, int64_t{1} << 32});

  limit == condition_alone ? draft.omit_input() : draft.setting(Tensor::scalar(int64, trips));
  limit == count ? draft.omit_input() : draft.input(Tensor::scalar(boolean, starts_false ? 0 : 1));
  if (stops) {
    Tensor goes_on(boolean, {4});
    // Where the condition is to be ignored, it turns false at once.
    for (int64_t i = limit == count ? 0 : draft.between("further turns", 0, 3); i-- > 0;)
      goes_on.set_integer(i, 1);
    body.output(body.apply("Gather", {body.captured(goes_on), turn}, condition.type));
  } else {
    body.output(body.copy_of(condition));
  }
  return turn;
}

// What one turn makes of a carried value, given the value that is carried after it.
NamedType next_value(Draft& draft, SubgraphDraft& body, const NamedType& own, const NamedType& neighbour,
                     bool may_grow) {
  const ValueType& type = own.type;
  enum Step { rotate, replace, compute };
  const Step step = draft.pick("step", {rotate, compute, replace, compute});
  if (step == compute && type.sequence && body.can_apply("SequenceInsert", type))
    return body.apply("SequenceInsert", {own, body.captured(draft.distinct(type.element, {2}))}, type);
  if (step == compute && may_grow && body.can_apply("Concat", type))
    return body.apply("Concat", {own, neighbour.type == type ? neighbour : own}, type,
                      {{"axis", int64_t{0}}});
  if (step == compute && type.element == float32 && !type.optional && !type.sequence &&
      draft.is(Theme::basic))
    return body.apply("Mul", {own, body.constant(Tensor::scalar(float32, -0.5L))}, type);
  if (step == replace && type.shape && !may_grow && !type.optional)
    return body.copy_of(body.captured(another(draft, {type.element}, *type.shape, false)));
  return body.copy_of(neighbour.type == type ? neighbour : own);
}

void loop(Draft& draft) {
  SubgraphDraft body(draft, "body");
  const NamedType turn = give_limits(draft, body);
  const Shape shape = draft.shape(0, 3);
  const bool is_plain = !draft.cell().sequence && !draft.cell().optional;
  const bool grows = is_plain && !shape.empty() && draft.one_in("grows", 4);
  const bool scans_only = is_plain && draft.version() >= 11 && draft.one_in("carries nothing", 8);

  std::vector<NamedType> carried;
  for (const CellType& type : some_types(draft, scans_only ? 0 : draft.pick("carried", {1, 2, 2, 3}))) {
    const Value value = another(draft, type, shape, false);
    ValueType declared = type_of(value);
    if (type.optional) declared.shape.reset();
    if (grows) declared.shape->front() = -1;
    carried.push_back(body.input(declared));
    give_value(draft, value);
  }
  for (size_t i = 0; i < carried.size(); ++i)
    body.output(next_value(draft, body, carried[i], carried[(i + 1) % carried.size()], grows));

  const int64_t scans = std::max<int64_t>(draft.between("scan outputs", 0, 2), scans_only ? 1 : 0);
  for (int64_t i = 0; i < scans; ++i) {
    const NamedType scanned = i > 0 || !is_plain    ? turn
                              : scans_only || grows ? body.captured(draft.distinct(shape))
                                                    : carried[0];
    body.output(body.copy_of(scanned));
  }
  draft.attribute("body", body.finish());
  for (int64_t i = 1; i < std::ssize(carried) + scans; ++i) draft.output();
  draft.leave_output_lengths_open();
}

const DefineGenerator kIf({.name = "If", .themes = {Theme::empty}, .generate = branch});
const DefineGenerator kLoop({.name = "Loop", .themes = {Theme::empty}, .weight = 3, .generate = loop});

}  // namespace
}  // namespace opcert
