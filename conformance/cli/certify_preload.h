#pragma once

#include "conformance/cli/options.h"
#include "conformance/model/entry_plan.h"

namespace opcert {

// certify --preload
int certify_preload(const Options& options);

// A preload file as a claim.
struct PreloadClaim {
  std::vector<ListedEntry> entries;
  std::string sha256;
  // Why, for each operator that the file names and no case runs.
  std::map<std::string, std::string> not_run;
};

// Throws InputError for a file with any error, after it has printed them all.
PreloadClaim read_preload_claim(const std::filesystem::path& path);

}  // namespace opcert
