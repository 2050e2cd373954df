#pragma once

#include <cstdint>

#include "reference/values/float_format.h"

// How much the reference takes on. Beyond a limit, these throw NoExpectation.
namespace opcert {

inline constexpr int64_t kMaxElements = int64_t{1} << 28;
inline constexpr int64_t kMaxRank = 64;

// Of one tensor. Every Tensor checks this by itself.
void check_element_count(int64_t count);

// Call before a loop or a table whose size a model sets through something other than a tensor's size, such as
// the taps of all windows. It may have 256 steps for each element that a tensor may have.
void check_work(Real steps);

// Lowers the limit on elements, for this thread and while it lives.
class ElementLimit {
 public:
  explicit ElementLimit(int64_t count);
  ~ElementLimit();
  ElementLimit(const ElementLimit&) = delete;
  ElementLimit& operator=(const ElementLimit&) = delete;

 private:
  int64_t before_;
};

}  // namespace opcert
