#pragma once

#include "conformance/cases/draft.h"

// Short graphs of the kind that optimisers rewrite, and so can break where each node alone is right.
namespace opcert {

// From here on, most of their operands are spelled the same way.
inline constexpr int64_t kFirstChainOpset = 11;

// A chain in the making. Each node usually reads what the one before it gave.
class ChainDraft {
 public:
  explicit ChainDraft(Draft& choices);

  // These return the operand's name. The first is a run-time input, and is what value() gives until there is
  // a node.
  std::string start(Tensor tensor);
  std::string input(Tensor tensor);
  // Mostly an initializer, which is what lets an optimiser act.
  std::string setting(Tensor tensor);
  std::string list(const std::vector<int64_t>& values) {
    return setting(Tensor::list(ElementType::int64, values));
  }

  // Each returns the name of the node's output. then() puts last() in front of the inputs.
  std::string add(const std::string& op, std::vector<std::string> inputs,
                  std::vector<Attribute> attributes = {});
  std::string then(const std::string& op, std::vector<std::string> more = {},
                   std::vector<Attribute> attributes = {});
  // For the operators whose `axes` began as an attribute and became an input.
  std::string then_with_axes(const std::string& op, const std::vector<int64_t>& axes,
                             std::vector<Attribute> attributes = {});

  const std::string& last() const { return last_; }
  // The nominal value of last().
  Tensor value();

  // Now and then an earlier result is an output too, which a fusion must not lose.
  void finish();

  // For its choices and its data.
  Draft& draft;

 private:
  std::string next_operand_name() const;

  std::string last_;
};

struct Chain {
  // Its operators, in order: "Conv+BatchNormalization".
  std::string name;
  std::vector<ElementType> types;
  std::function<void(ChainDraft&)> generate;
  // As for a Generator.
  int version = 1;

  std::vector<std::string> operators() const;
  // Those of its types that its operators have by then. Empty before kFirstChainOpset.
  std::vector<CellType> types_at(int64_t opset) const;
};

// Ordered by name.
const std::vector<Chain>& all_chains();
// Null if there is none.
const Chain* find_chain(std::string_view name);

// For objects at namespace scope.
struct DefineChains {
  explicit DefineChains(const std::vector<Chain>& chains);
};

}  // namespace opcert
