#pragma once

#include <string>
#include <vector>

#include "device/preload/preload.h"
#include "device/runtime/data_type.h"

namespace npu {

DataType type_of(const preload::TensorSpec& tensor);

// Serialized models of one `vision` node with the entry's shapes, types and attributes: one for each kind of
// call that the entry leaves to run time.
std::vector<std::string> entry_models(const preload::Entry& entry);

}  // namespace npu
