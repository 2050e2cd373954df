#pragma once

#include <array>
#include <initializer_list>
#include <type_traits>

#include "device/kernels/elementwise/elementwise_arguments.h"
#include "device/kernels/host/host_kernel.h"

// The elementwise kernels work a tile at a time. Broadcasting, conversion, the ragged end and threads are
// dealt with here, so that each function is one loop over dense arrays of the type that it computes in.
namespace npu {

inline constexpr size_t kMaxTileOperands = 3;
// The length of a tile is a multiple of this. The last one is padded.
inline constexpr int64_t kTileQuantum = 16;

struct TileParameters {
  float alpha = 0;
  float beta = 0;
};

struct ElementTile {
  std::array<const void*, kMaxTileOperands> operands;
  void* results;
  size_t length;
  TileParameters parameters;
  // Whether the loop had better stream its results and prefetch its operands. If so, `results` starts a line.
  bool streams;
};

// A loop over one tile, and the types that it reads and writes.
struct TileFunction {
  // Null if there is no such function.
  void (*run)(const ElementTile& tile) = nullptr;
  std::array<DataType, kMaxTileOperands> operand_types{};
  DataType result_type = OPCERT_UNDEFINED;
  // Of one element, as Threads counts it.
  int64_t cost = 1;
};

template <class T>
constexpr DataType tile_type() {
  if (std::is_same_v<T, float>) return OPCERT_FLOAT;
  if (std::is_same_v<T, double>) return OPCERT_DOUBLE;
  if (std::is_same_v<T, int64_t>) return OPCERT_INT64;
  if (std::is_same_v<T, uint64_t>) return OPCERT_UINT64;
  return OPCERT_BOOL;
}

// Refuses the first operand's type if there is no function.
void run_in_tiles(Threads& threads, const TileFunction& function,
                  std::initializer_list<const BroadcastOperand*> operands, const Tensor& output,
                  TileParameters parameters = {});

}  // namespace npu
