#include "core/rules/weight_helpers.h"

#include <cmath>

#include "core/rules/helpers.h"

namespace graft {
namespace {

using Arguments = std::span<const Datum>;

/// Calls `visit` with each element as a real number, and then gives what `result` does.
template <class Visit, class Result>
Datum ofReals(const Context& c, const Datum& value, Visit visit, Result result) {
  Datum problem;
  const Datum gap = forEachElement(c, value, [&](const Datum& item) {
    const std::optional<double> number = asReal(item.isTensor() ? c.item(item) : item);
    if (!number) problem = unproven(c.describe(item) + " is not a known number");
    if (number) visit(*number);
    return number.has_value();
  });
  return gap.isBound() ? gap : problem.isBound() ? problem : Datum(result());
}

Datum mean(const Context& c, Arguments a) {
  double sum = 0;
  double count = 0;
  const auto visit = [&](double x) {
    sum += x;
    ++count;
  };
  return ofReals(c, a[0], visit, [&] { return count == 0 ? unproven("the list is empty") : Datum(sum / count); });
}

Datum maxAbs(const Context& c, Arguments a) {
  double largest = 0;
  const auto visit = [&](double x) { largest = std::isnan(x) ? x : std::max(largest, std::abs(x)); };
  return ofReals(c, a[0], visit, [&] { return largest; });
}

Datum allFinite(const Context& c, Arguments a) {
  bool all = true;
  return ofReals(c, a[0], [&](double x) { all &= std::isfinite(x); }, [&] { return all; });
}

Datum count(const Context& c, Arguments a) {
  const Datum wanted = a[1].isTensor() && a[0].isTensor() ? c.item(a[1]) : a[1];
  Datum same = false;
  int64_t found = 0;
  const Datum gap = forEachElement(c, a[0], [&](const Datum& item) {
    same = c.equal(item, wanted);
    found += isTrue(same) ? 1 : 0;
    return same.is<bool>();
  });
  return gap.isBound() ? gap : same.is<bool>() ? Datum(found) : same;
}

}  // namespace

bool isLargeConstant(const Context& context, const Datum& value) {
  const TensorPtr tensor = context.constantOf(value);
  return tensor && tensor->count() > longestList && tensor->hasData() && isPlain(tensor->element());
}

Datum forEachElement(const Context& context, const Datum& value, const std::function<bool(const Datum&)>& visit) {
  if (!isLargeConstant(context, value)) {
    Datum list = context.elements(value);
    if (!list.is<List>()) return list;
    std::ignore = std::ranges::all_of(*list.get<List>()->items, std::cref(visit));
    return {};
  }
  constexpr int64_t pieceLength = 1 << 18;
  const TensorPtr tensor = context.constantOf(value);
  const DataType type = tensor->element();
  const bool isReal = isFloat(type);
  const int64_t width = bitsOf(type) / 8;
  std::string piece(pieceLength * width, '\0');
  for (int64_t start = 0; start < tensor->count(); start += pieceLength) {
    const int64_t length = std::min(pieceLength, tensor->count() - start);
    tensor->read(start * width, piece.data(), length * width);
    for (int64_t i = 0; i < length; ++i) {
      const bool isWhole = !isReal && (type != DataType::UInt64 || loadInteger(type, piece.data(), i) >= 0);
      if (!visit(isWhole ? Datum(loadInteger(type, piece.data(), i)) : Datum(loadNumber(type, piece.data(), i))))
        return {};
    }
  }
  return {};
}

std::vector<Helper> weightHelpers() {
  return {
      {"mean", {"x"}, 1, "The mean of a list, or of a constant of any size.", mean},
      {"max_abs", {"x"}, 1, "The largest magnitude in a list, or in a constant of any size.", maxAbs},
      {"all_finite", {"x"}, 1, "Whether a list, or a constant of any size, has no NaN and no infinity.", allFinite},
      {"count", {"x", "item"}, 2, "How many items of a list, or of a constant of any size, equal this one.", count},
  };
}

}  // namespace graft
