#pragma once

#include "reference/engine/schema.h"

namespace opcert {

// Whether the name without a domain stands for this operator. One that ONNX defines stands for ONNX's alone.
inline bool goes_by_bare_name(std::string_view domain, std::string_view name) {
  if (domain == kOnnxDomain) return true;
  const std::vector<const Schema*> namesakes = schema_versions(kOnnxDomain, name);
  return namesakes.empty() || !is_standard(*namesakes[0]);
}

}  // namespace opcert
