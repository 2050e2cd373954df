#include "conformance/cases/chain.h"

#include <algorithm>
#include <ranges>

#include "reference/engine/engine.h"
#include "reference/engine/onnx_library.h"

namespace opcert {
namespace {

std::vector<Chain>& chain_registry() {
  static std::vector<Chain> chains;
  return chains;
}

}  // namespace

ChainDraft::ChainDraft(Draft& choices) : draft(choices) {
  draft.model.nodes.clear();
  draft.model.outputs.clear();
}

std::string ChainDraft::next_operand_name() const {
  return fmt::format("x{}", draft.model.inputs.size() + draft.model.initializers.size());
}

std::string ChainDraft::start(Tensor tensor) { return last_ = input(std::move(tensor)); }

std::string ChainDraft::input(Tensor tensor) {
  draft.inputs.emplace_back(std::move(tensor));
  return draft.model.inputs.emplace_back(next_operand_name()).name;
}

std::string ChainDraft::setting(Tensor tensor) {
  if (draft.one_in("run-time setting", 10)) return input(std::move(tensor));
  return draft.model.initializers.emplace(next_operand_name(), std::move(tensor)).first->first;
}

std::string ChainDraft::add(const std::string& op, std::vector<std::string> inputs,
                            std::vector<Attribute> attributes) {
  std::vector<GraphNode>& nodes = draft.model.nodes;
  last_ = fmt::format("y{}", nodes.size());
  while (inputs.back().empty()) inputs.pop_back();
  nodes.push_back({.name = fmt::format("node{}", nodes.size()),
                   .op_type = op,
                   .inputs = std::move(inputs),
                   .outputs = {last_},
                   .attributes = std::move(attributes)});
  return last_;
}

std::string ChainDraft::then(const std::string& op, std::vector<std::string> more,
                             std::vector<Attribute> attributes) {
  more.insert(more.begin(), last_);
  return add(op, std::move(more), std::move(attributes));
}

std::string ChainDraft::then_with_axes(const std::string& op, const std::vector<int64_t>& axes,
                                       std::vector<Attribute> attributes) {
  if (schema_in_force(kOnnxDomain, op, draft.opset())->attribute("axes") == nullptr)
    return then(op, {list(axes)}, std::move(attributes));
  attributes.push_back({"axes", axes});
  return then(op, {}, std::move(attributes));
}

Tensor ChainDraft::value() {
  Model so_far = draft.model;
  so_far.outputs = {{.name = last_}};
  return evaluate_nominally(so_far, draft.inputs).at(0).tensor;
}

void ChainDraft::finish() {
  Model& model = draft.model;
  model.outputs.push_back({.name = last_});
  if (draft.one_in("shows an earlier result", 5))
    model.outputs.push_back(
        {.name = model.nodes[draft.between("shown", 0, std::ssize(model.nodes) - 2)].outputs[0]});
}

std::vector<std::string> Chain::operators() const {
  std::vector<std::string> names;
  for (const auto part : std::views::split(name, '+')) names.emplace_back(part.begin(), part.end());
  return names;
}

std::vector<CellType> Chain::types_at(int64_t opset) const {
  std::vector<CellType> available;
  if (opset < kFirstChainOpset || opset > newest_onnx_opset()) return available;
  for (const ElementType type : types) {
    // One that never takes the type, as Not, works on another within the chain.
    const auto is_not_yet_taken = [&](const std::string& op) {
      const auto takes = [&](int64_t at) {
        return std::ranges::count(schema_in_force(kOnnxDomain, op, at)->cell_types(), CellType{type}) > 0;
      };
      return !takes(opset) && takes(newest_onnx_opset());
    };
    if (std::ranges::none_of(operators(), is_not_yet_taken)) available.push_back({type});
  }
  return available;
}

const std::vector<Chain>& all_chains() { return chain_registry(); }

const Chain* find_chain(std::string_view name) {
  const auto found = std::ranges::find(all_chains(), name, &Chain::name);
  return found == all_chains().end() ? nullptr : &*found;
}

DefineChains::DefineChains(const std::vector<Chain>& chains) {
  chain_registry().insert(chain_registry().end(), chains.begin(), chains.end());
  std::ranges::sort(chain_registry(), {}, &Chain::name);
}

}  // namespace opcert
