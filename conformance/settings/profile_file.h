#pragma once

#include <filesystem>
#include <string>

#include "reference/accuracy/profile.h"

namespace opcert {

// These throw InputError, naming the place.
Profile parse_profile(std::string_view json, const std::string& source);
Profile read_profile(const std::filesystem::path& path);

// In the form that parse_profile() reads, on one line.
std::string profile_json(const Profile& profile);

// "grade precise, accumulator float; double: coordinates double"
std::string profile_summary(const Profile& profile);

}  // namespace opcert
