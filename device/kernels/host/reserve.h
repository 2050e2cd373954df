#pragma once

#include <cstddef>
#include <map>

namespace npu {

// One stretch of memory whose pages are all present. It hands out the lowest gap that fits, so whenever it is
// empty, the same requests get the same places: a run that fitted once always will, and it need only be as
// large as the largest run.
class Reserve {
 public:
  // It grows, up to `limit`, until stop_growing().
  explicit Reserve(size_t limit);
  Reserve(const Reserve&) = delete;
  Reserve& operator=(const Reserve&) = delete;
  ~Reserve();

  // Null if there is no room.
  void* take(size_t bytes);
  void give_back(void* buffer);

  void stop_growing();
  bool is_growing() const { return is_growing_; }
  size_t capacity() const { return capacity_; }

 private:
  std::byte* start_;
  size_t capacity_;
  size_t present_ = 0;
  bool is_growing_ = true;
  std::map<size_t, size_t> taken_by_offset_;
};

}  // namespace npu
