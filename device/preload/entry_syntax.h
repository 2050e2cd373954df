#pragma once

#include <map>

#include "device/preload/rules.h"

namespace npu::preload {

// The keys of an entry, and their strings.
using Fields = std::map<std::string, std::string, std::less<>>;

// Whether the text has only the characters that the format allows.
bool has_plain_characters(std::string_view text);

// The entry is whole only if nothing was added to `complaints`.
Entry parse_entry(const std::string& op, const Fields& fields, Complaints& complaints);

}  // namespace npu::preload
