#pragma once

#include "conformance/cases/case.h"
#include "conformance/worker/wire.h"

// Between the reference's values and models, and what travels to and from a worker.
namespace opcert {

wire::Execute request_for(const Case& test);

// Throws wire::Malformed.
Values from_wire(const std::vector<wire::Value>& values);

}  // namespace opcert
