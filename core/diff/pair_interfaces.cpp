#include <deque>
#include <future>

#include "core/base/algorithm.h"
#include "core/diff/pairing.h"

namespace graft::diff {
namespace {

/// Pairs the items of two lists by one key after another, those with equal keys in their order.
template <class Item>
class ListPairer {
 public:
  ListPairer(std::vector<Item> before, std::vector<Item> after)
      : before_(std::move(before)), after_(std::move(after)) {}

  /// `key` takes an item, and whether it is of the second list.
  template <class Key>
  void pairBy(Key key) {
    std::unordered_map<uint64_t, std::deque<size_t>> waiting;
    for (size_t i = 0; i < after_.size(); ++i) waiting[key(after_[i], true)].push_back(i);
    std::vector<bool> taken(after_.size());
    std::erase_if(before_, [&](const Item& item) {
      const auto found = waiting.find(key(item, false));
      if (found == waiting.end() || found->second.empty()) return false;
      pairs_.emplace_back(item, after_[found->second.front()]);
      taken[found->second.front()] = true;
      found->second.pop_front();
      return true;
    });
    std::erase_if(after_, [&](const Item& item) { return taken[&item - after_.data()]; });
  }

  bool hasAsManyLeft() const { return before_.size() == after_.size(); }
  const std::vector<std::pair<Item, Item>>& pairs() const { return pairs_; }

 private:
  std::vector<Item> before_, after_;
  std::vector<std::pair<Item, Item>> pairs_;
};

struct Function {
  GraphId graph;
  /// Hashes of its name, of its operators, and of those with their attributes and constants.
  uint64_t name = 0, operators = 0, content = 0;
  Index firstCall = nobody;
};

/// In the order of their first calls.
std::vector<Function> functionsOf(const Outline& outline) {
  if (outline.functions.empty()) return {};
  std::unordered_map<GraphId, Function> byGraph;
  for (Index i = 0; i < outline.size(); ++i) {
    const Vertex& vertex = outline[i];
    if (vertex.callee) byGraph[vertex.callee].firstCall = std::min(byGraph[vertex.callee].firstCall, i);
    uint64_t hash = mix(static_cast<uint64_t>(vertex.kind), vertex.callee ? 0 : hashOfText(vertex.op.name()));
    Function& function = byGraph[outline.scopeOf(i).root];
    function.operators += hash;
    for (const Setting& setting : vertex.settings) hash = mix(hash, hashOf(*setting.attribute));
    for (const Port& port : vertex.ports) hash = mix(hash, port.constant ? port.constant->fingerprint() : 0);
    function.content += hash;
  }
  std::vector<Function> functions = mapped(outline.functions, [&](GraphId graph) {
    Function function = byGraph[graph];
    function.graph = graph;
    function.name = hashOfText(outline.scopes.at(graph).name);
    return function;
  });
  std::ranges::stable_sort(functions, {}, &Function::firstCall);
  return functions;
}

std::vector<std::pair<GraphId, GraphId>> pairFunctions(const Outline& before, const Outline& after) {
  ListPairer pairer(functionsOf(before), functionsOf(after));
  pairer.pairBy([](const Function& function, bool) { return mix(function.name, function.operators); });
  pairer.pairBy([](const Function& function, bool) { return function.content; });
  pairer.pairBy([](const Function& function, bool) { return function.name; });
  pairer.pairBy([](const Function& function, bool) { return function.operators; });
  return mapped(pairer.pairs(), [](const auto& pair) { return std::pair(pair.first.graph, pair.second.graph); });
}

/// Callers use the names, so those come first.
void pairMainPorts(Pairing& pairing, const std::vector<Index>& before, const std::vector<Index>& after) {
  const auto vertexOf = [&](Index index, bool isAfter) -> const Vertex& {
    return (isAfter ? pairing.after : pairing.before)[index];
  };
  ListPairer pairer(before, after);
  pairer.pairBy([&](Index index, bool isAfter) { return hashOfText(vertexOf(index, isAfter).name); });
  if (!pairer.hasAsManyLeft())
    pairer.pairBy(
        [&](Index index, bool isAfter) { return hashOfText(typeText(vertexOf(index, isAfter).results[0].type)); });
  if (pairer.hasAsManyLeft()) pairer.pairBy([](Index, bool) { return uint64_t{0}; });
  for (const auto& [a, b] : pairer.pairs()) pairing.pair(a, b);
}

/// Paired functions, and paired inputs and outputs, get equal labels; unpaired ones get labels of their own.
void fillIn(Half& half, const Pairing& pairing) {
  const Outline& outline = half.outline;
  const bool isAfter = &half == &pairing.after;
  std::unordered_map<GraphId, uint64_t> roots{{Model::mainGraph, 0}};
  for (const GraphId function : outline.functions) roots[function] = mix(function.index, isAfter ? 1 : 2);
  for (const auto& [a, b] : pairing.functions) roots[isAfter ? b : a] = mix(a.index, 0);

  std::vector<uint64_t> labels(outline.size());
  half.makers.reserve(outline.size());
  for (Index i = 0; i < outline.size(); ++i) {
    const Vertex& vertex = outline[i];
    const Scope& scope = outline.scopeOf(i);
    const uint64_t what = vertex.callee                       ? roots.at(vertex.callee)
                          : vertex.kind == Vertex::Kind::Node ? hashOfText(vertex.op.name())
                          : scope.owner != nobody             ? 0
                          : half.isPaired(i)                  ? mix(isAfter ? half.partner[i] : i, 0)
                                                              : mix(i, isAfter ? 1 : 2);
    labels[i] = mix(mix(roots.at(scope.root), static_cast<uint64_t>(vertex.kind)), what);
    for (const Result& result : vertex.results) {
      if (result.name.empty()) continue;
      if (const auto [entry, isNew] = half.makers.try_emplace(result.name, i); !isNew) entry->second = nobody;
    }
  }
  // A body's inputs and outputs are told apart by their position.
  for (const auto& [graph, scope] : outline.scopes) {
    for (const std::vector<Index>* list : {&scope.inputs, &scope.outputs}) {
      for (size_t i = 0; scope.owner != nobody && i < list->size(); ++i) labels[(*list)[i]] += i;
    }
  }
  half.keys = keysOf(outline, labels);
}

}  // namespace

void pairInterfaces(Pairing& pairing) {
  const Outline& before = pairing.before.outline;
  const Outline& after = pairing.after.outline;
  pairing.before.partner.assign(before.size(), nobody);
  pairing.after.partner.assign(after.size(), nobody);
  pairing.functions = pairFunctions(before, after);
  for (const auto list : {&Scope::inputs, &Scope::outputs}) {
    pairMainPorts(pairing, before.scopes.at(Model::mainGraph).*list, after.scopes.at(Model::mainGraph).*list);
    for (const auto& [a, b] : pairing.functions) {
      const std::vector<Index>& ours = before.scopes.at(a).*list;
      const std::vector<Index>& theirs = after.scopes.at(b).*list;
      for (size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) pairing.pair(ours[i], theirs[i]);
    }
  }
  std::future<void> other = std::async(std::launch::async, [&] { fillIn(pairing.after, pairing); });
  fillIn(pairing.before, pairing);
  other.get();
}

}  // namespace graft::diff
