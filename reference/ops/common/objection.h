#pragma once

#include <fmt/format.h>

#include "reference/accuracy/expected.h"
#include "reference/values/text.h"

namespace opcert {

// For a check of whole outputs that finds fault with one element.
inline Objection objection_to_element(const Tensor& output, int64_t i, std::string acceptable,
                                      const Rule& rule) {
  return {fmt::format("{} at {}", element_text(output.type(), output.raw(i)),
                      to_text(index_at(i, output.shape()))),
          std::move(acceptable), &rule};
}

}  // namespace opcert
