#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "device/runtime/op.h"

namespace npu {

struct ValueType {
  // Of the tensors in it.
  DataType type = OPCERT_UNDEFINED;
  bool is_sequence = false;
  bool is_optional = false;

  bool operator==(const ValueType&) const = default;
  std::string text() const;
};

// A value of the graph, as far as it is known before the graph runs.
struct Edge : ValueType {
  // Slot 0 stays empty, for omitted inputs.
  size_t slot = 0;

  bool present() const { return slot != 0; }
};
using Edges = std::vector<Edge>;

Values one_value(Value value);

// A device op, as a step calls it.
template <DeviceOp Op>
struct OpCall {
  Op op;

  Values operator()(Executor& executor, const Operands& in) const {
    if constexpr (std::is_same_v<decltype(op.launch(executor, in)), Values>) {
      return op.launch(executor, in);
    } else {
      return one_value(op.launch(executor, in));
    }
  }
};

// Device ops in the order in which they run. GraphBuilder makes one.
struct Graph {
  struct Step {
    // The node that it came from.
    std::string origin;
    std::string description;
    std::function<Values(Executor&, const Operands&)> launch;
    Edges inputs;
    Edges outputs;
    bool packs_weights = false;
    // The graphs that it runs, if it is control flow.
    std::vector<std::shared_ptr<const Graph>> bodies;
    // It ran when the graph was built, and its outputs are constants.
    bool is_folded = false;
    // The slots that no later step reads, whose buffers can be used again.
    std::vector<size_t> last_uses;

    template <DeviceOp Op>
    void set_op(Op given) {
      description = given.describe();
      if constexpr (requires { Op::kPacksWeights; }) packs_weights = Op::kPacksWeights;
      if constexpr (requires { given.bodies(); }) bodies = given.bodies();
      launch = OpCall<Op>{std::move(given)};
    }
    // Null if it is another.
    template <DeviceOp Op>
    const Op* op() const {
      const auto* call = launch.target<OpCall<Op>>();
      return call != nullptr ? &call->op : nullptr;
    }
  };

  // Takes a value for each input, and gives one for each output.
  Values run(Executor& executor, Values given) const;

  // Lets the back end get ready for inputs of these shapes, if any step has weights to pack.
  void rehearse(Backend& backend, const std::vector<std::optional<Dims>>& input_dims) const;

  // A line for each step.
  std::string describe(size_t indent = 0) const;

  Edges inputs;
  std::vector<Step> steps;
  Edges outputs;
  // By slot. Empty where the value is known only at run time.
  std::vector<std::optional<Value>> constants{Value{}};
};

// Runs one step and its kernels, naming the node in a refusal.
Values run_step(const Graph::Step& step, Executor& executor, const Operands& in);

}  // namespace npu
