#pragma once

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>

#include "conformance/cases/data.h"
#include "reference/engine/schema.h"

// All that a generator sees.
namespace opcert {

// What a series of cases is after. The helpers below follow it, so most generators need to say little.
enum class Theme {
  basic,    // small shapes, every attribute
  empty,    // a dimension of 0
  tails,    // a length around a vector width
  special,  // extreme values
  exact,    // data and coordinates on which no step rounds, so that ties and sums are judged exactly
  typical,  // the shapes and values of real models, for which ports keep fast paths
  large,    // enough elements to reach threaded paths
  sweep,    // every value of a 16-bit type, at level thorough
  invalid,  // a basic case with one defect
};

// The two lists that many generators have.
inline const std::vector kCoreThemes{Theme::empty, Theme::tails, Theme::special, Theme::large};
inline const std::vector kFullThemes{Theme::empty, Theme::tails,   Theme::special,
                                     Theme::exact, Theme::typical, Theme::large};

// A single-node model in the making.
class Draft {
 public:
  Draft(const Schema& schema, int64_t opset, CellType cell, Theme theme, Choices& choices);

  int64_t version() const { return schema_.since_version; }
  int64_t opset() const { return model.opset(schema_.domain); }
  // Of the cell. For most operators, its element type says all.
  const CellType& cell() const { return cell_; }
  ElementType type() const { return cell_.element; }
  bool is(Theme theme) const { return theme_ == theme; }
  bool knows(std::string_view attribute) const { return schema_.attribute(attribute) != nullptr; }

  // Choices. The lowest number, the first option and `false` are what shrinking moves towards.
  int64_t between(std::string_view label, int64_t lowest, int64_t highest);
  bool one_in(std::string_view label, int64_t count) { return between(label, 1, count) == count; }
  double fraction(std::string_view label);
  template <class T>
  T pick(std::string_view label, const std::vector<T>& options) {
    return options[choices_.below(label, options.size())];
  }
  template <class T>
  T pick(std::string_view label, std::initializer_list<T> options) {
    return pick(label, std::vector<T>(options));
  }
  // One of the types that a secondary constraint of the schema allows.
  ElementType type_for(const std::string& constraint);

  // Shapes and data, as the theme has them.
  Shape shape(int64_t lowest_rank, int64_t highest_rank);
  int64_t tail_length();
  // Elements that are easy to tell apart and use all their bits, for operators that move them.
  Tensor distinct(const Shape& shape) { return distinct(type(), shape); }
  Tensor distinct(ElementType type, const Shape& shape);
  // The same where two tensors of one shape must differ, which counting would not give.
  Tensor varied(std::string_view label, ElementType type, const Shape& shape) {
    return filled(label, type, shape, is(Theme::special) ? Fill::special : Fill::wide);
  }
  // Operands of arithmetic.
  Tensor numbers(std::string_view label, ElementType type, const Shape& shape);
  Tensor numbers(std::string_view label, const Shape& shape) { return numbers(label, type(), shape); }
  // For bulk data that filled() has no pattern for. One choice stands for all of it.
  Random random(std::string_view label);
  Tensor filled(std::string_view label, ElementType type, const Shape& shape, Fill fill);

  // The node's inputs, in order. Either kind may become an initializer; a setting, such as a shape, more
  // often.
  void input(Tensor tensor) { add_input(std::move(tensor), 5); }
  void setting(Tensor tensor) { add_input(std::move(tensor), 2); }
  void omit_input() { node().inputs.emplace_back(); }
  // Never an initializer, so it may be a sequence or an optional. Returns its name.
  std::string run_time_input(Value value);

  // The node starts with its first output. Each call adds the next; a variadic one may be added many times.
  void output();
  void omit_output() { node().outputs.emplace_back(); }
  void omit_first_output();
  // Declares only the ranks of the outputs: for shapes that depend on a reading of the specification.
  void leave_output_lengths_open() { opens_output_lengths_ = true; }
  // Completes the model, once the generator is done.
  void finish();

  void attribute(const std::string& name, AttributeValue value) { node().set(name, std::move(value)); }
  // Gives the attribute one of the values, or leaves it out. Returns the value in force.
  template <class T>
  T optional_attribute(const std::string& name, const std::vector<T>& values) {
    const uint64_t choice = choices_.below(name, values.size() + 1);
    if (choice == 0) return std::get<T>(default_of(name));
    attribute(name, values[choice - 1]);
    return values[choice - 1];
  }
  // False, and no attribute, in versions that lack it.
  bool optional_flag(const std::string& name) {
    return knows(name) && optional_attribute<int64_t>(name, {0, 1}) == 1;
  }
  // Writes the attribute, or now and then leaves it out if `value` is its default.
  void attribute_or_default(const std::string& name, const AttributeValue& value);
  // An axis as a node may spell it: from the front or from the back.
  int64_t spelled_axis(int64_t axis, int64_t rank) { return one_in("negative axis", 2) ? axis - rank : axis; }

  // A value that this version does not allow and that the general defects would not think of.
  void suggest_wrong_value(const std::string& name, AttributeValue value) {
    wrong_values.push_back({name, std::move(value)});
  }

  const Schema& schema() const { return schema_; }
  GraphNode& node() { return model.nodes[0]; }

  Model model;
  Values inputs;
  std::vector<Attribute> wrong_values;

 private:
  const AttributeValue& default_of(std::string_view name) const;
  void add_input(Tensor tensor, int64_t constant_one_in);
  std::string name_next(std::vector<std::string>& names, const std::vector<Parameter>& parameters);

  const Schema& schema_;
  CellType cell_;
  Theme theme_;
  Choices& choices_;
  bool opens_output_lengths_ = false;
};

struct Generator {
  std::string_view domain = kOnnxDomain;
  std::string_view name;
  // Part of every id. Raise it with any change to the cases, so that an old id never names another case.
  int version = 1;
  // Beside basic and invalid, which every operator has.
  std::vector<Theme> themes;
  // Multiplies the number of small cases, for an operator with many features.
  int weight = 1;
  std::function<void(Draft&)> generate;
  // Tests require that each attribute is "NAME given" and "NAME omitted", and each input "NAME constant" and
  // "NAME run-time". These are the ones that no fair case can have, in some version.
  std::vector<std::string_view> impossible;
  // Whether its sweep has every pair of uint8 operands too, from level standard on.
  bool sweeps_bytes = false;
};

// Null unless there is a generator, and the reference has this version.
const Generator* find_generator(const Schema& schema);

// For objects at namespace scope.
struct DefineGenerator {
  explicit DefineGenerator(Generator generator);
};
struct DefineGenerators {
  explicit DefineGenerators(const std::vector<Generator>& list);
};

}  // namespace opcert
