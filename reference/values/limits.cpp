#include "reference/values/limits.h"

#include <algorithm>

#include "reference/values/errors.h"

namespace opcert {
namespace {

constexpr int64_t kStepsPerElement = 256;

thread_local int64_t element_limit = kMaxElements;

}  // namespace

void check_element_count(int64_t count) {
  if (count > element_limit)
    raise<NoExpectation>("{} elements are above the limit of {}", count, element_limit);
}

void check_work(Real steps) {
  const int64_t limit = element_limit * kStepsPerElement;
  if (steps > limit) raise<NoExpectation>("{:.3g} steps are above the limit of {}", steps, limit);
}

ElementLimit::ElementLimit(int64_t count)
    : before_(std::exchange(element_limit, std::min(count, element_limit))) {}

ElementLimit::~ElementLimit() { element_limit = before_; }

}  // namespace opcert
