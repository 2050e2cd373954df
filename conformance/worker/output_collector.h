#pragma once

#include <map>

#include "conformance/worker/port_arguments.h"

namespace opcert::worker {

// The harness's side of opcert_outputs, for one run. Buffers start out filled with a poison byte.
class OutputCollector {
 public:
  OutputCollector(const wire::Execute& request, char poison);
  OutputCollector(const OutputCollector&) = delete;

  opcert_outputs* interface() { return &interface_; }

  // Empties it for another run, which gets the same buffers back, as they are, if it asks for the same sizes.
  void rewind();

  // A request that made no sense, or a write outside a buffer.
  std::optional<CaughtFault> misuse() const;
  std::optional<CaughtFault> missing_output() const;

  // Whether any element still looks like poison. It may just be a right value that does.
  bool holds_poison() const;
  // The elements that look like poison both here and in a run with other poison were never written.
  std::optional<CaughtFault> unwritten_in_both(const OutputCollector& other) const;

  // Copies the strings, so the port must still hold them. Strings that look like poison are left empty.
  std::vector<wire::Value> values() const;

 private:
  struct Buffer {
    int32_t type;
    std::vector<int64_t> dims;
    int64_t count;
    GuardedBuffer memory;
  };
  struct Output {
    bool optional = false;
    bool sequence = false;
    std::vector<Buffer> buffers;
  };

  Output* output_to_extend(size_t index);
  std::nullptr_t reject(size_t index, const std::string& reason);
  void* allocate(size_t index, int32_t type, const int64_t* dims, size_t rank);
  GuardedBuffer memory_of(size_t bytes);
  opcert_status begin(size_t index, bool Output::* container);
  bool is_poison(const Buffer& buffer, int64_t element) const;
  wire::Value tensor_value(const Buffer& buffer) const;
  std::string name_of(size_t index, size_t item) const;

  opcert_outputs interface_;
  std::vector<Output> outputs_;
  std::multimap<size_t, GuardedBuffer> spare_by_size_;
  int64_t max_bytes_;
  int64_t bytes_left_;
  char poison_;
  std::string first_rejection_;
};

}  // namespace opcert::worker
