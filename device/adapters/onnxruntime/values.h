#pragma once

#include <deque>

#include "device/adapters/onnxruntime/runtime.h"

// Between the port interface's values and ONNX Runtime's.
namespace ort_adapter {

// A tensor shares the harness's memory. An empty optional gives a null value, which is not to be fed.
Ort::Value to_ort(const opcert_value& value);

// `strings` keeps the text that string elements point to.
void deliver(Ort::Value& value, bool is_optional, opcert_outputs& outputs, size_t index,
             std::deque<std::string>& strings);

}  // namespace ort_adapter
