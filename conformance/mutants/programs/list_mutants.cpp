// opcert-mutants: prints the kind, name, operator, types and opsets of each mutant, separated by tabs.
#include <fmt/format.h>

#include "conformance/mutants/ports/mutant.h"

int main() {
  using opcert::mutants::Kind;
  for (const auto& mutant : opcert::mutants::all_mutants()) {
    const char* kind = mutant.kind == Kind::wrong ? "wrong" : mutant.kind == Kind::right ? "right" : "probe";
    fmt::print("{}\t{}\t{}\t{}\t{}\n", kind, mutant.name, mutant.op, mutant.types, mutant.opsets);
  }
}
