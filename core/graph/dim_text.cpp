// Writes a Dim as a formula, with the usual precedence. A "/" rounds down.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/graph/polynomial.h"

namespace graft {
namespace {

using Kind = Symbol::Kind;

/// With the specification's count of windows for the runtime's, so that a chain of pools is one quotient.
Dim bySpecification(Dim dim) {
  const Dim result = Polynomial::substituted(dim, [](const Symbol& symbol) {
    if (symbol.kind == Kind::Size) return Polynomial::of(&symbol);
    const Dim left = bySpecification(symbol.left);
    const Dim right = bySpecification(symbol.right);
    if (symbol.kind == Kind::Windows) return left.floorDividedBy(right) + 1;
    if (left == symbol.left && right == symbol.right) return Polynomial::of(&symbol);
    return Polynomial::apply(symbol.kind, asSize(left, SizeKind::Count), asSize(right, SizeKind::Count));
  });
  return result.isUnknown() ? dim : result;
}

bool hasPlaces(Dim dim) {
  if (!dim.isSymbolic()) return dim.isKnown();
  const auto hasPlace = [](const Symbol* symbol) {
    if (!symbol->anonymous) return true;
    return symbol->kind == Kind::Size ? !symbol->place.empty() : hasPlaces(symbol->left) && hasPlaces(symbol->right);
  };
  return std::ranges::all_of(Polynomial::symbolicTerms(dim),
                             [&](const auto& term) { return std::ranges::all_of(term.first, hasPlace); });
}

class Speller {
 public:
  /// Otherwise it writes what names derived symbols, which must tell all of them apart.
  explicit Speller(bool isForReaders) : isForReaders_(isForReaders) {}

  std::string of(Dim dim) const {
    if (!dim.isSymbolic()) return std::to_string(dim.value());
    if (const Symbol* symbol = Polynomial::soleSymbol(dim)) return of(*symbol);
    if (std::string text = isForReaders_ ? asOneFunction(dim) : ""; !text.empty()) return text;
    std::vector<std::string> parts;
    int64_t constant = 0;
    for (const auto& [factors, coefficient] : Polynomial::symbolicTerms(dim)) {
      if (factors.empty()) {
        constant = coefficient;
        continue;
      }
      const bool isAlone = factors.size() == 1 && coefficient == 1;
      std::vector<std::string> names = mapped(factors, [&](const Symbol* symbol) {
        const bool isQuotient = symbol->kind == Kind::Quotient && !isAlone;
        return isQuotient || isFormula(*symbol) ? "(" + of(*symbol) + ")" : of(*symbol);
      });
      std::ranges::sort(names);
      const std::string sign = coefficient == 1 ? "+" : coefficient == -1 ? "-" : fmt::format("{:+}*", coefficient);
      parts.push_back(sign + join(names, "*"));
    }
    std::ranges::sort(parts);
    const std::string text = join(parts, "") + (constant == 0 ? "" : fmt::format("{:+}", constant));
    return text.substr(text[0] == '+' ? 1 : 0);
  }

 private:
  /// Exporters give sizes names such as "past + sequence".
  static bool isFormula(const Symbol& symbol) {
    return symbol.kind == Kind::Size && symbol.name.find_first_of("+-*/") != std::string::npos;
  }

  std::string quotient(Dim dividend, Dim divisor) const {
    const Symbol* symbol = Polynomial::soleSymbol(dividend);
    return (symbol && !isFormula(*symbol) ? of(dividend) : "(" + of(dividend) + ")") + "/" + of(divisor);
  }

  std::string call(std::string_view function, Dim a, Dim b) const {
    std::array texts{of(a), of(b)};
    std::ranges::sort(texts);
    return fmt::format("{}({},{})", function, texts[0], texts[1]);
  }

  std::string of(const Symbol& symbol) const {
    if (!isForReaders_) return symbol.name;
    switch (symbol.kind) {
      case Kind::Quotient: return quotient(symbol.left, symbol.right);
      case Kind::Min: return call("min", symbol.left, symbol.right);
      case Kind::Broadcast: return call("max", symbol.left, symbol.right);
      case Kind::Windows: return "(" + quotient(symbol.left, symbol.right) + "+1)";
      case Kind::Size: break;
    }
    return symbol.place.empty() ? symbol.name : symbol.place;
  }

  /// "(h-1)/2" for "(h+1)/2-1", and "max(0,h-1)" for "h-min(1,h)". Empty for anything else.
  std::string asOneFunction(Dim dim) const {
    for (const auto& [factors, coefficient] : Polynomial::symbolicTerms(dim)) {
      if (factors.size() != 1) continue;
      const Symbol& symbol = *factors[0];
      const Dim rest = dim - Polynomial::of(&symbol) * coefficient;
      if (symbol.kind == Kind::Quotient && coefficient == 1 && rest.isKnown() && rest.value() < 0) {
        if (const Dim dividend = symbol.left + rest * symbol.right; !dividend.isUnknown())
          return quotient(dividend, symbol.right);
      }
      if (symbol.kind != Kind::Min || coefficient != -1) continue;
      const Dim a = rest - symbol.left;
      const Dim b = rest - symbol.right;
      if (!a.isUnknown() && !b.isUnknown() && (a.isKnown() || b.isKnown() || a == symbol.right))
        return call("max", a, b);
    }
    return {};
  }

  bool isForReaders_;
};

/// Every layer of a model has the same few sizes, and a picture writes them all.
std::string textOf(Dim dim) {
  if (dim.isKnown()) return std::to_string(dim.value());
  thread_local std::array<std::pair<Dim, std::string>, 64> recent;
  auto& entry = recent[absl::HashOf(dim) % recent.size()];
  if (entry.first != dim) entry = {dim, Speller(true).of(bySpecification(dim))};
  return entry.second;
}

}  // namespace

std::string Polynomial::spelling(Dim dim) { return Speller(false).of(dim); }

std::string Dim::text() const { return isAnonymous() ? "?" : textOf(*this); }

std::string Dim::shownText() const { return hasPlaces(*this) ? textOf(*this) : "?"; }

}  // namespace graft
