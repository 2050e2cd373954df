#pragma once

#include <opcert/port.h>

#include "conformance/worker/held_model.h"

namespace opcert::worker {

// A port could not be loaded or opened.
struct PortUnusable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The library stays loaded for the life of the process.
const opcert_port_api* load_port_library(const std::string& path);

// An open port.
class PortHost {
 public:
  PortHost(const opcert_port_api* api, const std::vector<wire::Option>& options);
  PortHost(const PortHost&) = delete;
  ~PortHost();

  wire::Opened identity() const;
  wire::Executed execute(const wire::Execute& request) const;
  // The request must outlive the result.
  HeldModel hold(const wire::Execute& request) const { return {api_, port_, request}; }

 private:
  // Entries that the port's own header did not have yet are null.
  opcert_port_api api_{};
  opcert_port* port_ = nullptr;
};

}  // namespace opcert::worker
