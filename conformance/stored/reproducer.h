#pragma once

#include <filesystem>

#include "conformance/cases/case.h"

namespace opcert {

// Writes the backend-test layout, with the reference's own outputs, case.txt for people and case.json.
void save_reproducer(const std::filesystem::path& folder, const Case& test, const std::string& shrunk_from,
                     const std::string& explanation);

// False, and nothing is copied, if `from` is not one.
bool copy_reproducer(const std::filesystem::path& from, const std::filesystem::path& to);

// Removes the files that save_reproducer() wrote there, if it did, and no others.
void remove_reproducer(const std::filesystem::path& folder);

}  // namespace opcert
