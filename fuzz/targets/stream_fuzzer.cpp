// The stream between opcert and a worker, as each end reads it.
#include "conformance/runner/port_client.h"
#include "conformance/worker/port_arguments.h"

namespace opcert {
namespace {

template <class Message, class Use>
void receive(std::string_view payload, const Use& use) {
  try {
    const auto message = wire::from_payload<Message>(payload);
    use(message);
  } catch (const wire::Malformed&) {
    return;
  }
}

}  // namespace
}  // namespace opcert

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace opcert;
  const std::string_view payload(reinterpret_cast<const char*>(data), size);
  receive<wire::Open>(payload, [](const wire::Open& open) { wire::to_frame(open); });
  receive<wire::Opened>(payload, [&](const wire::Opened&) { wire::payload_size(payload); });
  receive<wire::Execute>(payload, [](const wire::Execute& request) {
    if (worker::PortArguments(request).tampering()) std::abort();
  });
  receive<wire::Executed>(payload, execution_from);
  return 0;
}
