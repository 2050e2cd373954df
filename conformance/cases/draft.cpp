#include "conformance/cases/draft.h"

#include <algorithm>

#include "reference/engine/operator.h"

namespace opcert {
namespace {

// Imported beside another domain. Old enough for any runtime, and new enough for bfloat16.
constexpr int64_t kCompanionOpset = 13;

auto& generators() {
  static std::map<std::pair<std::string_view, std::string_view>, Generator> by_operator;
  return by_operator;
}

}  // namespace

Draft::Draft(const Schema& schema, int64_t opset, CellType cell, Theme theme, Choices& choices)
    : schema_(schema), cell_(cell), theme_(theme), choices_(choices) {
  model.opsets[std::string(kOnnxDomain)] = kCompanionOpset;
  model.opsets[schema.domain] = opset;
  model.nodes.push_back({.name = "node", .domain = schema.domain, .op_type = schema.name});
  output();
}

std::string Draft::name_next(std::vector<std::string>& names, const std::vector<Parameter>& parameters) {
  const size_t last = parameters.size() - 1;
  const bool variadic = names.size() >= last && parameters.at(last).count == Parameter::Count::variadic;
  std::string name = variadic ? fmt::format("{}_{}", parameters[last].name, names.size() - last)
                              : parameters.at(names.size()).name;
  while (std::ranges::count(node().inputs, name) + std::ranges::count(node().outputs, name) > 0) name += '_';
  return names.emplace_back(std::move(name));
}

void Draft::output() { model.outputs.push_back({.name = name_next(node().outputs, schema_.outputs)}); }

void Draft::omit_first_output() {
  node().outputs[0].clear();
  model.outputs.erase(model.outputs.begin());
}

void Draft::finish() {
  if (!opens_output_lengths_) return;
  for (NamedType& declared : model.outputs) declared.type.shape = Shape{-1};
}

int64_t Draft::between(std::string_view label, int64_t lowest, int64_t highest) {
  return lowest + static_cast<int64_t>(choices_.below(label, highest - lowest + 1));
}

double Draft::fraction(std::string_view label) {
  // A prime, so that no format holds the fraction exactly.
  constexpr int64_t kSteps = 10007;
  return static_cast<double>(between(label, 0, kSteps)) / kSteps;
}

ElementType Draft::type_for(const std::string& constraint) {
  return pick(constraint, schema_.constraint(constraint)->types()).element;
}

int64_t Draft::tail_length() {
  const int64_t width = pick<int64_t>("vector width", {4, 8, 16, 32, 64, 128});
  return width + pick<int64_t>("tail", {1, 0, -1, width / 2 + 1});
}

Shape Draft::shape(int64_t lowest_rank, int64_t highest_rank) {
  if (is(Theme::sweep)) {
    Shape dims(std::max<int64_t>(lowest_rank, 1), 1);
    dims.back() = int64_t{1} << 16;
    return dims;
  }
  if (is(Theme::typical)) {
    Shape dims(std::clamp<int64_t>(pick("rank", {4, 4, 3, 2}), lowest_rank, highest_rank));
    for (int64_t& dim : dims) dim = pick("dim", {4, 8, 3, 2});
    dims.front() = between("batch", 1, 2);
    return dims;
  }
  const bool needs_an_axis = is(Theme::empty) || is(Theme::tails) || is(Theme::large);
  const int64_t rank = between("rank", std::max<int64_t>(lowest_rank, needs_an_axis ? 1 : 0), highest_rank);
  Shape dims(rank);
  const int64_t longest = rank > 4 || is(Theme::tails) ? 3 : 5;
  for (int64_t& dim : dims) dim = between("dim", 1, longest);
  if (is(Theme::empty)) dims[between("empty axis", 0, rank - 1)] = 0;
  if (is(Theme::tails))
    dims[one_in("tail elsewhere", 4) ? between("tail axis", 0, rank - 1) : rank - 1] = tail_length();
  if (is(Theme::large)) {
    const int64_t wanted = between("elements", 70'000, 100'000);
    for (int64_t axis = rank - 1; element_count(dims) < wanted; axis = (axis + rank - 1) % rank) {
      dims[axis] += 1 + dims[axis] / 4;
    }
  }
  return dims;
}

Tensor Draft::filled(std::string_view label, ElementType type, const Shape& shape, Fill fill) {
  const uint64_t seed = choices_.below(std::string(label) + " seed", uint64_t{1} << 32);
  return make_tensor(type, shape, fill, mix(seed, label));
}

Random Draft::random(std::string_view label) {
  return Random(mix(choices_.below(std::string(label) + " seed", uint64_t{1} << 32), label));
}

Tensor Draft::distinct(ElementType type, const Shape& shape) {
  const Fill fill =
      is(Theme::special) ? Fill::special : pick("data", {Fill::counting, Fill::wide, Fill::wide});
  return filled("data", type, shape, fill);
}

Tensor Draft::numbers(std::string_view label, ElementType type, const Shape& shape) {
  if (is(Theme::sweep)) return filled(label, type, shape, Fill::every_pattern);
  const Fill fill = is(Theme::exact)     ? Fill::small_whole
                    : is(Theme::special) ? pick(label, {Fill::special, Fill::special, Fill::wide, Fill::tiny})
                    : is_float(type)     ? Fill::ordinary
                                         : pick(label, {Fill::ordinary, Fill::wide});
  return filled(label, type, shape, fill);
}

void Draft::add_input(Tensor tensor, int64_t constant_one_in) {
  const std::string name = name_next(node().inputs, schema_.inputs);
  if (one_in(name + " is constant", constant_one_in)) {
    model.initializers.emplace(name, std::move(tensor));
  } else {
    model.inputs.push_back({.name = name});
    inputs.emplace_back(std::move(tensor));
  }
}

std::string Draft::run_time_input(Value value) {
  model.inputs.push_back({.name = name_next(node().inputs, schema_.inputs)});
  inputs.push_back(std::move(value));
  return model.inputs.back().name;
}

const AttributeValue& Draft::default_of(std::string_view name) const {
  const AttributeSchema* attribute = schema_.attribute(name);
  if (attribute == nullptr || !attribute->default_value) {
    raise<std::logic_error>("{} has no default for '{}'", schema_.name, name);
  }
  return *attribute->default_value;
}

void Draft::attribute_or_default(const std::string& name, const AttributeValue& value) {
  if (schema_.attribute(name)->default_value != value || one_in(name + " is written", 2))
    attribute(name, value);
}

const Generator* find_generator(const Schema& schema) {
  const auto found = generators().find({schema.domain, schema.name});
  return found == generators().end() || find_operator(schema) == nullptr ? nullptr : &found->second;
}

DefineGenerators::DefineGenerators(const std::vector<Generator>& list) {
  for (const Generator& generator : list)
    generators().emplace(std::pair(generator.domain, generator.name), generator);
}

DefineGenerator::DefineGenerator(Generator generator) {
  const std::pair key(generator.domain, generator.name);
  generators().emplace(key, std::move(generator));
}

}  // namespace opcert
