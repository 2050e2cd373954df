#pragma once

#include <filesystem>

#include "conformance/report/waiver.h"

namespace opcert {

// Throws InputError, naming the place. Where the cases are generated, a pattern may spell only real
// operators, types and themes.
std::vector<Waiver> read_waivers(const std::filesystem::path& path, bool for_generated_cases);

}  // namespace opcert
