#pragma once

#include <span>

#include "device/preload/preload.h"

namespace npu::preload {

using Complaints = std::vector<std::string>;

// What one operator asks of its entries.
struct Rule {
  std::string_view name;
  size_t inputs;
  size_t outputs;
  size_t lowest_rank;
  size_t highest_rank;
  // These see only entries whose counts are right.
  void (*check_types)(const Entry&, Complaints&);
  void (*check_shapes)(const Entry&, Complaints&);
  void (*check_attributes)(const Entry&, Complaints&);
};

std::span<const Rule> rules();
const Rule* find_rule(std::string_view name);
Complaints check_entry(const Rule& rule, const Entry& entry);

// " (did you mean 'x'?)" if only case or spaces tell `given` from one of `names`; otherwise nothing.
std::string spelling_hint(std::string_view given, std::span<const std::string_view> names);

}  // namespace npu::preload
