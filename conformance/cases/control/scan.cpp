#include <algorithm>

#include "conformance/cases/common/containers.h"
#include "conformance/cases/common/strategies.h"
#include "conformance/cases/control/subgraph.h"

// Scan and SequenceMap, which run a body on each slice or item.
namespace opcert {
namespace {

using Integers = std::vector<int64_t>;

Tensor data_for(Draft& draft, ElementType type, const Shape& shape) {
  return draft.filled("value", type, shape, type == ElementType::float32 ? Fill::ordinary : Fill::wide);
}

Shape with_axis(Shape shape, int64_t axis, int64_t length) {
  shape.insert(shape.begin() + axis, length);
  return shape;
}

void directions(Draft& draft, const std::string& name, int64_t count) {
  if (count == 0 || !draft.knows(name) || !draft.one_in(name, 2)) return;
  Integers flags(count);
  for (int64_t& flag : flags) flag = draft.between("backward", 0, 1);
  draft.attribute(name, flags);
}

// For tensors whose slices have `rank` axes.
Integers scan_axes(Draft& draft, const std::string& name, int64_t count, int64_t rank) {
  if (count == 0 || !draft.knows(name) || !draft.one_in(name, 2)) return Integers(count, 0);
  Integers axes(count);
  Integers spelled(count);
  for (int64_t i = 0; i < count; ++i) {
    const Axis axis = any_axis(draft, rank + 1);
    axes[i] = axis.index;
    spelled[i] = axis.spelled;
  }
  draft.attribute(name, spelled);
  return axes;
}

void give_sequence_lens(Draft& draft, int64_t batch, int64_t length) {
  if (!gives_input(draft, "sequence_lens")) return;
  Integers lengths(batch);
  for (int64_t& own : lengths) own = length - draft.between("shorter by", 0, length / 2);
  draft.setting(Tensor::list(ElementType::int64, lengths));
}

void scan(Draft& draft) {
  const bool batched = draft.version() == 8;
  const Shape slice = draft.shape(0, 2);
  const int64_t length =
      draft.is(Theme::empty) && !batched && draft.one_in("no turns", 2) ? 0 : draft.between("turns", 1, 4);
  const int64_t batch = batched ? draft.between("batch", 1, 3) : 0;
  const auto whole = [&](const Shape& shape) { return batched ? with_axis(shape, 0, batch) : shape; };
  if (batched) give_sequence_lens(draft, batch, length);

  SubgraphDraft body(draft, "body");
  const ValueType type{.element = draft.type(), .shape = slice};
  const int64_t states = draft.pick("states", {1, 0, 2});
  const int64_t inputs = draft.between("scan inputs", 1, 2);
  const int64_t outputs = std::max<int64_t>(draft.pick("scan outputs", {1, 2, 0}), states == 0 ? 1 : 0);
  std::vector<NamedType> given;
  for (int64_t i = 0; i < states; ++i) {
    draft.input(data_for(draft, draft.type(), whole(slice)));
    given.push_back(body.input(type));
  }
  for (const int64_t axis : scan_axes(draft, "scan_input_axes", inputs, std::ssize(slice))) {
    draft.input(data_for(draft, draft.type(), whole(with_axis(slice, axis, length))));
    given.push_back(body.input(type));
  }
  // Each state takes over the next value, so a slice passes through all of them, a turn at a time.
  for (int64_t i = 0; i < states; ++i) {
    const bool sums = draft.type() == ElementType::float32 && draft.one_in("sums", 2);
    body.output(sums ? body.apply("Add", {given[i], given[i + 1]}, type) : body.copy_of(given[i + 1]));
  }
  for (int64_t i = 0; i < outputs; ++i) {
    const bool captures = i > 0 && draft.one_in("captures", 3);
    body.output(body.copy_of(captures ? body.captured(data_for(draft, ElementType::int64, slice))
                             : i == 0 ? given.back()
                                      : given[0]));
  }
  draft.attribute("body", body.finish());
  draft.attribute("num_scan_inputs", inputs);
  directions(draft, "directions", inputs);
  directions(draft, "scan_input_directions", inputs);
  directions(draft, "scan_output_directions", outputs);
  scan_axes(draft, "scan_output_axes", outputs, std::ssize(slice));
  for (int64_t i = 1; i < states + outputs; ++i) draft.output();
}

void sequence_map(Draft& draft) {
  const int64_t length =
      draft.is(Theme::empty) && draft.one_in("no items", 3) ? 0 : draft.between("length", 1, 4);
  SubgraphDraft body(draft, "body");
  draft.run_time_input(any_sequence(draft, draft.type(), length));
  std::vector<NamedType> given{body.input({.element = draft.type()})};
  for (int64_t more = draft.between("additional inputs", 0, 2); more > 0; --more) {
    const ElementType type = draft.pick("other type", {draft.type(), ElementType::int32});
    give_value(draft, draft.one_in("is a tensor", 2) ? Value(draft.distinct(type, draft.shape(0, 2)))
                                                     : any_sequence(draft, type, length));
    given.push_back(body.input({.element = type}));
  }
  if (draft.one_in("captures", 4)) given.push_back(body.captured(draft.distinct(draft.shape(0, 2))));
  const Integers order = permutation(draft, std::ssize(given));
  for (const int64_t i : order) body.output(body.copy_of(given[i]));
  const bool measures = draft.one_in("measures", 2);
  if (measures) body.output(body.apply("Shape", {given[0]}, {.element = ElementType::int64}));
  draft.attribute("body", body.finish());
  for (size_t i = measures ? 0 : 1; i < given.size(); ++i) draft.output();
}

const DefineGenerator kScan({.name = "Scan", .themes = {Theme::empty}, .weight = 3, .generate = scan});
const DefineGenerator kSequenceMap({.name = "SequenceMap",
                                    .themes = {Theme::empty, Theme::special},
                                    .weight = 2,
                                    .generate = sequence_map,
                                    .impossible = {"input_sequence constant"}});

}  // namespace
}  // namespace opcert
