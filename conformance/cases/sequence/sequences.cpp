#include "conformance/cases/common/containers.h"
#include "conformance/cases/common/strategies.h"

namespace opcert {
namespace {

// Returns its length.
int64_t give_sequence(Draft& draft, int64_t shortest) {
  const int64_t length =
      draft.one_in("long", 8) ? draft.between("long length", 9, 20) : draft.between("length", 1, 5) % 5;
  draft.run_time_input(any_sequence(draft, draft.type(), std::max(length, shortest)));
  return std::max(length, shortest);
}

void give_position(Draft& draft, int64_t length, int64_t last) {
  const int64_t position = draft.pick<int64_t>("position", {0, last, -length, std::max<int64_t>(-1, -length),
                                                            draft.between("any position", -length, last)});
  draft.setting(Tensor::scalar(draft.type_for("I"), position));
}

void at(Draft& draft) {
  const int64_t length = give_sequence(draft, 1);
  give_position(draft, length, length - 1);
}

void construct(Draft& draft) {
  for (Value& item : any_sequence(draft, draft.type(), draft.between("length", 1, 5)).items)
    draft.input(item.tensor);
}

void sequence_empty(Draft& draft) {
  if (draft.type() != ElementType::float32 || draft.one_in("dtype is written", 2))
    draft.attribute("dtype", static_cast<int64_t>(draft.type()));
  draft.suggest_wrong_value("dtype", static_cast<int64_t>(ElementType::bfloat16));
}

void erase(Draft& draft) {
  const int64_t length = give_sequence(draft, 1);
  if (gives_input(draft, "position")) give_position(draft, length, length - 1);
  trim_omitted_inputs(draft);
}

void insert(Draft& draft) {
  const int64_t length = give_sequence(draft, 0);
  draft.input(draft.distinct(draft.shape(0, 3)));
  if (gives_input(draft, "position")) give_position(draft, length, length);
  trim_omitted_inputs(draft);
}

void concat_from_sequence(Draft& draft) {
  const bool stacks = draft.optional_flag("new_axis");
  Shape shape = draft.shape(stacks ? 0 : 1, 4);
  const int64_t axis = axis_attribute(draft, std::ssize(shape) + (stacks ? 1 : 0));
  Value sequence(ValueKind::sequence, draft.type());
  for (int64_t left = draft.between("length", 1, draft.is(Theme::large) ? 2 : 4); left > 0; --left) {
    sequence.items.emplace_back(draft.varied("item", draft.type(), shape));
    if (!stacks) shape[axis] = draft.between("next length", draft.is(Theme::empty) ? 0 : 1, 4);
  }
  draft.run_time_input(sequence);
}

void optional(Draft& draft) {
  const ValueType type{.sequence = draft.cell().sequence, .element = draft.type()};
  const bool is_empty = draft.one_in("empty", 3);
  if (is_empty || draft.one_in("type is written", 3)) draft.attribute("type", type);
  // ONNX's checker refuses an input that is named as omitted.
  if (!is_empty) give_value(draft, any_value(draft, draft.cell()));
}

void has_element(Draft& draft) {
  // Without an input it has no type, so one cell stands for all.
  if (draft.version() >= 18 && draft.type() == ElementType::float32 && draft.one_in("no input", 6)) {
    draft.omit_input();
    trim_omitted_inputs(draft);
  } else {
    give_value(draft, any_value(draft, draft.cell()));
  }
}

void identity(Draft& draft) { give_value(draft, any_value(draft, draft.cell())); }

const DefineGenerators kSequences({
    {.name = "SequenceAt",
     .themes = {Theme::empty, Theme::special},
     .generate = at,
     .impossible = {"input_sequence constant"}},
    {.name = "SequenceConstruct", .themes = {Theme::empty, Theme::special}, .generate = construct},
    {.name = "SequenceEmpty", .generate = sequence_empty},
    {.name = "SequenceErase",
     .themes = {Theme::empty, Theme::special},
     .weight = 2,
     .generate = erase,
     .impossible = {"input_sequence constant"}},
    {.name = "SequenceInsert",
     .themes = {Theme::empty, Theme::special},
     .weight = 2,
     .generate = insert,
     .impossible = {"input_sequence constant"}},
    {.name = "SequenceLength",
     .themes = {Theme::empty},
     .generate = [](Draft& draft) { give_sequence(draft, 0); },
     .impossible = {"input_sequence constant"}},
    {.name = "ConcatFromSequence",
     .themes = kCoreThemes,
     .weight = 4,
     .generate = concat_from_sequence,
     .impossible = {"input_sequence constant"}},
    {.name = "Optional", .themes = {Theme::empty}, .generate = optional},
    {.name = "OptionalGetElement",
     .themes = {Theme::empty},
     .generate = [](Draft& draft) { give_value(draft, any_value(draft, draft.cell(), true)); },
     .impossible = {"input constant"}},
    {.name = "OptionalHasElement",
     .themes = {Theme::empty},
     .weight = 2,
     .generate = has_element,
     .impossible = {"input constant"}},
    {.name = "Identity", .themes = {Theme::empty, Theme::special, Theme::large}, .generate = identity},
});

}  // namespace
}  // namespace opcert
