#include "device/cuda/backend/stream.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "device/runtime/refusal.h"

namespace npu::cuda {
namespace {

constexpr size_t kMaxRecentTables = 16;
// A program that never waits must not pile the host's copies up.
constexpr size_t kMaxBeingCopied = 256;

}  // namespace

Stream::~Stream() {
  try {
    gpu_->wait();
  } catch (const Refusal&) {
    // Nothing is in flight after a failure either, and nobody is left to tell.
    return;
  }
}

template <class Call>
void Stream::naming_launches(const Call& call) {
  try {
    call();
  } catch (const Refusal& refusal) {
    if (launched_.empty()) throw;
    refuse(refusal.status(), "{}; launched since the last wait: {}", refusal.what(),
           fmt::join(std::exchange(launched_, {}), ", "));
  }
}

Memory Stream::allocate(size_t bytes) {
  // Null memory means a rehearsal, so an empty tensor has some too.
  void* address = nullptr;
  naming_launches([&] { address = gpu_->allocate(std::max<size_t>(bytes, 1)); });
  return {address, [gpu = gpu_](void* freed) { gpu->free(freed); }};
}

Memory Stream::upload(const void* host, size_t bytes) {
  Memory memory = allocate(bytes);
  naming_launches([&] { gpu_->copy_in(memory.get(), host, bytes); });
  wait();
  return memory;
}

std::shared_ptr<Stream::Kept> Stream::start_copy(std::string_view bytes) {
  if (being_copied_.size() == kMaxBeingCopied) wait();
  auto kept = std::make_shared<Kept>(Kept{std::string(bytes), allocate(bytes.size())});
  being_copied_.push_back(kept);
  naming_launches([&] { gpu_->copy_in(kept->device.get(), kept->host.data(), bytes.size()); });
  return kept;
}

Memory Stream::upload_and_keep(const void* host, size_t bytes) {
  const auto kept = start_copy({static_cast<const char*>(host), bytes});
  kept_by_address_[reinterpret_cast<uintptr_t>(kept->device.get())] = kept;
  return {kept, kept->device.get()};
}

Memory Stream::upload_table(const void* host, size_t bytes) {
  const std::string_view wanted(static_cast<const char*>(host), bytes);
  for (const auto& table : recent_tables_) {
    if (table->host == wanted) return table->device;
  }
  recent_tables_.push_front(start_copy(wanted));
  if (recent_tables_.size() > kMaxRecentTables) recent_tables_.pop_back();
  return recent_tables_.front()->device;
}

Stream::KeptByAddress::const_iterator Stream::find_kept(const void* device, size_t bytes) const {
  const auto address = reinterpret_cast<uintptr_t>(device);
  // A freed buffer's entry may lie inside a live buffer.
  for (auto entry = kept_by_address_.upper_bound(address); entry != kept_by_address_.begin();) {
    if (const auto kept = (--entry)->second.lock())
      return address - entry->first + bytes <= kept->host.size() ? entry : kept_by_address_.end();
  }
  return kept_by_address_.end();
}

const char* Stream::kept_bytes(const void* device, size_t bytes) const {
  const auto entry = find_kept(device, bytes);
  if (entry == kept_by_address_.end()) return nullptr;
  return entry->second.lock()->host.data() + (reinterpret_cast<uintptr_t>(device) - entry->first);
}

void Stream::forget_kept_bytes(const void* device) {
  if (const auto entry = find_kept(device, 1); entry != kept_by_address_.end()) kept_by_address_.erase(entry);
}

void Stream::download(void* host, const void* device, size_t bytes) {
  naming_launches([&] { gpu_->copy_out(host, device, bytes); });
  wait();
}

void Stream::launch_number(std::string_view name, size_t kernel, const void* arguments, int64_t threads) {
  const int64_t blocks = divide_up(threads, kThreadsPerBlock);
  if (blocks > kMaxBlocks) refuse(OPCERT_UNSUPPORTED, "{} needs more blocks than a grid has", name);
  if (std::ranges::count(launched_, name) == 0) launched_.push_back(name);
  naming_launches([&] { gpu_->launch(kernel, arguments, static_cast<uint32_t>(blocks)); });
}

void Stream::wait() {
  const auto copied = std::exchange(being_copied_, {});
  try {
    naming_launches([&] { gpu_->wait(); });
  } catch (const Refusal&) {
    // Their copies may not have arrived.
    recent_tables_.clear();
    throw;
  }
  launched_.clear();
  if (!copied.empty())
    std::erase_if(kept_by_address_, [](const auto& entry) { return entry.second.expired(); });
}

}  // namespace npu::cuda
