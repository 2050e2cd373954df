#pragma once

// The runtime is chosen by an option, so it is loaded by hand.
#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>
#include <opcert/port.h>

#include <optional>
#include <span>
#include <string>

namespace ort_adapter {

// An ONNX Runtime, loaded and set up as the port options say.
class Runtime {
 public:
  explicit Runtime(std::span<const opcert_option> options);

  Ort::Session compile(const opcert_model& model) const {
    return {*env_, model.proto, model.proto_size, *session_options_};
  }

  // That of the library last loaded.
  static const char* version();

 private:
  // Even a null one calls into the library when it is destroyed, so these exist only once that is loaded.
  std::optional<Ort::Env> env_;
  std::optional<Ort::SessionOptions> session_options_;
};

// Whether the error is the runtime's way of saying that it lacks something.
bool means_unsupported(const Ort::Exception& error);

}  // namespace ort_adapter
