// The device on the CPU, behind the port interface.
#include <optional>
#include <span>

#include "device/kernels/host/host_backend.h"
#include "device/kernels/host/streaming.h"
#include "device/port/glue.h"
#include "device/preloading/preloading.h"

namespace npu {
namespace {

constexpr const char* kProfile = R"({
  "default": {"grade": "precise", "flush_to_zero": false, "accumulator": "float", "multiplier_inputs": "float",
              "coordinates": "float"},
  "types": {"double": {"coordinates": "double"}}
})";

struct DeviceOptions : HostOptions {
  std::optional<std::string> preload;
};

DeviceOptions parse_options(std::span<const opcert_option> options) {
  DeviceOptions parsed;
  size_t cache_bytes = 0;
  for (const opcert_option& option : options) {
    const std::string_view key = option.key;
    if (key == "threads") {
      parsed.threads = number_option(key, option.value, 64);
    } else if (key == "isa") {
      parsed.instruction_set = option.value;
    } else if (key == "preload") {
      check(!parsed.preload, "option 'preload' is given twice, but takes one file");
      parsed.preload = option.value;
    } else if (key == "cache_kib") {
      cache_bytes = number_option(key, option.value, 1 << 30) << 10;
    } else {
      check(key == "max_buffer_mib",
            "there is no option '{}', only threads, isa, cache_kib, max_buffer_mib and preload", key);
      parsed.max_buffer_bytes = number_option(key, option.value, 1 << 20) << 20;
    }
  }
  assume_cache_bytes(cache_bytes);
  return parsed;
}

opcert_status open(const opcert_option* options, size_t count, opcert_port** port, opcert_error* error) {
  return guarded(error, [&] {
    const DeviceOptions parsed = parse_options({options, count});
    std::unique_ptr<Backend> backend = make_host_backend(parsed);
    if (parsed.preload) preload_file(*backend, *parsed.preload);
    *port = new opcert_port{std::move(backend)};
  });
}

}  // namespace
}  // namespace npu

const opcert_port_api* opcert_get_port_api() {
  static const auto api =
      npu::port_api("opcert device", npu::open, [](opcert_port*) { return npu::kProfile; });
  return &api;
}
