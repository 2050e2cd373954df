#include <gmock/gmock.h>

#include <set>

#include "device/kernels/host/host_backend.h"
#include "device/parser/text_models_test.h"

// What a model's results do not show: when its kernels run, and which memory they use.
namespace npu {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class WatchedBackend final : public Backend {
 public:
  Memory allocate(size_t bytes) override {
    Memory memory = host_->allocate(bytes);
    buffers.insert(memory.get());
    return memory;
  }
  Memory upload(const void* host, size_t bytes) override { return host_->upload(host, bytes); }
  void download(void* host, const Memory& memory, size_t bytes) override {
    host_->download(host, memory, bytes);
  }
  void rehearse(const Launch& launch) override {
    rehearsed.push_back(launch.kernel);
    host_->rehearse(launch);
  }
  void launch(const Launch& launch) override {
    launched.push_back(launch.kernel);
    host_->launch(launch);
  }
  void synchronize() override {}

  std::set<void*> buffers;
  std::vector<std::string_view> rehearsed;
  std::vector<std::string_view> launched;

 private:
  std::unique_ptr<Backend> host_ = make_host_backend();
};

class Programs : public testing::Test {
 protected:
  LoweredModel lower(std::string_view text) { return lower_text(21, text, backend_); }

  // Of a model with one float input and one float output.
  std::vector<double> run(const LoweredModel& model, const Dims& dims, float value) {
    Executor executor(backend_);
    const Tensor input = executor.upload(OPCERT_FLOAT, dims, std::vector(volume(dims), value));
    return executor.read_reals(std::get<Tensor>(model.graph.run(executor, {input})[0]));
  }

  WatchedBackend backend_;
};

TEST_F(Programs, FoldConstantsOnceAndKeepOnlyWhatIsStillRead) {
  const LoweredModel model =
      lower("m (float[n] x) => (float[n] y) <float w = {9}> { r = Sqrt(w) y = Add(x, r) }");
  EXPECT_EQ(backend_.launched.size(), 1);
  EXPECT_FALSE(model.graph.constants[model.graph.steps[0].inputs[0].slot]);
  EXPECT_THAT(run(model, {1}, 1), ElementsAre(4));
  EXPECT_THAT(run(model, {2}, 2), ElementsAre(5, 5));
  EXPECT_EQ(backend_.launched.size(), 3);
}

TEST_F(Programs, DoNotRefuseForABranchThatIsNotTaken) {
  const LoweredModel model = lower(R"(m (float x) => (float y) <int64[1] shape = {7}, float w = {1}> {
      c = Less(x, w)
      y = If<then_branch = a () => (float t) { t = Neg(x) },
             else_branch = b () => (float e) { [wrong] e = Reshape(w, shape) }>(c) })");
  EXPECT_THAT(run(model, {}, -3), ElementsAre(3));
  EXPECT_THAT([&] { run(model, {}, 3); }, ThrowsMessage<Refusal>(HasSubstr("Reshape node 'wrong'")));
}

TEST_F(Programs, RunAChainInTwoBuffers) {
  const LoweredModel model = lower(R"(m (float[n,n] x) => (float[n,n] y) {
      a = Transpose(x) b = Transpose(a) c = Transpose(b) d = Transpose(c) y = Transpose(d) })");
  for (int repeat = 0; repeat < 2; ++repeat) EXPECT_EQ(run(model, {300, 300}, 2).back(), 2);
  EXPECT_EQ(backend_.buffers.size(), 2);
}

TEST_F(Programs, RunElementwiseStepsInTheBufferOfAnOperandThatDies) {
  const LoweredModel model = lower(R"(m (float[n] x) => (float[1,n] y) {
      a = Neg(x) b = Mul(a, a) c = Flatten<axis = 0>(b) y = Sub(x, c) })");
  EXPECT_THAT(run(model, {100'000}, 3), testing::Each(-6));
  EXPECT_EQ(backend_.buffers.size(), 1);
}

TEST_F(Programs, OverwriteNothingThatIsStillHeld) {
  // Each would give 0 if its Neg were done in place.
  for (const std::string nodes : {"b = Neg(a) y = Sub(a, b)", "v = Identity(a) b = Neg(v) y = Sub(a, b)",
                                  "v = Identity(a) b = Neg(a) y = Sub(v, b)",
                                  "s = SequenceConstruct(a) b = Neg(a) v = SequenceAt(s, zero) y = Sub(v, b)",
                                  R"(b = If<then_branch = p () => (float[1] t) { t = Neg(a) },
                  else_branch = q () => (float[1] e) { e = Abs(a) }>(yes) y = Sub(a, b))"}) {
    const LoweredModel model = lower(R"(m (float[n] x) => (float[n] y) <int64 zero = {0}> {
        yes = Equal(x, x) a = Abs(x) )" +
                                     nodes + "}");
    EXPECT_THAT(run(model, {1}, -3), ElementsAre(6)) << nodes;
  }
}

TEST_F(Programs, OverwriteNeitherTheirInputsNorTheirConstants) {
  const LoweredModel model = lower("m (float[n] x) => (float[n] y) <float[1] w = {2}> { y = Mul(w, x) }");
  Executor executor(backend_);
  const Value input = executor.upload(OPCERT_FLOAT, {1}, std::vector{3.0F});
  for (int repeat = 0; repeat < 2; ++repeat)
    EXPECT_THAT(executor.read_reals(std::get<Tensor>(model.graph.run(executor, {input})[0])), ElementsAre(6));
}

TEST_F(Programs, LaunchNothingToChangeAShape) {
  const LoweredModel model = lower(R"(m (float[n,2] x) => (float[n,2] y) <int64[1] axes = {0}> {
      s = Shape(x) a = Flatten<axis = 0>(x) b = Squeeze(a, axes) c = Unsqueeze(b, axes) d = Identity(c)
      y = Reshape(d, s) })");
  EXPECT_EQ(run(model, {3, 2}, 5).size(), 6);
  EXPECT_THAT(backend_.launched, IsEmpty());
  EXPECT_THAT(backend_.buffers, IsEmpty());
}

TEST_F(Programs, AreRehearsedThroughArithmeticOnShapesIfTheirInputIsFixed) {
  constexpr std::string_view kBody = R"( x) => (float[3,1] y) <float[2,1] w = {1, 2}, int64 one = {1}> {
      s = Shape(x) t = Mul(s, one) r = Reshape(x, t) y = MatMul(r, w) })";
  const Program open(lower("m (float[n,2]" + std::string(kBody)), backend_);
  EXPECT_THAT(backend_.rehearsed, IsEmpty());
  const Program fixed(lower("m (float[3,2]" + std::string(kBody)), backend_);
  EXPECT_THAT(backend_.rehearsed, ElementsAre("MatMul"));
}

TEST_F(Programs, GiveAFunctionItsCallersAttributeOrElseItsDefault) {
  const LoweredModel model = lower(R"(m (float x) => (float y) { a = local.F<slope = 5.0>(x) y = local.F(a) }
      <domain: "local", opset_import: ["": 21]> F <slope: float = 3.0> (a) => (b) { b = LeakyRelu<alpha: float = @slope>(a) })");
  EXPECT_THAT(run(model, {}, -1), ElementsAre(-15));
}

TEST_F(Programs, AreNotRehearsedForAVastDeclaredInput) {
  const auto prepare = [&](const std::string& shape, const std::string& nodes) {
    const Program program(lower("m (float[" + shape + R"(] x) => (float y)
        <float[1,1] w = {1}, float[2] scales = {2, 1}, int64[2] sizes = {1000000000000, 1}> { )" +
                                nodes + " y = MatMul(t, w) }"),
                          backend_);
  };
  prepare("1099511627776,1099511627776", "t = Transpose(x)");
  prepare("1099511627776,1", R"(t = Resize(x, "", scales))");
  prepare("1,1", R"(t = Resize(x, "", "", sizes))");
  EXPECT_THAT(backend_.rehearsed, IsEmpty());
}

TEST_F(Programs, AreRehearsedThroughANearestResize) {
  const Program program(lower(R"(m (float[1,1,2,2] x) => (float[1,1,4,4] y)
      <float[4] scales = {1, 1, 2, 2}, float[1,1,1,1] w = {3}> {
      t = Resize<coordinate_transformation_mode = "asymmetric", nearest_mode = "floor">(x, "", scales)
      y = Conv(t, w) })"),
                        backend_);
  EXPECT_THAT(backend_.rehearsed, ElementsAre("IndexGather", "Conv"));
}

TEST_F(Programs, RefuseAFunctionThatCallsItself) {
  constexpr std::string_view kText = R"(m (float x) => (float y) { y = local.F(x) }
      <domain: "local", opset_import: ["local": 1]> F (a) => (b) { b = local.F(a) })";
  EXPECT_THAT([&] { lower(kText); }, ThrowsMessage<Refusal>(HasSubstr("nest more than 64 deep")));
}

}  // namespace
}  // namespace npu
