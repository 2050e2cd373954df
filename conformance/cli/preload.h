#pragma once

#include <cstdio>
#include <string>

#include "device/preload/preload.h"

namespace opcert {

// A line for each: "FILE: error: Divide, entry 2: ...".
void print_problems(std::FILE* stream, const std::string& file,
                    const npu::preload::Configuration& configuration);

}  // namespace opcert
