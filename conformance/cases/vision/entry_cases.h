#pragma once

#include "conformance/cases/draft.h"
#include "device/preload/preload.h"

namespace opcert {

// Makes a draft of the entry's `vision` operator into a node with exactly the entry's shapes, types and
// attributes. What the entry leaves to run time is drawn: the data, as the draft's theme has it, and
// arguments such as Clip's bounds. The entry must be valid.
void draft_entry(Draft& draft, const npu::preload::Entry& entry);

}  // namespace opcert
