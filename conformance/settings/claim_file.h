#pragma once

#include <filesystem>

#include "conformance/cases/claim.h"
#include "conformance/report/summary.h"

namespace opcert {

// Throws InputError, naming the place.
Claim read_claim(const std::filesystem::path& path);

// A claim to the operators, opsets and types on which a run found nothing wrong and nothing refused.
std::string first_claim(const Summary& summary);

}  // namespace opcert
