#pragma once

#include <opcert/port.h>

#include <deque>

#include "conformance/worker/guarded_buffer.h"
#include "conformance/worker/wire.h"

namespace opcert::worker {

struct CaughtFault {
  wire::Fault kind;
  std::string message;
};

// A request in the form in which a port receives it. The request must outlive this.
class PortArguments {
 public:
  explicit PortArguments(const wire::Execute& request);
  PortArguments(const PortArguments&) = delete;

  const opcert_model& model() const { return model_; }
  const std::vector<opcert_value>& inputs() const { return inputs_; }

  // Whether the port wrote to a tensor that it was given, or next to one.
  std::optional<CaughtFault> tampering() const;

 private:
  struct Lent {
    std::string name;
    GuardedBuffer buffer;
    std::string_view original;
  };

  const char* lend(const std::string& name, std::string_view bytes);
  const std::vector<opcert_string>& strings(const std::vector<std::string>& source);
  opcert_tensor tensor(const std::string& name, const wire::Tensor& source);
  opcert_value value(const std::string& name, const wire::Value& source);
  void build_node(const wire::Node& source);

  // Deques, because the structures below point into them.
  std::deque<Lent> lent_;
  std::deque<std::vector<opcert_string>> strings_;
  std::deque<std::vector<opcert_value>> items_;
  std::deque<opcert_tensor> tensors_;
  std::vector<opcert_attribute> attributes_;
  std::vector<opcert_operand> operands_;
  opcert_node node_{};
  opcert_model model_{};
  std::vector<opcert_value> inputs_;
};

}  // namespace opcert::worker
