#include "device/preloading/preloading.h"

#include <gmock/gmock.h>

#include "device/kernels/host/host_backend.h"
#include "device/kernels/host/reserve.h"
#include "device/parser/model_parser.h"
#include "device/preloading/entry_models.h"
#include "device/runtime/preparations.h"
#include "device/runtime/refusal.h"

namespace npu {
namespace {

using preload::Entry;
using testing::HasSubstr;

Entry unary(const std::string& op, const Dims& from, const Dims& to, const std::string& type = "uint8") {
  return {op, {{from, type}}, {{to, type}}};
}

Preparations preparations_of(Backend& backend, const Entry& entry) {
  const auto& counter = dynamic_cast<Preparable&>(backend);
  const Preparations before = counter.preparations();
  StandInOperands operands;
  for (const std::string& model : entry_models(entry)) {
    Program program(parse_model(model.data(), model.size(), backend), backend);
    program.bind(operands.of(entry));
    program.run();
  }
  Preparations made;
  made.add(before, counter.preparations());
  return made;
}

TEST(Preloading, OutlastsUnlistedShapes) {
  const std::vector<Entry> listed{unary("Rotate", {600, 600, 3}, {600, 600, 3}),
                                  unary("Reduce", {500, 500, 3}, {500, 3}),
                                  unary("Exp", {300, 700}, {300, 700}, "float")};
  for (const bool preloads : {false, true}) {
    const auto backend = make_host_backend({.threads = 2});
    if (preloads) preload_entries(*backend, listed);
    EXPECT_EQ(preparations_of(*backend, listed[0]).thread_pools, preloads ? 0 : 1);
    for (const Entry& entry : listed) {
      preparations_of(*backend, unary("Sqr", {400, 300}, {400, 300}));
      EXPECT_EQ(preparations_of(*backend, unary("Sqr", {4000, 3000}, {4000, 3000})).fresh_buffers, 1);
      // So much at once makes the pool let go of all its idle buffers.
      backend->allocate(size_t{1} << 28);
      EXPECT_EQ(preparations_of(*backend, entry).text() == "none", preloads) << entry.op;
    }
  }
}

TEST(Preloading, RefusesWhatIsAboveItsLimitBeforeItRunsAnything) {
  const auto backend = make_host_backend();
  const Entry small = unary("Sqr", {400, 400}, {400, 400});
  const std::vector<Entry> listed{small, unary("Tile", {1}, {2}), unary("Tile", {1, 1}, {1 << 30, 1 << 30})};
  EXPECT_THAT(
      [&] { preload_entries(*backend, listed); },
      testing::ThrowsMessage<Refusal>(HasSubstr("Tile, entry 1: a tensor of 1152921504606846976 bytes")));
  EXPECT_EQ(dynamic_cast<Preparable&>(*backend).preparations().text(), "none");
}

TEST(Preloading, RefusesARunWhoseBuffersTogetherAreAboveTheLimit) {
  const auto backend = make_host_backend();
  const auto runs = [&] {
    const Memory first = backend->allocate(3 << 20);
    backend->allocate(2 << 20);
  };
  EXPECT_THAT([&] { dynamic_cast<Preparable&>(*backend).keep_memory_for(runs, 4 << 20); },
              testing::ThrowsMessage<Refusal>(HasSubstr("limit of 4194304")));
}

TEST(Reserves, AreAsLargeAsTheLargestRunAndNotAsAllOfThem) {
  Reserve reserve(size_t{1} << 30);
  for (size_t bytes = 1 << 16; bytes < 3 << 20; bytes += 40'000) {
    auto* first = static_cast<char*>(reserve.take(bytes));
    auto* second = static_cast<char*>(reserve.take(bytes));
    EXPECT_GE(second, first + bytes);
    reserve.give_back(first);
    EXPECT_EQ(reserve.take(bytes - 100), first);
    reserve.give_back(first);
    reserve.give_back(second);
  }
  reserve.stop_growing();
  EXPECT_EQ(reserve.capacity(), 6 << 20);
  EXPECT_NE(reserve.take(5 << 20), nullptr);
  EXPECT_EQ(reserve.take(1 << 20), nullptr);
}

}  // namespace
}  // namespace npu
