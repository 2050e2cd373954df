#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

// What opcert and a worker say to each other. Only the standard library is used, so that a worker
// cross-compiles. Numbers are little-endian; a string, list or optional is a 64-bit count, then its items;
// a structure is its fields in order.
namespace opcert::wire {

// A frame is this, a 64-bit size, and one message. The last byte is the protocol's version.
inline constexpr std::string_view kMagic = "\x89opcert2";
inline constexpr size_t kHeaderBytes = 16;
inline constexpr uint64_t kMaxMessageBytes = uint64_t{1} << 33;

// Types, kinds and statuses are numbered as in opcert/port.h.
struct Tensor {
  int32_t type = 0;
  std::vector<int64_t> dims;
  std::string bytes;
  std::vector<std::string> strings;
  static auto fields(auto& self) { return std::tie(self.type, self.dims, self.bytes, self.strings); }
};

struct Value {
  int32_t kind = 0;
  Tensor tensor;
  std::vector<Value> items;
  static auto fields(auto& self) { return std::tie(self.kind, self.tensor, self.items); }
};

struct Attribute {
  std::string name;
  int32_t type = 0;
  std::vector<float> floats;
  std::vector<int64_t> ints;
  std::vector<std::string> strings;
  std::optional<Tensor> tensor;
  static auto fields(auto& self) {
    return std::tie(self.name, self.type, self.floats, self.ints, self.strings, self.tensor);
  }
};

struct Operand {
  int64_t input_index = -1;
  std::optional<Tensor> constant;
  int32_t type = 0;
  std::optional<std::vector<int64_t>> dims;
  static auto fields(auto& self) { return std::tie(self.input_index, self.constant, self.type, self.dims); }
};

struct Node {
  std::string name;
  std::string domain;
  std::string op_type;
  int64_t opset = 0;
  std::vector<Attribute> attributes;
  std::vector<Operand> inputs;
  std::vector<int64_t> outputs;
  static auto fields(auto& self) {
    return std::tie(self.name, self.domain, self.op_type, self.opset, self.attributes, self.inputs,
                    self.outputs);
  }
};

struct Option {
  std::string key;
  std::string value;
  static auto fields(auto& self) { return std::tie(self.key, self.value); }
};

// The first message to a worker, and its answer.
struct Open {
  std::string port;
  std::vector<Option> options;
  static auto fields(auto& self) { return std::tie(self.port, self.options); }
};

struct Opened {
  // Empty if the port is ready.
  std::string error;
  std::string name;
  std::string version;
  std::string profile;
  static auto fields(auto& self) { return std::tie(self.error, self.name, self.version, self.profile); }
};

// One case, and its answer.
struct Execute {
  std::string model;
  std::optional<Node> node;
  std::vector<Value> inputs;
  int64_t output_count = 0;
  int64_t max_output_bytes = 0;
  int32_t describe = 0;
  // If the answer's status is OK, the model then stays prepared and bound, and Time messages follow.
  int32_t hold = 0;
  static auto fields(auto& self) {
    return std::tie(self.model, self.node, self.inputs, self.output_count, self.max_output_bytes,
                    self.describe, self.hold);
  }
};

// What the worker caught the port doing, whatever status the port gave.
enum Fault : int32_t { kNoFault, kUnwritten, kOverrun, kInputModified, kBadRequest };

struct Executed {
  int32_t status = 0;
  std::string stage;
  std::string message;
  int32_t fault = kNoFault;
  std::string fault_message;
  std::vector<Value> outputs;
  std::string description;
  static auto fields(auto& self) {
    return std::tie(self.status, self.stage, self.message, self.fault, self.fault_message, self.outputs,
                    self.description);
  }
};

// Runs the model that is held at least once, and on until this much time has passed. With a negative time, it
// runs once more as for Execute and is released, and the answer is an Executed.
struct Time {
  int64_t nanoseconds = 0;
  static auto fields(auto& self) { return std::tie(self.nanoseconds); }
};
inline constexpr Time kFinish{-1};
inline constexpr size_t kMaxTimedRuns = 1000;

struct Timed {
  // Of each run, with its synchronisation. Empty if one did not succeed; finishing then tells why.
  std::vector<int64_t> run_nanoseconds;
  // Of the one fetch after them.
  int64_t fetch_nanoseconds = 0;
  static auto fields(auto& self) { return std::tie(self.run_nanoseconds, self.fetch_nanoseconds); }
};

struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// For the messages. to_frame() includes the header; from_payload() takes what follows it.
template <class Message>
std::string to_frame(const Message& message);
template <class Message>
Message from_payload(std::string_view payload);

uint64_t payload_size(std::string_view header);

// The elements of a tensor, if its shape is a possible one.
std::optional<int64_t> element_count(const std::vector<int64_t>& dims);

// Throws Malformed unless the type is known and the data fits the shape.
void check_tensor(const Tensor& tensor);

}  // namespace opcert::wire
