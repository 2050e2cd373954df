#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "reference/accuracy/bounded.h"
#include "reference/values/value.h"

namespace opcert {

// Breaking the specification is a failure. Breaking a convention is an advisory.
enum class Standing { specified, convention };

// Why an output has to be what it is, in one sentence. Rules are constants that outlive every tensor.
struct Rule {
  std::string_view text;
  Standing standing = Standing::specified;
};

// What a check of whole outputs found wrong.
struct Objection {
  std::string got;
  std::string acceptable;
  const Rule* rule;
};

// For a node whose right outputs cannot be listed element by element, such as a random draw. The operator
// leaves those elements open, and the check sees the port's outputs once their types and shapes have passed.
struct OutputCheck {
  // Gets the node's outputs in order: null for one that is not an output of the graph.
  std::function<std::optional<Objection>(const std::vector<const Tensor*>&)> inspect;
  // Whether the check judges the lengths of the axes too, so that only the rank is fixed.
  bool frees_shape = false;
  // False if a wrong result could pass it unnoticed: the open elements then count as not judged.
  bool conclusive = true;
};

// A tensor with what else is acceptable in place of each element. Reference operators read and write
// these, so bounds pass from node to node. Unless more is allowed, an element must match bit for bit.
class Expected {
 public:
  // A raw element, or an interval.
  using Alternative = std::variant<std::string, Bounded>;

  Expected() = default;
  Expected(Tensor nominal) : nominal_(std::move(nominal)) {}
  Expected(ElementType type, Shape shape) : nominal_(type, std::move(shape)) {}

  const Tensor& nominal() const { return nominal_; }
  ElementType type() const { return nominal_.type(); }
  const Shape& shape() const { return nominal_.shape(); }
  int64_t rank() const { return nominal_.rank(); }
  int64_t dim(int64_t axis) const { return nominal_.dim(axis); }
  int64_t size() const { return nominal_.size(); }

  // Whether it can have one value only.
  bool is_exact(int64_t i) const;
  bool is_exact() const;
  const Bounded* bound(int64_t i) const { return bounds_.empty() || !bounds_[i] ? nullptr : &*bounds_[i]; }
  std::span<const Alternative> alternatives(int64_t i) const;
  // All that the element may be, as one interval for the next operator to compute with.
  Bounded number(int64_t i) const;

  std::vector<Bounded> numbers() const;

  // Each of these replaces all that was acceptable. After set(), +0 equals -0.
  void set(int64_t i, const Bounded& number);
  // Bit for bit. A real is rounded to nearest.
  void set_exactly(int64_t i, Real value);
  void set_raw(int64_t i, std::string_view raw);
  // A result that overflows the type is open.
  void set_integer(int64_t i, Integer value);
  void copy(int64_t i, const Expected& source, int64_t j);
  // Anything is acceptable. The nominal value stays.
  void leave_open(int64_t i) { set_bound(i, Bounded::anything(0)); }
  void leave_all_open();

  void also_accept(int64_t i, const Bounded& number) { alternatives_[i].emplace_back(number); }
  void also_accept(int64_t i, const Expected& source, int64_t j);

  // The rules for the shape, and for elements that have none of their own.
  void set_rules(const Rule& shape, const Rule& values);
  void set_rule(int64_t i, const Rule& rule);
  const Rule& shape_rule() const { return *shape_rule_; }
  const Rule& rule(int64_t i) const {
    return rules_.empty() || rules_[i] == nullptr ? *value_rule_ : *rules_[i];
  }
  // The first convention that an element rests on, if there is one.
  const Rule* convention() const;

  Expected reshaped(Shape shape) const;

  // The engine marks output `position` of a node that has a check.
  void set_check(std::shared_ptr<const OutputCheck> check, size_t position);
  const OutputCheck* check() const { return check_.get(); }
  size_t position_in_check() const { return position_in_check_; }
  bool has_free_shape() const { return check_ != nullptr && check_->frees_shape; }

 private:
  static constexpr Rule kPassedThrough{"The output is an input of the graph, unchanged."};

  void set_bound(int64_t i, const Bounded& bound);
  void forget(int64_t i);

  Tensor nominal_;
  // These two stay empty until an element needs an entry.
  std::vector<std::optional<Bounded>> bounds_;
  std::vector<const Rule*> rules_;
  std::map<int64_t, std::vector<Alternative>> alternatives_;
  const Rule* shape_rule_ = &kPassedThrough;
  const Rule* value_rule_ = &kPassedThrough;
  std::shared_ptr<const OutputCheck> check_;
  size_t position_in_check_ = 0;
};

using ExpectedValue = BasicValue<Expected>;
using ExpectedValues = std::vector<ExpectedValue>;

ExpectedValue expect_exactly(const Value& value);
ExpectedValues expect_exactly(const Values& values);
Values nominal_values(const ExpectedValues& values);

}  // namespace opcert
