#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "device/parser/node_parser.h"

namespace npu {

// Checks a node, emits the device ops that replace it, and returns the node's outputs.
using Plugin = std::vector<Edge> (*)(NodeParser& node);

// The newest opset whose changes the plugins were checked against.
inline constexpr int64_t kNewestOpset = 27;

// "domain::opset::OpType". The opset is the one that the model imports, not the schema's version.
std::string plugin_key(std::string_view domain, int64_t opset, std::string_view op_type);

// Null if there is none.
Plugin find_plugin(const std::string& key);

// For objects at namespace scope.
struct RegisterPlugin {
  struct Origin {
    std::string_view domain;
    int64_t first_opset;
    int64_t last_opset = kNewestOpset;
  };

  RegisterPlugin(std::string_view op_type, std::initializer_list<Origin> origins, Plugin plugin);
};

}  // namespace npu
