#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opcert {

// SplitMix64. The standard library's distributions differ between implementations, so none is used.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next();
  uint64_t below(uint64_t count) { return next() % count; }
  int64_t between(int64_t lowest, int64_t highest) {
    return lowest + static_cast<int64_t>(below(highest - lowest + 1));
  }
  // In [0, 1).
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  int sign() { return below(2) == 0 ? 1 : -1; }

 private:
  uint64_t state_;
};

uint64_t mix(uint64_t seed, std::string_view text);
uint64_t mix(uint64_t seed, uint64_t number);

// The answers that a generator was given, under the labels that it asked with. Zero is always the simplest
// answer. Labels keep the rest of a case in place when one answer is changed.
using Tape = std::map<std::string, std::vector<uint64_t>, std::less<>>;

// All the freedom that a generator has.
class Choices {
 public:
  // Case number `ordinal` of a series. Among the first n cases of a series, a question with n answers
  // gets each of them once, so that even a short series tries every value of an attribute.
  Choices(uint64_t series, uint64_t ordinal) : series_(series), ordinal_(ordinal) {}
  // Answers from a tape, and with zero where the tape has nothing.
  explicit Choices(Tape script) : script_(std::move(script)) {}

  uint64_t below(std::string_view label, uint64_t count);

  const Tape& tape() const { return tape_; }

 private:
  uint64_t seeded_answer(uint64_t question, uint64_t count) const;

  uint64_t series_ = 0;
  uint64_t ordinal_ = 0;
  std::optional<Tape> script_;
  Tape tape_;
};

}  // namespace opcert
