#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opcert::worker {

// Memory for a port, aligned to 64 bytes and fenced on both sides by bytes that it must not change.
class GuardedBuffer {
 public:
  GuardedBuffer(size_t size, char fill);
  explicit GuardedBuffer(std::string_view contents);
  // A copy would lose the alignment.
  GuardedBuffer(const GuardedBuffer&) = delete;
  GuardedBuffer(GuardedBuffer&&) = default;

  char* data() { return storage_.data() + start_; }
  std::string_view contents() const { return {storage_.data() + start_, size_}; }

  // Where the fence was written to, if it was: "3 bytes past the end".
  std::optional<std::string> breach() const;

 private:
  std::vector<char> storage_;
  size_t start_;
  size_t size_;
};

}  // namespace opcert::worker
