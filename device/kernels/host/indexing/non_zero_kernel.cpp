#include <array>
#include <cstring>

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/indexing/non_zero.h"

namespace npu {
namespace {

// An element is made of `kParts` words, and is zero if none of them has a bit of `significant`.
template <class Word, size_t kParts = 1>
int64_t list_significant(const FindNonZeroArguments& args, Word significant) {
  const int64_t size = args.input.size();
  const char* input = elements<char>(args.input);
  auto* positions = elements<int64_t>(args.positions);
  int64_t count = 0;
  for (int64_t i = 0; i < size; ++i) {
    std::array<Word, kParts> parts;
    std::memcpy(&parts, input + i * sizeof(parts), sizeof(parts));
    // Writing first and counting afterwards needs no branch.
    positions[count] = i;
    count += ((parts.front() | parts.back()) & significant) != 0 ? 1 : 0;
  }
  return count;
}

// A string's handle has its size, so the text is not read.
int64_t list_strings(const FindNonZeroArguments& args) {
  const int64_t size = args.input.size();
  int64_t count = 0;
  for (int64_t i = 0; i < size; ++i) {
    if (elements<opcert_string>(args.input)[i].size != 0) elements<int64_t>(args.positions)[count++] = i;
  }
  return count;
}

int64_t list_non_zero(const FindNonZeroArguments& args) {
  const DataType type = args.input.type;
  if (type == OPCERT_STRING) return list_strings(args);
  if (type == OPCERT_COMPLEX64) return list_significant<uint32_t, 2>(args, UINT32_MAX >> 1);
  if (type == OPCERT_COMPLEX128) return list_significant<uint64_t, 2>(args, UINT64_MAX >> 1);
  const int sign_bits = kFloats.has(type) ? 1 : 0;
  const size_t bytes = element_bytes(type);
  if (bytes == 1) return list_significant<uint8_t>(args, UINT8_MAX);
  if (bytes == 2) return list_significant<uint16_t>(args, UINT16_MAX >> sign_bits);
  if (bytes == 4) return list_significant<uint32_t>(args, UINT32_MAX >> sign_bits);
  return list_significant<uint64_t>(args, UINT64_MAX >> sign_bits);
}

void find_non_zero(const FindNonZeroArguments& args, Threads&) {
  *elements<int64_t>(args.count) = list_non_zero(args);
}

const RegisterHostKernel<find_non_zero> kFindNonZero;

}  // namespace
}  // namespace npu
