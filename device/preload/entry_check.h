#pragma once

#include "device/preload/rules.h"

namespace npu::preload {

// Holds an entry against its operator's rule. A check is left out only if what it needs is itself at fault.
// Nothing if there are complaints, earlier ones included.
std::optional<Entry> check_entry(const Rule& rule, const Listing& listing, Complaints& complaints);

}  // namespace npu::preload
