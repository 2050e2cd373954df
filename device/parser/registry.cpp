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

const Plugin* find_plugin(const std::string& key) {
  const auto found = plugins().find(key);
  return found == plugins().end() ? nullptr : &found->second;
}

RegisterPlugins::RegisterPlugins(std::initializer_list<Entry> entries) {
  for (const Entry& entry : entries) {
    for (int64_t opset = entry.first_opset; opset <= entry.last_opset; ++opset) {
      const std::string key = plugin_key(entry.domain, opset, entry.op_type);
      if (!plugins().emplace(key, entry.plugin).second)
        throw std::logic_error("two plugins answer to " + key);
    }
  }
}

}  // namespace npu
