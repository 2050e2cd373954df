#include "conformance/cli/stored_standard.h"

namespace opcert {

Outcome judge_data_set(const StoredCase& stored, const Case& test, const Execution& execution,
                       Standard standard, const Options& options) {
  Criterion& criterion = standard.criterion;
  criterion.rtol = options.rtol.value_or(stored.tolerances.rtol.value_or(criterion.rtol));
  criterion.atol = options.atol.value_or(stored.tolerances.atol.value_or(criterion.atol));
  // Bounds cannot be derived from stored outputs.
  const bool wants_tolerance = options.rtol || options.atol || !stored.is_reproducer;
  if (criterion.kind == Criterion::Kind::derived && wants_tolerance)
    criterion.kind = Criterion::Kind::tolerance;
  if (stored.is_reproducer) return judge(test, execution, standard);
  return judge_stored(test, execution, standard);
}

}  // namespace opcert
