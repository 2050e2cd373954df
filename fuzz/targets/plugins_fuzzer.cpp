// The device's parser plugins, and its launchers and kernels on whatever they accept.
#include "device/kernels/host/host_backend.h"
#include "device/kernels/image/roi_align.h"
#include "device/parser/model_parser.h"
#include "device/runtime/program.h"
#include "device/runtime/refusal.h"

namespace npu {
namespace {

// The CPU, with too little memory and patience for valid models that are merely large.
class SmallBackend final : public Backend {
 public:
  Memory allocate(size_t bytes) override {
    count_buffer();
    return host_->allocate(bytes);
  }
  Memory upload(const void* host, size_t bytes) override {
    count_buffer();
    return host_->upload(host, bytes);
  }
  void download(void* host, const Memory& memory, size_t bytes) override {
    host_->download(host, memory, bytes);
  }
  void synchronize() override {}
  void rehearse(const Launch& launch) override { host_->rehearse(launch); }

  void launch(const Launch& launch) override {
    const auto* roi_align = std::any_cast<RoiAlignArguments>(&launch.arguments);
    if (roi_align != nullptr && roi_align->op.sample_num > 16)
      refuse(OPCERT_ERROR, "too many samples for a fuzzer");
    host_->launch(launch);
  }

 private:
  void count_buffer() {
    if (++allocations_ > 4096) refuse(OPCERT_ERROR, "too many buffers for a fuzzer");
  }

  std::unique_ptr<Backend> host_ = make_host_backend({.threads = 1, .max_buffer_bytes = 1 << 16});
  int allocations_ = 0;
};

}  // namespace
}  // namespace npu

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  npu::SmallBackend backend;
  try {
    // The seeds have their inputs as initializers, so they run without any being bound.
    npu::Program program(npu::parse_model(data, size, backend), backend);
    program.bind({});
    program.run();
    program.describe();
  } catch (const npu::Refusal&) {
    return 0;
  }
  return 0;
}
