#include "core/graph/polynomial.h"

#include <fmt/format.h>

#include <mutex>
#include <set>

namespace graft {
namespace {

constexpr size_t mostTerms = 16;
constexpr size_t longestName = 400;

std::mutex tablesMutex;

}  // namespace

Dim Polynomial::intern(Terms terms) {
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  if (terms.empty()) return 0;
  if (terms.size() == 1 && terms.begin()->first.empty()) return terms.begin()->second;
  // Whoever reads a coefficient may negate it.
  if (terms.size() > mostTerms || std::ranges::any_of(terms, [](const auto& term) { return term.second == INT64_MIN; }))
    return {};
  static auto& table = *new std::set<Polynomial>;
  const std::scoped_lock lock(tablesMutex);
  Dim dim;
  dim.polynomial_ = &*table.insert({std::move(terms)}).first;
  return dim;
}

Dim Polynomial::of(const Symbol& symbol) {
  // The name alone would not do: a model may call a size "a+b".
  using Key = std::tuple<Symbol::Kind, std::string, const Polynomial*, const Polynomial*>;
  static auto& table = *new std::map<Key, Symbol>;
  const Symbol* interned = nullptr;
  {
    const std::scoped_lock lock(tablesMutex);
    Key key{symbol.kind, symbol.name, symbol.left.polynomial_, symbol.right.polynomial_};
    interned = &table.try_emplace(std::move(key), symbol).first->second;
  }
  return of(interned);
}

Dim Polynomial::derived(Symbol::Kind kind, Dim left, Dim right) {
  if (left.isUnknown() || right.isUnknown()) return {};
  std::string a = spelling(left);
  std::string b = spelling(right);
  if (a.size() + b.size() > longestName) return {};
  if ((kind == Symbol::Kind::Min || kind == Symbol::Kind::Broadcast) && b < a) {
    std::swap(a, b);
    std::swap(left, right);
  }
  return of(Symbol{fmt::format("{}({},{})", static_cast<int>(kind), a, b), kind,
                   left.isAnonymous() || right.isAnonymous(), withBound(left, Bound::None),
                   withBound(right, Bound::None)});
}

Terms Polynomial::termsOf(Dim dim) {
  if (dim.polynomial_) return dim.polynomial_->terms;
  return dim.value_ == 0 ? Terms{} : Terms{{{}, dim.value_}};
}

const Symbol* Polynomial::soleSymbol(Dim dim) {
  if (!dim.polynomial_ || dim.polynomial_->terms.size() != 1) return nullptr;
  const auto& [factors, coefficient] = *dim.polynomial_->terms.begin();
  return coefficient == 1 && factors.size() == 1 ? factors[0] : nullptr;
}

Dim Polynomial::substituted(Dim dim, const std::function<Dim(const Symbol&)>& valueOf) {
  if (!dim.polynomial_) return dim;
  Dim sum = 0;
  for (const auto& [factors, coefficient] : dim.polynomial_->terms) {
    Dim product = coefficient;
    for (const Symbol* symbol : factors) product = product * valueOf(*symbol);
    sum = sum + product;
  }
  return sum;
}

Dim Polynomial::apply(Symbol::Kind kind, Dim left, Dim right) {
  switch (kind) {
    case Symbol::Kind::Quotient: return left.floorDividedBy(right);
    case Symbol::Kind::Min: return Dim::min(left, right);
    case Symbol::Kind::Broadcast: return Dim::broadcast(left, right);
    case Symbol::Kind::Windows: return Dim::windowCount(left, right.value());
    case Symbol::Kind::Size: break;
  }
  return {};
}

}  // namespace graft
