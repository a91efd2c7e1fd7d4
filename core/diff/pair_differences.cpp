#include "core/diff/pair_differences.h"

#include <fmt/format.h>

#include <bit>

#include "core/base/algorithm.h"
#include "core/ops/form.h"

namespace graft::diff {
namespace {

using Kind = ModelDiff::Detail::Kind;

/// Whether `source` reaches the unpaired vertex `index` through unpaired vertices only.
bool leadsTo(const Half& half, Index source, Index index) {
  constexpr size_t mostVisited = 200;
  std::vector<Index> found{index};
  for (size_t next = 0; next < found.size() && found.size() < mostVisited; ++next) {
    for (const Port& port : half[found[next]].ports) {
      if (port.from == source) return true;
      if (port.from != nobody && !half.isPaired(port.from)) addOnce(found, port.from);
    }
  }
  return false;
}

std::string textOf(const Port* port) {
  return !port ? "none" : port->constant ? constantText(*port->constant) : std::string(port->name);
}

std::string textOf(const Vertex& vertex, const Setting* setting, const std::string& name) {
  if (setting) return setting->attribute->text();
  const Operand* operand = vertex.form ? vertex.form->forAttribute(name) : nullptr;
  if (!operand || !operand->attribute || operand->attribute->fallback.index() == 0) return "not set";
  return Attribute::of(name, operand->attribute->fallback).text() + " (default)";
}

class Comparer {
 public:
  Comparer(const Pairing& pairing, Index index, Weights& weights)
      : pairing_(pairing),
        index_(index),
        ours_(pairing.before[index]),
        theirs_(pairing.after[pairing.before.partner[index]]),
        weights_(weights) {}

  Differences run() && {
    compareSettings();
    comparePorts();
    if (ours_.kind == Vertex::Kind::Node) {
      compareScopes();
      compareResults();
    }
    return std::move(found_);
  }

 private:
  void add(Kind kind, std::string name, std::string before, std::string after) {
    found_.details.emplace_back(kind, std::move(name), std::move(before), std::move(after));
  }

  void compareSettings() {
    auto a = ours_.settings.begin();
    auto b = theirs_.settings.begin();
    while (a != ours_.settings.end() || b != theirs_.settings.end()) {
      const int order = a == ours_.settings.end()     ? 1
                        : b == theirs_.settings.end() ? -1
                                                      : a->attribute->name.compare(b->attribute->name);
      const Setting* ours = order <= 0 ? &*a++ : nullptr;
      const Setting* theirs = order >= 0 ? &*b++ : nullptr;
      compare(ours, theirs);
    }
  }

  void compare(const Setting* ours, const Setting* theirs) {
    if (ours && theirs && isSame(*ours->attribute, *theirs->attribute)) return;
    if ((!ours || ours->isDefault) && (!theirs || theirs->isDefault) && (!ours || !theirs)) {
      found_.respelled = true;
      return;
    }
    const std::string& name = (ours ? ours : theirs)->attribute->name;
    add(Kind::Attribute, name, textOf(ours_, ours, name), textOf(theirs_, theirs, name));
    if (!ours_.op.is("Cast") || name != "to" || !ours || !theirs) return;
    const auto* from = ours->attribute->get<int64_t>();
    const auto* to = theirs->attribute->get<int64_t>();
    if (from) found_.details.back().before = nameOf(static_cast<DataType>(*from));
    if (to) found_.details.back().after = nameOf(static_cast<DataType>(*to));
  }

  static bool isSame(const Attribute& a, const Attribute& b) {
    if (a.sameValueAs(b)) return true;
    // A NaN is not equal to itself, but its bits are.
    const auto bitsIn = [](const Attribute& attribute) {
      const auto* one = attribute.get<float>();
      const auto* many = attribute.get<std::vector<float>>();
      return mapped(one    ? std::vector{*one}
                    : many ? *many
                           : std::vector<float>(),
                    [](float x) { return std::bit_cast<uint32_t>(x); });
    };
    if (a.type == b.type && !bitsIn(a).empty()) return bitsIn(a) == bitsIn(b);
    // Missing data is a fault of its model, and no change.
    const auto* x = a.get<TensorPtr>();
    const auto* y = b.get<TensorPtr>();
    return x && y && !((*x)->hasData() && (*y)->hasData()) && (*x)->element() == (*y)->element() &&
           (*x)->sizes() == (*y)->sizes();
  }

  void comparePorts() {
    std::span<const Port> ours = ours_.ports;
    std::span<const Port> theirs = theirs_.ports;
    const auto take = [](std::span<const Port>& ports, uint32_t role) {
      const auto count = std::ranges::upper_bound(ports, role, {}, &Port::role) - ports.begin();
      return std::exchange(ports, ports.subspan(count)).first(count);
    };
    while (!ours.empty() || !theirs.empty()) {
      const uint32_t role =
          std::min(ours.empty() ? UINT32_MAX : ours[0].role, theirs.empty() ? UINT32_MAX : theirs[0].role);
      compareRole(take(ours, role), take(theirs, role));
    }
  }

  /// Several ports have one role where their order means nothing.
  void compareRole(std::span<const Port> ours, std::span<const Port> theirs) {
    if (std::ranges::equal(ours, theirs, [&](const Port& a, const Port& b) { return isSame(a, b); })) {
      if (static_cast<bool>(ours[0].value) != static_cast<bool>(theirs[0].value)) found_.respelled = true;
      return;
    }
    const auto addressOf = [](const Port& port) { return &port; };
    std::vector<const Port*> left = mapped(ours, addressOf);
    std::vector<const Port*> right = mapped(theirs, addressOf);
    const auto pairOff = [&](const auto& fits, bool differ) {
      std::erase_if(left, [&](const Port* a) {
        const auto found = std::ranges::find_if(right, [&](const Port* b) { return fits(*a, *b); });
        if (found == right.end()) return false;
        if (differ) compare(a, *found);
        right.erase(found);
        return true;
      });
    };
    pairOff([&](const Port& a, const Port& b) { return isSame(a, b); }, false);
    if (left.empty() && right.empty()) found_.respelled = true;
    pairOff([&](const Port& a, const Port& b) { return a.from != nobody && b.from != nobody && continues(a, b); },
            true);
    pairOff([](const Port& a, const Port& b) { return !a.constant == !b.constant; }, true);
    for (size_t i = 0; i < std::max(left.size(), right.size()); ++i)
      compare(i < left.size() ? left[i] : nullptr, i < right.size() ? right[i] : nullptr);
  }

  bool isSame(const Port& a, const Port& b) {
    if (a.constant || b.constant) return a.constant && b.constant && weights_.areSame(a, b);
    if (a.from == nobody || b.from == nobody) return a.from == b.from && a.name == b.name;
    return pairing_.before.partner[a.from] == b.from && a.slot == b.slot;
  }

  /// Whether the nodes that were removed or added explain why two computed operands have other makers.
  bool continues(const Port& a, const Port& b) const {
    const Half& before = pairing_.before;
    const Half& after = pairing_.after;
    if (before.isPaired(a.from) && after.isPaired(b.from)) return false;
    if (!before.isPaired(a.from) && !after.isPaired(b.from)) return true;
    if (before[a.from].kind != Vertex::Kind::Node && !before.isPaired(a.from)) return false;
    if (after[b.from].kind != Vertex::Kind::Node && !after.isPaired(b.from)) return false;
    // A node was merged with its twin, or split from it.
    if (before.keys[a.from].local == after.keys[b.from].local) return true;
    if (pairing_.namesHold && a.name == b.name) return true;
    return after.isPaired(b.from) ? leadsTo(before, after.partner[b.from], a.from)
                                  : leadsTo(after, before.partner[a.from], b.from);
  }

  void compare(const Port* ours, const Port* theirs) {
    const Port& either = ours ? *ours : *theirs;
    if (either.from != nobody && !either.value) return;  // A body's input or output is compared as an interface.
    if ((!ours || ours->isDefault) && (!theirs || theirs->isDefault) && (!ours || !theirs)) {
      found_.respelled = true;
      return;
    }
    const size_t position = ours ? ours - ours_.ports.data() : theirs - theirs_.ports.data();
    const std::string name = either.operand.empty() ? fmt::format("input {}", position) : std::string(either.operand);
    if (ours && theirs && ours->constant && theirs->constant) {
      // An old opset's attribute is reported as what it is.
      if (!ours->value && !theirs->value) {
        add(Kind::Attribute, name, textOf(ours), textOf(theirs));
      } else {
        found_.details.push_back({.kind = Kind::Weight, .name = name, .weight = weights_.note(*ours, *theirs)});
      }
    } else if (ours && theirs && ours->from != nobody && theirs->from != nobody && continues(*ours, *theirs)) {
      found_.substitutes.emplace_back(ours->from, theirs->from);
    } else {
      const bool isAttribute = (!ours || !ours->value) && (!theirs || !theirs->value);
      add(isAttribute ? Kind::Attribute : Kind::Input, name, textOf(ours), textOf(theirs));
    }
  }

  void compareScopes() {
    const Scope& ours = pairing_.before.outline.scopeOf(index_);
    const Scope& theirs = pairing_.after.outline.scopeOf(pairing_.before.partner[index_]);
    const bool sameOwner = ours.owner == nobody || theirs.owner == nobody
                               ? ours.owner == theirs.owner
                               : pairing_.before.partner[ours.owner] == theirs.owner;
    if (sameOwner && ours.ownerAttribute == theirs.ownerAttribute) return;
    const auto nameOf = [](const Scope& scope) { return scope.name.empty() ? "the main graph" : scope.name; };
    add(Kind::Scope, "scope", nameOf(ours), nameOf(theirs));
  }

  void compareResults() {
    const auto given = [](const Vertex& vertex) {
      return std::ranges::count_if(vertex.results, [](const Result& result) { return !result.name.empty(); });
    };
    if (given(ours_) != given(theirs_))
      add(Kind::Type, "outputs", std::to_string(given(ours_)), std::to_string(given(theirs_)));
    for (size_t i = 0; i < std::min(ours_.results.size(), theirs_.results.size()); ++i) {
      const Type& ours = ours_.results[i].type;
      const Type& theirs = theirs_.results[i].type;
      if (!contradict(ours, theirs)) continue;
      const std::string suffix = i == 0 ? "" : fmt::format(" of output {}", i);
      if (contradict({ours.element}, {theirs.element})) {
        add(Kind::Type, "type" + suffix, nameOf(ours.element), nameOf(theirs.element));
      } else if (found_.details.empty() && (ours_.form || ours_.callee)) {
        // The same known operator with the same settings: the cause lies upstream.
        found_.reshaped = true;
      } else {
        add(Kind::Type, "shape" + suffix, shapeText(ours.shape), shapeText(theirs.shape));
      }
    }
  }

  const Pairing& pairing_;
  Index index_;
  const Vertex& ours_;
  const Vertex& theirs_;
  Weights& weights_;
  Differences found_;
};

}  // namespace

Differences differencesOf(const Pairing& pairing, Index index, Weights& weights) {
  return Comparer(pairing, index, weights).run();
}

}  // namespace graft::diff
