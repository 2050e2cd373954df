#pragma once

#include <optional>
#include <string>

#include "reference/accuracy/error_map.h"
#include "reference/accuracy/expected.h"

// The verifier. It knows nothing of operators, ports or runs.
namespace opcert {

// What floating-point results are held to. Integers, bools and strings are exact under all of them, and
// ties and open elements stay what the expectation made them.
struct Criterion {
  enum class Kind {
    derived,    // the expectation's own bounds
    tolerance,  // |y - r| <= atol + rtol |r|, as in ONNX's tests
    cann,       // CANN's mixed tolerance
  };
  Kind kind = Kind::derived;
  double rtol = 1e-3;
  double atol = 1e-7;
};

struct Mismatch {
  std::string where;  // "output 0, item 2, element [1, 3]"
  std::string got;
  std::string acceptable;
  std::string rule;
};

struct WorstError {
  double ulps = 0;
  double share_of_bound = 0;

  void include(const WorstError& other);
};

struct Comparison {
  // The first of each standing.
  std::optional<Mismatch> violation;
  std::optional<Mismatch> departure;
  int64_t elements = 0;
  int64_t wrong = 0;
  // Open, or so widely bounded that a wrong result would pass too.
  int64_t unjudged = 0;
  WorstError worst;
  // Of the first tensor that has wrong elements.
  std::optional<ErrorMap> error_map;

  bool inconclusive() const { return 2 * unjudged > elements; }
};

Comparison compare(const ExpectedValues& expected, const Values& actual, const Criterion& criterion = {});

}  // namespace opcert
