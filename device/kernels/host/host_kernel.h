#pragma once

#include <functional>

#include "device/runtime/backend.h"
#include "device/runtime/refusal.h"

// What a kernel for the CPU is written against.
namespace npu {

// The device's one thread pool.
class Threads {
 public:
  using Work = std::function<void(int64_t begin, int64_t end)>;

  virtual ~Threads() = default;

  // Covers [0, count) with calls of `work`, on several threads if that pays. One item costs about as much
  // as `item_cost` element operations. What `work` throws is thrown here, once all calls have ended.
  // A call from within a `work` stays on its thread.
  virtual void for_ranges(int64_t count, int64_t item_cost, const Work& work) = 0;

  virtual int64_t thread_count() const = 0;
};

template <class T>
T* elements(const Tensor& tensor) {
  return static_cast<T*>(tensor.memory.get());
}

// Each of these calls `action` with a zero of the C++ type that suits `type`, and refuses any other type.
template <class Action>
decltype(auto) with_real_type(DataType type, const Action& action) {
  if (type == OPCERT_FLOAT) return action(float{});
  if (type == OPCERT_DOUBLE) return action(double{});
  refuse_type(type);
}

// A bool is a uint8_t.
template <class Action>
decltype(auto) with_integer_type(DataType type, const Action& action) {
  if (type == OPCERT_INT8) return action(int8_t{});
  if (type == OPCERT_INT16) return action(int16_t{});
  if (type == OPCERT_INT32) return action(int32_t{});
  if (type == OPCERT_INT64) return action(int64_t{});
  if (type == OPCERT_UINT8 || type == OPCERT_BOOL) return action(uint8_t{});
  if (type == OPCERT_UINT16) return action(uint16_t{});
  if (type == OPCERT_UINT32) return action(uint32_t{});
  if (type == OPCERT_UINT64) return action(uint64_t{});
  refuse_type(type);
}

template <class Action>
decltype(auto) with_number_type(DataType type, const Action& action) {
  return type == OPCERT_FLOAT || type == OPCERT_DOUBLE ? with_real_type(type, action)
                                                       : with_integer_type(type, action);
}

// For kernels that only move elements, of any type: an unsigned word of an element's size.
template <class Action>
decltype(auto) with_element_word(DataType type, const Action& action) {
  struct Word128 {
    uint64_t low, high;
  };
  const size_t bytes = element_bytes(type);
  if (bytes == 1) return action(uint8_t{});
  if (bytes == 2) return action(uint16_t{});
  if (bytes == 4) return action(uint32_t{});
  if (bytes == 8) return action(uint64_t{});
  return action(Word128{});
}

struct HostKernel {
  using Function = void (*)(const std::any& arguments, Threads&);
  Function run;
  // Optional; see Backend::rehearse().
  Function rehearse;
};
void add_host_kernel(std::string_view name, HostKernel kernel);

// For objects at namespace scope: `const RegisterHostKernel<gather> kGather;`
template <auto kRun, auto kRehearse = nullptr>
struct RegisterHostKernel {
  RegisterHostKernel() { add(kRun); }

 private:
  template <class Arguments, auto kFunction>
  static void call(const std::any& arguments, Threads& threads) {
    if constexpr (!std::is_null_pointer_v<decltype(kFunction)>)
      kFunction(std::any_cast<const Arguments&>(arguments), threads);
  }
  template <class Arguments>
  static void add(void (*)(const Arguments&, Threads&)) {
    add_host_kernel(Arguments::kKernel, {call<Arguments, kRun>, call<Arguments, kRehearse>});
  }
};

}  // namespace npu
