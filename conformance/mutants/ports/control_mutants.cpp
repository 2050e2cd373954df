#include <algorithm>

#include "conformance/mutants/ports/mutant.h"

// Control flow, sequences and optionals.
namespace opcert::mutants {
namespace {

using Integers = std::vector<int64_t>;

Value& first_input(Call& call) { return call.inputs.at(0); }

// Changes a scalar input, if it is given.
Run rereading(size_t index, const std::function<Integer(Call&, Integer)>& change) {
  return misreading([=](Call& call) {
    if (Tensor* scalar = find_operand(call, index)) scalar->set_integer(0, change(call, scalar->integer(0)));
  });
}

Run changing_body(const std::function<void(Call&, Graph&)>& change) {
  return misreading([=](Call& call) {
    Graph body = *attribute<Subgraph>(call, "body", nullptr);
    change(call, body);
    node_of(call).set("body", std::make_shared<const Graph>(std::move(body)));
  });
}

void give_input(Call& call, size_t index, Tensor tensor) {
  std::vector<std::string>& names = node_of(call).inputs;
  names.resize(std::max(names.size(), index + 1));
  if (!names[index].empty()) return;
  names[index] = "supplied";
  call.model.initializers[names[index]] = std::move(tensor);
}

// As if each carried value were overwritten while later ones still read it.
void update_in_place(Call& call, Graph& body) {
  if (node_of(call).inputs.size() < 4) return;
  for (GraphNode& node : body.nodes) {
    if (node.outputs[0] != body.outputs[node_of(call).inputs.size() - 2].name) continue;
    std::ranges::replace(node.inputs, body.inputs[2].name, body.outputs[1].name);
  }
}

void count_turns_from_one(Call& call, Graph& body) {
  call.model.initializers["one"] = Tensor::scalar(ElementType::int64, 1);
  for (GraphNode& node : body.nodes) {
    if (node.op_type == "Identity")
      std::ranges::replace(node.inputs, body.inputs[0].name, std::string("counted"));
  }
  body.nodes.insert(body.nodes.begin(),
                    {.op_type = "Add", .inputs = {body.inputs[0].name, "one"}, .outputs = {"counted"}});
}

void first_direction_for_all(Call& call) {
  Integers directions = attribute<Integers>(call, "scan_input_directions", {});
  if (!directions.empty())
    node_of(call).set("scan_input_directions", Integers(directions.size(), directions[0]));
}

// Each branch runs, as on hardware that selects between their results.
void run_both_branches(Call& call) {
  Call other = call;
  operand(other, 0).set_integer(0, 1 - operand(other, 0).integer(0));
  nominal_outputs(other.model, other.inputs);
}

void fill_the_padding(Call& call) {
  Values outputs = nominal_outputs(call.model, call.inputs);
  const Tensor* lengths = find_operand(call, 0);
  const size_t states = node_of(call).inputs.size() - 1 - attribute<int64_t>(call, "num_scan_inputs", 0);
  for (size_t i = states; i < outputs.size() && lengths != nullptr; ++i) {
    Tensor& scanned = outputs[i].tensor;
    for_each_index(scanned.shape(), [&](const Index& index, int64_t offset) {
      if (index[1] >= lengths->integer(index[0])) scanned.set_real(offset, 77);
    });
  }
  deliver(call, outputs);
}

const DefineMutants<Kind::wrong> kWrong({
    {"if-reads-only-a-scalar-condition", "If",
     rereading(0, [](Call& call, Integer x) { return operand(call, 0).rank() == 0 ? x : 1; }), "float", "13"},
    {"loop-trip-count-is-int32", "Loop",
     rereading(0, [](Call&, Integer x) { return static_cast<int32_t>(x); }), "float", "13"},
    {"loop-always-turns-once", "Loop", rereading(1, [](Call&, Integer) { return 1; }), "float", "13"},
    {"loop-obeys-an-ignored-condition", "Loop",
     misreading([](Call& call) { give_input(call, 1, Tensor::scalar(ElementType::boolean, 1)); }), "float",
     "13"},
    {"loop-updates-in-place", "Loop", changing_body(update_in_place), "float", "13"},
    {"loop-counts-from-one", "Loop", changing_body(count_turns_from_one), "float", "13"},
    {"scan-ignores-output-directions", "Scan", ignoring("scan_output_directions"), "float", "11"},
    {"scan-ignores-output-axes", "Scan", ignoring("scan_output_axes"), "float", "11"},
    {"scan-has-one-direction", "Scan", misreading(first_direction_for_all), "float", "11"},
    {"scan-ignores-sequence-lens", "Scan", misreading([](Call& call) { node_of(call).inputs[0].clear(); }),
     "float", "8"},
    {"sequenceinsert-counts-back-from-the-new-end", "SequenceInsert",
     rereading(2, [](Call&, Integer x) { return x < 0 ? x + 1 : x; }), "float", "11"},
    {"sequenceerase-defaults-to-the-first", "SequenceErase",
     misreading([](Call& call) { give_input(call, 1, Tensor::scalar(ElementType::int64, 0)); }), "float",
     "11"},
    {"sequencelength-skips-empty-tensors", "SequenceLength", misreading([](Call& call) {
       std::erase_if(first_input(call).items, [](const Value& item) { return item.tensor.size() == 0; });
     }),
     "float", "11"},
    {"concatfromsequence-counts-the-new-axis-in-the-input", "ConcatFromSequence", misreading([](Call& call) {
       const auto axis = attribute<int64_t>(call, "axis", 0);
       if (axis == -1 && attribute<int64_t>(call, "new_axis", 0) == 1 &&
           first_input(call).items[0].tensor.rank() > 0)
         node_of(call).set("axis", axis - 1);
     }),
     "float", "11"},
    {"optionalhaselement-takes-an-empty-sequence-for-nothing", "OptionalHasElement",
     misreading([](Call& call) {
       std::erase_if(first_input(call).items, [](const Value& item) {
         return item.kind == ValueKind::sequence && item.items.empty();
       });
     }),
     "optional_seq_float", "15"},
    {"centercroppad-ignores-the-order-of-axes", "CenterCropPad", misreading([](Call& call) {
       Integers axes = attribute<Integers>(call, "axes", {});
       std::ranges::sort(axes);
       if (!axes.empty()) node_of(call).set("axes", axes);
     }),
     "float", "18"},
});

const DefineMutants<Kind::right> kRight({
    {"if-runs-both-branches", "If", misreading(run_both_branches), "float", "13"},
    {"scan-fills-the-padding", "Scan", fill_the_padding, "float", "8"},
});

}  // namespace
}  // namespace opcert::mutants
