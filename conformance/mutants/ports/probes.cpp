#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <list>

#include "conformance/mutants/ports/mutant.h"
#include "reference/values/errors.h"

// Ports that misbehave in one known way, for the tests of isolation and shrinking.
namespace opcert::mutants {
namespace {

// On the Div cases whose output is empty, and on no others.
Run on_empty_output(const std::function<void(Call&)>& misbehave) {
  return altering([misbehave](Call& call, Value& output) {
    if (output.tensor.size() == 0) misbehave(call);
  });
}

void print_megabytes(size_t count) {
  const std::string line(1 << 20, '\x89');
  for (size_t i = 0; i < count; ++i) std::fwrite(line.data(), 1, line.size(), i % 2 == 0 ? stdout : stderr);
}

void hoard_memory(Call&) {
  // Bounded, so that a broken limit fails its test and spares the machine.
  std::list<std::string> blocks;
  for (int i = 0; i < 64; ++i) blocks.emplace_back(1 << 24, 'x');
  pause();
}

void ask_for_a_huge_output(Call& call) {
  const std::array<int64_t, 2> dims{1 << 20, 1 << 20};
  call.raw_outputs->allocate(call.raw_outputs, 0, OPCERT_FLOAT, dims.data(), dims.size());
}

void spoil_element_17(Call&, Value& output) {
  if (output.tensor.size() > 16) output.tensor.set_real(16, 12345);
}

// So rare that only a large case meets it.
void spoil_rare_quotients(Call&, Value& output) {
  map_elements(output.tensor,
               [](Real quotient) { return quotient > 2000 && quotient < 2500 ? 0 : quotient; });
}

// Wherever it stands in a graph.
void spoil_every_add(Call& call) {
  for (GraphNode& node : call.model.nodes) {
    if (node.op_type == "Add") node.op_type = "Sub";
  }
}

// At a shape that no generator draws.
void spoil_one_shape(Call&, Value& output) {
  if (output.tensor.shape() == Shape{37, 41}) output.tensor.set_real(700, output.tensor.real(700) + 8);
}

void flip_weights(Call& call) {
  Tensor& weights = operand(call, 1);
  const Tensor given = weights;
  for (int64_t i = 0; i < weights.size(); ++i) weights.set_raw(i, given.raw(weights.size() - 1 - i));
}

const DefineMutants<Kind::probe> kProbes({
    {"crashes", "Div", on_empty_output([](Call&) {
       std::puts("last words");
       std::raise(SIGSEGV);
     })},
    {"exits", "Div", on_empty_output([](Call&) { std::exit(0); })},
    {"hangs", "Div", on_empty_output([](Call&) { pause(); })},
    {"floods", "Div", on_empty_output([](Call&) { print_megabytes(40); })},
    {"floods-forever", "Div", on_empty_output([](Call&) { print_megabytes(SIZE_MAX); })},
    {"reads-its-input", "Div",
     on_empty_output([](Call&) { require(std::getchar() == EOF, "there was input"); })},
    {"hoards-memory", "Div", on_empty_output(hoard_memory)},
    {"asks-for-a-huge-output", "Div", on_empty_output(ask_for_a_huge_output)},
    {"has-an-unruly-message", "Div",
     on_empty_output([](Call&) { throw std::runtime_error("\"<b>\x1b[31m\n\xff"); })},
    {"declines-empty-tensors", "Div",
     on_empty_output([](Call&) { throw NoExpectation("no empty tensors"); })},
    {"supports-nothing", "", [](Call&) { throw NoExpectation("not today"); }},
    {"refuses-everything", "", [](Call&) { throw InvalidModel("never"); }},
    {"crashes-on-everything", "", [](Call&) { std::raise(SIGSEGV); }},
    {"hangs-on-everything", "", [](Call&) { pause(); }},
    {"crashes-on-every-div", "Div", [](Call&) { std::raise(SIGSEGV); }},
    {"spoils-element-17", "Div", altering(spoil_element_17)},
    {"spoils-rare-quotients", "Div", altering(spoil_rare_quotients)},
    {"spoils-every-add", "", misreading(spoil_every_add)},
    {"spoils-one-shape", "", altering(spoil_one_shape)},
    {"flips-conv-weights", "Conv", overlooking(flip_weights)},
    {"is-a-little-off", "Div", altering([](Call&, Value& output) {
       map_elements(output.tensor, [](Real x) { return x * (1 - 0x1p-16L); });
     })},
    {"has-a-broken-profile", "", {}, "", "", R"({"default": {"tolerance": 1}})"},
});

}  // namespace
}  // namespace opcert::mutants
