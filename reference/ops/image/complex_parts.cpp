#include "reference/ops/image/complex_parts.h"

#include <array>

#include "reference/values/text.h"

namespace opcert {
namespace {

using Parts = std::array<Expected, 2>;

Tensor part_of(const Tensor& data, size_t part) {
  Tensor result(data.type() == ElementType::complex64 ? ElementType::float32 : ElementType::float64,
                data.shape());
  for (int64_t i = 0; i < data.size(); ++i) {
    const size_t half = data.raw(i).size() / 2;
    result.set_raw(i, data.raw(i).substr(part * half, half));
  }
  return result;
}

std::optional<Objection> inspect(const Parts& parts, const Tensor& output) {
  std::optional<Objection> departure;
  for (const size_t part : {0, 1}) {
    const Tensor actual = part_of(output, part);
    const ElementType type = actual.type();
    for (int64_t i = 0; i < actual.size(); ++i) {
      const Bounded range = parts[part].number(i);
      if (range.accepts(actual.real(i), float_format(type))) continue;
      Objection objection{fmt::format("{} as the {} part of element {}", number_text(type, actual.real(i)),
                                      part == 0 ? "real" : "imaginary", to_text(index_at(i, actual.shape()))),
                          range.has_numbers() ? fmt::format("{} to {}", number_text(type, range.low),
                                                            number_text(type, range.high))
                                              : "nan",
                          &parts[part].rule(i)};
      if (objection.rule->standing == Standing::specified) return objection;
      if (!departure) departure = objection;
    }
  }
  return departure;
}

}  // namespace

Expected on_both_parts(const Node& node, const Expected& data, const Rule& rule,
                       const std::function<Expected(const Expected&, ComplexPart)>& operate) {
  if (!data.is_exact()) raise<NoExpectation>("the complex input is not determined");
  Parts parts{operate(part_of(data.nominal(), 0), ComplexPart::real),
              operate(part_of(data.nominal(), 1), ComplexPart::imaginary)};
  for (Expected& part : parts) part.set_rules(rule, rule);
  Expected result(data.type(), parts[0].shape());
  int64_t open_parts = 0;
  for (int64_t i = 0; i < result.size(); ++i) {
    result.set_raw(i, std::string(parts[0].nominal().raw(i)).append(parts[1].nominal().raw(i)));
    result.leave_open(i);
    for (const Expected& part : parts)
      open_parts += part.bound(i) != nullptr && part.bound(i)->is_open() ? 1 : 0;
  }
  node.check_outputs(
      {.inspect = [parts = std::move(parts)](const auto& outputs) { return inspect(parts, *outputs[0]); },
       .conclusive = open_parts <= result.size()});
  return result;
}

}  // namespace opcert
