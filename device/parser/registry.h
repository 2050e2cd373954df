#pragma once

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

#include "device/parser/node_parser.h"

namespace npu {

// Checks a node, emits the device ops that replace it, and returns an edge for each output that the node may
// have. One that the node does not want may be absent.
using Plugin = std::function<Edges(NodeParser& node)>;

// The newest opset whose changes the plugins were checked against.
inline constexpr int64_t kNewestOpset = 27;

// "domain::opset::OpType". The opset is the one that the model imports, not the schema's version.
std::string plugin_key(std::string_view domain, int64_t opset, std::string_view op_type);

// Null if there is none.
const Plugin* find_plugin(const std::string& key);

// For objects at namespace scope.
struct RegisterPlugins {
  struct Entry {
    std::string_view op_type;
    int64_t first_opset;
    Plugin plugin;
    int64_t last_opset = kNewestOpset;
    std::string_view domain = "ai.onnx";
  };

  explicit RegisterPlugins(std::initializer_list<Entry> entries);
};

}  // namespace npu
