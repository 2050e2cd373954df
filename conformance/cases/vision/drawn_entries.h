#pragma once

#include "conformance/cases/draft.h"
#include "device/preload/preload.h"

namespace opcert::vision {

// A valid entry for the draft's operator, whose first input has the type of the cell.
npu::preload::Entry draw_entry(Draft& draft);

}  // namespace opcert::vision
