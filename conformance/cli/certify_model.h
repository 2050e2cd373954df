#pragma once

#include "conformance/cli/options.h"
#include "conformance/model/model_nodes.h"

namespace opcert {

// certify --model
int certify_model(const Options& options);

// The lengths that --dim gives. Throws InputError.
DimValues dims_of(const Options& options);

}  // namespace opcert
