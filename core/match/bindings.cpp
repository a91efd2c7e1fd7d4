#include "core/match/bindings.h"

#include <cmath>

namespace graft {
namespace {

using Kind = Pattern::Kind;

class PlainMatcher {
 public:
  PlainMatcher(const Context& context, DataType element, Bindings& bindings)
      : context_(context), element_(element), bindings_(bindings) {}

  Datum one(const Pattern& pattern, const Datum& found) {
    switch (pattern.kind) {
      case Kind::Any:
      case Kind::Const: return true;
      case Kind::Name:
        if (bindings_[pattern.slot].isBound()) return context_.equal(bindings_[pattern.slot], found);
        bindings_.set(pattern.slot, found);
        return true;
      case Kind::Number:
        if (found.is<Dim>() && pattern.number.whole) return context_.equal(found, *pattern.number.whole);
        return literalMatches(pattern, found, element_);
      case Kind::String: return found.is<Text>() && **found.get<Text>() == pattern.text;
      case Kind::Typed: return asInteger(found) == static_cast<int64_t>(pattern.type);
      case Kind::List: return found.is<List>() ? several(pattern.items, *found.get<List>()->items) : Datum(false);
      case Kind::Both:
      case Kind::Either: {
        Verdict verdict(pattern.kind == Kind::Either);
        for (const Pattern& item : pattern.items) {
          const size_t mark = bindings_.mark();
          if (verdict.add(one(item, found))) break;
          if (pattern.kind == Kind::Either) bindings_.undoTo(mark);
        }
        return verdict.result();
      }
      default: return false;
    }
  }

 private:
  Datum several(std::span<const Pattern> patterns, std::span<const Datum> items) {
    Verdict all(false);
    for (; !patterns.empty() && patterns[0].kind != Kind::Star;
         patterns = patterns.subspan(1), items = items.subspan(1)) {
      if (items.empty() || all.add(one(patterns[0], items[0]))) return false;
    }
    if (patterns.empty()) return items.empty() ? all.result() : Datum(false);
    Verdict some(true);
    const auto stars = static_cast<size_t>(std::ranges::count(patterns, Kind::Star, &Pattern::kind));
    if (patterns.size() - stars > items.size()) return false;
    const size_t longest = items.size() - (patterns.size() - stars);
    for (size_t length = stars == 1 ? longest : 0; length <= longest && --budget_ > 0; ++length) {
      const size_t mark = bindings_.mark();
      Verdict both(false);
      if (!both.add(starred(patterns[0].items[0], items.first(length))))
        both.add(several(patterns.subspan(1), items.subspan(length)));
      if (some.add(both.result())) break;
      bindings_.undoTo(mark);
    }
    all.add(some.result());
    return all.result();
  }

  Datum starred(const Pattern& inner, std::span<const Datum> items) {
    if (inner.kind == Kind::Name) return one(inner, makeList(std::vector(items.begin(), items.end())));
    Verdict all(false);
    if (inner.kind == Kind::Both) {
      if (!all.add(starred(inner.items[0], items))) all.add(starred(inner.items[1], items));
    } else {
      for (size_t i = 0; i < items.size() && !all.add(one(inner, items[i]));) ++i;
    }
    return all.result();
  }

  const Context& context_;
  DataType element_;
  Bindings& bindings_;
  int budget_ = 100'000;
};

}  // namespace

bool literalMatches(const Pattern& literal, const Datum& found, DataType element) {
  constexpr double loosest = 1e-3;
  const double wanted = literal.number.real;
  const auto* real = found.get<double>();
  if (!real) {
    const auto whole = asInteger(found);
    if (!whole || !literal.number.whole) return false;
    return literal.approximate ? std::abs(static_cast<double>(*whole) - wanted) <= loosest * std::abs(wanted)
                               : whole == literal.number.whole;
  }
  if (literal.number.whole && !literal.approximate) return *real == wanted;
  const double rounded = roundedTo(element, wanted);
  if (*real == rounded && rounded != 0 && std::isfinite(rounded)) return true;
  const double error = std::abs(*real - wanted);
  if (!(error <= loosest * std::abs(wanted))) return false;
  const double unitInLastPlace = std::exp2(std::floor(std::log2(std::abs(wanted)))) * epsilonOf(element);
  return literal.approximate || std::abs(*real - rounded) <= 4 * unitInLastPlace;
}

Datum matchPlain(const Context& context, const Pattern& pattern, const Datum& found, DataType element,
                 Bindings& bindings) {
  return PlainMatcher(context, element, bindings).one(pattern, found);
}

}  // namespace graft
