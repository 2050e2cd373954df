#include "device/cuda/backend/cuda_backend.h"

#include <cstring>

#include "device/cuda/backend/copy_queue.h"
#include "device/cuda/backend/launches.h"
#include "device/runtime/refusal.h"

namespace npu::cuda {
namespace {

// Launchers read shapes, scales and split lists. A tensor this small stays on the host too, so that reading
// it does not make run() wait for the GPU.
constexpr size_t kMaxKeptBytes = 1024;

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(std::shared_ptr<Gpu> gpu) : stream_(std::move(gpu)) {}

  Memory allocate(size_t bytes) override { return stream_.allocate(bytes); }

  Memory upload(const void* host, size_t bytes) override {
    if (bytes == 0) return allocate(0);
    return bytes <= kMaxKeptBytes ? stream_.upload_and_keep(host, bytes) : stream_.upload(host, bytes);
  }

  void download(void* host, const Memory& memory, size_t bytes) override {
    if (bytes == 0) return;
    if (const char* kept = stream_.kept_bytes(memory.get(), bytes)) {
      std::memcpy(host, kept, bytes);
      return;
    }
    copies_.flush();
    stream_.download(host, memory.get(), bytes);
  }

  Format feature_format() const override { return Format::NC1HWC0; }

  // No kernel packs weights.
  void rehearse(const Launch&) override {}

  void launch(const Launch& launch) override {
    if (const auto* copy = std::any_cast<StridedCopyArguments>(&launch.arguments)) return copies_.add(*copy);
    copies_.flush();
    if (!(try_as<BinaryArguments>(launch) || try_as<DivideArguments>(launch) ||
          try_as<CastArguments>(launch) || try_as<IndexGatherArguments>(launch) ||
          try_as<RoiAlignArguments>(launch)))
      refuse(OPCERT_UNSUPPORTED, "the CUDA port does not have it");
  }

  void synchronize() override {
    copies_.flush();
    stream_.wait();
  }

 private:
  template <class Arguments>
  bool try_as(const Launch& launch) {
    const auto* arguments = std::any_cast<Arguments>(&launch.arguments);
    if (arguments != nullptr) enqueue(stream_, *arguments);
    return arguments != nullptr;
  }

  Stream stream_;
  CopyQueue copies_{stream_};
};

}  // namespace

std::unique_ptr<Backend> make_backend(std::shared_ptr<Gpu> gpu) {
  return std::make_unique<CudaBackend>(std::move(gpu));
}

}  // namespace npu::cuda
