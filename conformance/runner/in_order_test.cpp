#include "conformance/runner/in_order.h"

#include <gtest/gtest.h>

#include <thread>

namespace opcert {
namespace {

TEST(RunInOrder, CommitsEveryRecordInOrderHoweverTheyFinish) {
  int64_t next = 0;
  run_in_order(
      4,
      [](uint64_t index, size_t) -> std::optional<CaseRecord> {
        if (index % 50 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
        return index < 500 ? std::optional(CaseRecord{.opset = static_cast<int64_t>(index)}) : std::nullopt;
      },
      [&](const CaseRecord& record, size_t) { EXPECT_EQ(record.opset, next++); });
  EXPECT_EQ(next, 500);
}

TEST(RunInOrder, AnErrorEndsAnEndlessRun) {
  const auto commit = [](const CaseRecord&, size_t) { throw std::runtime_error("the disk is full"); };
  EXPECT_THROW(run_in_order(
                   3, [](uint64_t, size_t) { return std::optional(CaseRecord{}); }, commit),
               std::runtime_error);
}

}  // namespace
}  // namespace opcert
