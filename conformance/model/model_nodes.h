#pragma once

#include <filesystem>
#include <memory>

#include "conformance/cases/case.h"
#include "reference/engine/onnx_library.h"

// A real model, as one case for each of its distinct nodes.
namespace opcert {

class ModelNodes {
 public:
  // A value of the model, as far as a case needs it.
  struct Operand {
    ValueType type;
    // Null where it is drawn at random.
    std::shared_ptr<const Value> value;
    // It follows from the initializers alone, or from the elements of an input. A shape is neither.
    bool is_constant = false;
    bool is_data = false;
  };

  // The first of the nodes that agree in operator, attributes, types, shapes and small settings.
  struct Distinct {
    // The node's name, or else that of its output, made unique.
    std::string name;
    std::vector<std::string> same_nodes;
    const GraphNode* node;
    // Of its cell, where that is known.
    std::optional<CellType> type;
    // Why it can have no case, if that is so.
    std::string obstacle;
  };

  // Throws InputError, also if `dims` leaves a dimension of an input open, or names one that there is not.
  ModelNodes(const std::filesystem::path& path, const DimValues& dims, uint64_t seed);
  ModelNodes(const ModelNodes&) = delete;
  ModelNodes& operator=(const ModelNodes&) = delete;

  const Model& model() const { return model_; }
  const std::vector<Distinct>& distinct() const { return distinct_; }

  // Throws NoExpectation or InvalidModel.
  Case make_case(const Distinct& distinct, const Profile& profile) const;

 private:
  void add_node(const GraphNode& node, const std::string& name);
  // Throws NoExpectation if too little is known of the node.
  std::string signature_of(const GraphNode& node) const;
  // Declares all operands, and gives only the small ones, which may decide shapes.
  Model outline_of(const GraphNode& node) const;
  Value value_of(const std::string& name) const;
  void define_outputs(const GraphNode& node);
  bool define_as_drawn(const GraphNode& node, const ValueTypes& types, bool of_any_type);

  uint64_t seed_;
  Model model_;
  // What the model declares or ONNX infers, for the outputs of nodes that the reference lacks.
  ValueTypes declared_;
  std::map<std::string, Operand> operands_;
  std::vector<Distinct> distinct_;
  std::map<std::string, size_t> positions_by_signature_;
};

}  // namespace opcert
