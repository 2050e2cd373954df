#include "device/parser/registry.h"

#include <unordered_map>

namespace npu {
namespace {

auto& plugins() {
  static std::unordered_map<std::string, Plugin> by_key;
  return by_key;
}

}  // namespace

std::string plugin_key(std::string_view domain, int64_t opset, std::string_view op_type) {
  return fmt::format("{}::{}::{}", domain, opset, op_type);
}

Plugin find_plugin(const std::string& key) {
  const auto found = plugins().find(key);
  return found == plugins().end() ? nullptr : found->second;
}

RegisterPlugin::RegisterPlugin(std::string_view op_type, std::initializer_list<Origin> origins,
                               Plugin plugin) {
  for (const Origin& origin : origins) {
    for (int64_t opset = origin.first_opset; opset <= origin.last_opset; ++opset) {
      const std::string key = plugin_key(origin.domain, opset, op_type);
      if (!plugins().emplace(key, plugin).second) throw std::logic_error("two plugins answer to " + key);
    }
  }
}

}  // namespace npu
