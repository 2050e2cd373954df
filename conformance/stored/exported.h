#pragma once

#include <filesystem>

#include "conformance/cases/case.h"

namespace opcert {

// Writes a case so that any right port passes it under the tolerance in its data.json. Where that cannot be
// done, it writes nothing and returns the reason.
std::string_view export_case(const std::filesystem::path& folder, const Case& test, const Profile& profile);

}  // namespace opcert
