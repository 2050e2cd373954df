#pragma once

#include <functional>
#include <vector>

#include "reference/values/model.h"

namespace opcert {

// One change towards a simpler model. It may well leave the model invalid.
using Edit = std::function<void(Model&, Values&)>;

// Each lists the edits for the model as it stands, the boldest first.
std::vector<Edit> graph_edits(Model& model, Values& inputs);
std::vector<Edit> shape_edits(Model& model, Values& inputs);
std::vector<Edit> node_edits(Model& model, Values& inputs);
std::vector<Edit> value_edits(Model& model, Values& inputs);

// 0 is simplest, then 1, then small whole numbers, then numbers with few digits.
double complexity(const Tensor& tensor);
double complexity(const AttributeValue& value);

}  // namespace opcert
