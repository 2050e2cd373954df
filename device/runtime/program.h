#pragma once

#include <span>
#include <string>

#include "device/runtime/graph.h"

namespace npu {

// A graph that is ready to run on a back end.
class Program {
 public:
  Program(Graph graph, Backend& backend);

  void bind(std::span<const opcert_value> inputs);
  void run();
  void synchronize() { backend_.synchronize(); }
  void fetch(opcert_outputs& outputs);

  // The device ops, then the kernels that the last run launched.
  std::string describe() const;

 private:
  Tensor upload(DataType type, const Dims& dims, const void* data);
  void fetch_tensor(opcert_outputs& outputs, size_t index, const Tensor& tensor);

  Graph graph_;
  Backend& backend_;
  std::vector<Value> slots_;
  std::vector<std::string_view> launched_;
};

}  // namespace npu
