#include "conformance/worker/port_host.h"

#include <gmock/gmock.h>

#include <cstring>
#include <functional>

namespace opcert::worker {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

using Kernel = std::function<void(const opcert_value* inputs, opcert_outputs* outputs)>;

// The smallest port that the interface allows, around whichever kernel a test sets.
struct TinyPort {
  static inline Kernel kernel;
  static inline const opcert_value* inputs = nullptr;
  static inline const opcert_port_api api{
      .struct_size = sizeof(opcert_port_api),
      .abi_version = OPCERT_ABI_VERSION,
      .prepare = [](opcert_port*, const opcert_model*, opcert_program**, opcert_error*) -> opcert_status {
        return OPCERT_OK;
      },
      .bind = [](opcert_program*, const opcert_value* given, size_t, opcert_error*) -> opcert_status {
        inputs = given;
        return OPCERT_OK;
      },
      .run = [](opcert_program*, opcert_outputs* outputs, opcert_error*) -> opcert_status {
        kernel(inputs, outputs);
        return OPCERT_OK;
      },
      .release = [](opcert_program*) {},
  };
};

wire::Executed execute(const Kernel& kernel) {
  TinyPort::kernel = kernel;
  const wire::Value input{OPCERT_TENSOR, {OPCERT_UINT8, {4}, "abcd"}};
  return PortHost(&TinyPort::api, {})
      .execute({.inputs = {input}, .output_count = 1, .max_output_bytes = 1 << 20});
}

char* allocate(opcert_outputs* outputs, int32_t type, int64_t length) {
  return static_cast<char*>(outputs->allocate(outputs, 0, type, &length, 1));
}

TEST(PortHost, TimedRunsReuseTheirBufferAndTheLastRunGetsAFreshOne) {
  std::vector<char*> buffers;
  TinyPort::kernel = [&](auto, opcert_outputs* outputs) {
    buffers.push_back(allocate(outputs, OPCERT_UINT8, 4));
    // A port that keeps its first result, and computes no more.
    if (buffers.size() == 1) std::memset(buffers[0], 1, 4);
  };
  const PortHost host(&TinyPort::api, {});
  const wire::Execute request{.output_count = 1, .max_output_bytes = 1 << 10};
  HeldModel model = host.hold(request);
  EXPECT_EQ(model.check().fault, wire::kNoFault);
  EXPECT_EQ(model.time(std::chrono::hours(1)).run_nanoseconds.size(), wire::kMaxTimedRuns);
  EXPECT_THAT(buffers, testing::Each(buffers[0]));
  EXPECT_EQ(model.finish().fault, wire::kUnwritten);
}

TEST(PortHost, NoRightValueIsMistakenForPoison) {
  const wire::Executed result = execute([](auto, opcert_outputs* outputs) {
    char* out = allocate(outputs, OPCERT_UINT8, 256);
    for (int i = 0; i < 256; ++i) out[i] = static_cast<char>(i);
  });
  EXPECT_EQ(result.fault, wire::kNoFault);
  EXPECT_EQ(result.outputs.at(0).tensor.bytes.size(), 256);
}

TEST(PortHost, FindsOneUnwrittenElementOfAnyWidth) {
  EXPECT_THAT(execute([](auto, opcert_outputs* out) {
                std::memset(allocate(out, OPCERT_FLOAT, 3), 0, 8);
              }).fault_message,
              HasSubstr("element [2] was never written (1 of 3"));
  EXPECT_THAT(
      execute([](auto, opcert_outputs* out) { *allocate(out, OPCERT_INT2, 3) &= '\xF0'; }).fault_message,
      HasSubstr("element [2] was never written (1 of 3"));
  EXPECT_EQ(execute([](auto, opcert_outputs* out) { allocate(out, OPCERT_STRING, 2); }).fault,
            wire::kUnwritten);
  EXPECT_THAT(execute([](auto, auto) {}).fault_message, HasSubstr("never delivered output 0"));
}

TEST(PortHost, FindsWritesOnEitherSideOfABuffer) {
  EXPECT_THAT(execute([](auto, opcert_outputs* out) {
                std::memset(allocate(out, OPCERT_UINT8, 3), 0, 16);
              }).fault_message,
              HasSubstr("past the end of output 0"));
  EXPECT_THAT(
      execute([](auto, opcert_outputs* out) { allocate(out, OPCERT_UINT8, 0)[-1] ^= 1; }).fault_message,
      HasSubstr("1 bytes before the start"));
}

TEST(PortHost, FindsAModifiedInputEvenIfASecondRunUndoesIt) {
  const wire::Executed result = execute([](const opcert_value* inputs, opcert_outputs* outputs) {
    static_cast<char*>(const_cast<void*>(inputs[0].tensor.data))[2] ^= 1;
    *allocate(outputs, OPCERT_UINT8, 1) = '\xF9';
  });
  EXPECT_EQ(result.fault_message, "it changed input 0, first at byte 2");
}

TEST(PortHost, RefusesImpossibleRequests) {
  const auto rejection = [](int32_t type, int64_t length) {
    return execute(
               [=](auto, opcert_outputs* outputs) { EXPECT_EQ(allocate(outputs, type, length), nullptr); })
        .fault;
  };
  EXPECT_EQ(rejection(OPCERT_FLOAT, -1), wire::kBadRequest);
  EXPECT_EQ(rejection(OPCERT_FLOAT, INT64_MAX), wire::kBadRequest);
  EXPECT_EQ(rejection(99, 1), wire::kBadRequest);
}

TEST(PortHost, BuildsAnOptionalThatHoldsASequence) {
  const wire::Executed result = execute([](auto, opcert_outputs* outputs) {
    outputs->begin_optional(outputs, 0);
    outputs->begin_sequence(outputs, 0);
    *allocate(outputs, OPCERT_UINT8, 1) = 'x';
    *allocate(outputs, OPCERT_UINT8, 1) = 'y';
  });
  EXPECT_EQ(result.outputs.at(0).kind, OPCERT_OPTIONAL);
  EXPECT_EQ(result.outputs.at(0).items.at(0).items.at(1).tensor.bytes, "y");
}

TEST(PortHost, ReadsOnlyAsMuchOfTheTableAsThePortHas) {
  opcert_port_api older = TinyPort::api;
  older.struct_size = offsetof(opcert_port_api, synchronize);
  older.profile = [](opcert_port*) { return "beyond the end"; };
  EXPECT_EQ(PortHost(&older, {}).identity().profile, "");
  older.abi_version = 2;
  EXPECT_THAT([&] { PortHost(&older, {}).identity(); },
              ThrowsMessage<PortUnusable>(HasSubstr("abi_version is 2")));
}

TEST(Wire, RefusesEveryTruncationOfAMessage) {
  const wire::Executed message{
      .stage = "run", .outputs = {{OPCERT_SEQUENCE, {}, {{OPCERT_TENSOR, {OPCERT_STRING, {1}, "", {"x"}}}}}}};
  const std::string payload = wire::to_frame(message).substr(wire::kHeaderBytes);
  EXPECT_EQ(wire::from_payload<wire::Executed>(payload).outputs.at(0).items.at(0).tensor.strings.at(0), "x");
  for (size_t size = 0; size < payload.size(); ++size) {
    EXPECT_THROW(wire::from_payload<wire::Executed>(payload.substr(0, size)), wire::Malformed);
  }
}

}  // namespace
}  // namespace opcert::worker
