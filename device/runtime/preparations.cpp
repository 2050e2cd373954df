#include "device/runtime/preparations.h"

#include <fmt/format.h>

namespace npu {

void Preparations::add(const Preparations& before, const Preparations& after) {
  fresh_buffers += after.fresh_buffers - before.fresh_buffers;
  thread_pools += after.thread_pools - before.thread_pools;
  first_launches += after.first_launches - before.first_launches;
}

std::string Preparations::text() const {
  std::string text;
  for (const auto& [name, count] :
       {std::pair("fresh buffers", fresh_buffers), std::pair("thread pools", thread_pools),
        std::pair("first launches", first_launches)}) {
    if (count > 0) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, count);
  }
  return text.empty() ? "none" : text;
}

}  // namespace npu
