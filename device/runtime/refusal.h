#pragma once

#include <fmt/format.h>
#include <opcert/port.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace npu {

// Why the device will not or cannot go on. It becomes a status at the port's boundary.
class Refusal : public std::runtime_error {
 public:
  Refusal(opcert_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  opcert_status status() const { return status_; }

  // The same refusal, saying where it arose.
  Refusal within(std::string_view place) const;

 private:
  opcert_status status_;
};

[[noreturn]] void throw_refusal(opcert_status status, fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void refuse(opcert_status status, fmt::format_string<Args...> format, Args&&... args) {
  throw_refusal(status, format.get(), fmt::make_format_args(args...));
}

// Refuses the model as invalid unless the condition holds. The arguments are evaluated either way.
template <class... Args>
void check(bool holds, fmt::format_string<Args...> format, Args&&... args) {
  if (!holds) refuse(OPCERT_INVALID, format, std::forward<Args>(args)...);
}

}  // namespace npu
