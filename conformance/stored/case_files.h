#pragma once

#include <filesystem>

#include "conformance/cases/case.h"

namespace opcert {

// The model, the inputs and the nominal outputs, in the backend-test layout.
void write_case_files(const std::filesystem::path& folder, const Case& test);

// Those files and no others, and then the folder if that leaves it empty.
void remove_case_files(const std::filesystem::path& folder);

}  // namespace opcert
