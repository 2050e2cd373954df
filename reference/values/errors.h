#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace opcert {

// The model or its inputs break the specification.
struct InvalidModel : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The reference has no answer: the specification gives none, or the operator or size is beyond it.
struct NoExpectation : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A file or an argument cannot be used.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class Error, class... Args>
[[noreturn]] void raise(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

// States a rule of the specification that every valid model obeys.
template <class... Args>
void require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
  if (!holds) raise<InvalidModel>(format, std::forward<Args>(args)...);
}

}  // namespace opcert
