#pragma once

#include <deque>
#include <span>
#include <string>

#include "device/runtime/graph.h"

namespace npu {

struct LoweredModel {
  Graph graph;
  // For each input, its shape if the model fixes all of it.
  std::vector<std::optional<Dims>> input_dims;
  // What the handles in string constants point to.
  std::deque<std::string> strings;
};

// A model that is ready to run on a back end.
class Program {
 public:
  Program(LoweredModel model, Backend& backend);

  void bind(std::span<const opcert_value> inputs);
  void run();
  void synchronize() { backend_.synchronize(); }
  void fetch(opcert_outputs& outputs);

  // The device ops, then the kernels that the last run launched.
  std::string describe() const;

 private:
  Value bind_value(const opcert_value& given, ValueType expected);
  void fetch_tensor(opcert_outputs& outputs, size_t index, const Tensor& tensor);

  LoweredModel model_;
  Backend& backend_;
  std::optional<Values> inputs_;
  Values outputs_;
  std::vector<std::string_view> launched_;
  int64_t launch_count_ = 0;
};

}  // namespace npu
