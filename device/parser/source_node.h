#pragma once

#include <string>
#include <variant>
#include <vector>

#include "device/runtime/graph.h"

namespace onnx {
class GraphProto;
}

namespace npu {

// A sparse tensor, made dense.
struct SparseAttribute {
  Tensor dense;
};

// std::monostate is an attribute of a type that no plugin reads.
using AttributeValue =
    std::variant<std::monostate, int64_t, float, std::string, Dims, std::vector<float>,
                 std::vector<std::string>, Tensor, SparseAttribute, ValueType, const onnx::GraphProto*>;
using Attributes = std::vector<std::pair<std::string, AttributeValue>>;

// An ONNX node, decoded, with its inputs resolved to edges.
struct SourceNode {
  // How messages refer to it.
  std::string label;
  std::string op_type;
  int64_t opset = 0;
  Attributes attributes;
  Edges inputs;
  // For each output, whether it has a name.
  std::vector<bool> wanted;
};

// A subgraph, lowered.
struct Body {
  // Its inputs are the formal ones, and then one for each of `captured`.
  std::shared_ptr<const Graph> graph;
  // The edges of the enclosing graph that it reads.
  Edges captured;
  // For each output, its shape if the subgraph fixes all of it.
  std::vector<std::optional<Dims>> output_dims;
};

// What a plugin needs of the model around its node.
class Surroundings {
 public:
  virtual ~Surroundings() = default;

  virtual Body lower_subgraph(const onnx::GraphProto& graph, const std::vector<ValueType>& inputs) = 0;
  // Lowers the function body that the standard gives for this node.
  virtual Edges lower_standard_body(const SourceNode& node) = 0;
  virtual Tensor string_tensor(Dims dims, const std::vector<std::string>& texts) = 0;
};

}  // namespace npu
