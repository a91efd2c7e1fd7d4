#include <map>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/diff/pair_differences.h"

namespace graft::diff {
namespace {

class InterfaceComparer {
 public:
  InterfaceComparer(const Pairing& pairing, Weights& weights, ModelDiff& diff)
      : pairing_(pairing), before_(pairing.before), after_(pairing.after), weights_(weights), diff_(diff) {}

  void run() {
    compareVersions();
    compareFunctions();
    for (Index a = 0; a < before_.outline.size(); ++a) {
      if (before_[a].kind == Vertex::Kind::Node) continue;
      if (before_.isPaired(a)) {
        comparePorts(a, before_.partner[a]);
      } else if (hasCounterpart(before_, a)) {
        add(before_, a, "removed", typeText(before_[a].results[0].type), "");
      }
    }
    for (Index b = 0; b < after_.outline.size(); ++b) {
      if (after_[b].kind != Vertex::Kind::Node && !after_.isPaired(b) && hasCounterpart(after_, b))
        add(after_, b, "added", "", typeText(after_[b].results[0].type));
    }
    compareOrder(&Scope::inputs);
    compareOrder(&Scope::outputs);
    compareUnused();
  }

 private:
  void add(const Half& half, Index index, std::string change, std::string before, std::string after) {
    diff_.interface.emplace_back(half[index].kind == Vertex::Kind::Input ? "input" : "output", std::move(change),
                                 std::string(half[index].name), half.outline.scopeOf(index).name, std::move(before),
                                 std::move(after));
  }

  bool isPairedFunction(const Half& half, GraphId graph) const {
    return std::ranges::any_of(
        pairing_.functions, [&](const auto& pair) { return (&half == &before_ ? pair.first : pair.second) == graph; });
  }

  /// Whether the other side has the vertex's graph at all.
  bool hasCounterpart(const Half& half, Index index) const {
    const Scope& scope = half.outline.scopeOf(index);
    if (scope.owner != nobody) return half.isPaired(scope.owner);
    return scope.root == Model::mainGraph || isPairedFunction(half, scope.root);
  }

  void compareVersions() {
    std::map<std::string, std::pair<std::string, std::string>> versions;
    const auto domainOf = [](const OpsetImport& import) { return import.domain.empty() ? "ai.onnx" : import.domain; };
    for (const OpsetImport& import : before_.outline.opsets)
      versions[domainOf(import)].first = std::to_string(import.version);
    for (const OpsetImport& import : after_.outline.opsets)
      versions[domainOf(import)].second = std::to_string(import.version);
    for (const auto& [domain, pair] : versions) {
      if (pair.first == pair.second) continue;
      const char* change = pair.first.empty() ? "added" : pair.second.empty() ? "removed" : "version";
      diff_.interface.emplace_back("opset", change, domain, "", pair.first, pair.second);
    }
    if (before_.outline.irVersion != after_.outline.irVersion) {
      diff_.interface.emplace_back("ir_version", "version", "", "", std::to_string(before_.outline.irVersion),
                                   std::to_string(after_.outline.irVersion));
    }
  }

  void compareFunctions() {
    for (const Half* half : {&before_, &after_}) {
      for (const GraphId function : half->outline.functions) {
        if (isPairedFunction(*half, function)) continue;
        diff_.interface.emplace_back("function", half == &before_ ? "removed" : "added",
                                     half->outline.scopes.at(function).name);
      }
    }
    const auto defaultsOf = [](const Scope& scope) {
      auto texts =
          mapped(scope.attributeDefaults, [](const Attribute& item) { return item.name + " = " + item.text(); });
      std::ranges::sort(texts);
      return texts.empty() ? "none" : join(texts);
    };
    for (const auto& [a, b] : pairing_.functions) {
      const Scope& ours = before_.outline.scopes.at(a);
      const Scope& theirs = after_.outline.scopes.at(b);
      if (defaultsOf(ours) != defaultsOf(theirs))
        diff_.interface.emplace_back("function", "default", ours.name, "", defaultsOf(ours), defaultsOf(theirs));
    }
  }

  void comparePorts(Index a, Index b) {
    const Vertex& ours = before_[a];
    const Vertex& theirs = after_[b];
    const Type& typeBefore = ours.results[0].type;
    const Type& typeAfter = theirs.results[0].type;
    if (ours.graph == Model::mainGraph) {
      if (ours.name != theirs.name) add(before_, a, "renamed", std::string(ours.name), std::string(theirs.name));
      if (differAsDeclared(ours, theirs)) add(before_, a, "type", typeText(typeBefore), typeText(typeAfter));
    }
    for (const ModelDiff::Detail& detail : differencesOf(pairing_, a, weights_).details) {
      if (detail.kind != ModelDiff::Detail::Kind::Weight)
        add(before_, a, ours.kind == Vertex::Kind::Input ? "default" : "source", detail.before, detail.after);
    }
  }

  /// An output that declares less than the other, or names a size otherwise, is the same output.
  static bool differAsDeclared(const Vertex& ours, const Vertex& theirs) {
    const Type& a = ours.results[0].type;
    const Type& b = theirs.results[0].type;
    if (!a.composite != !b.composite) return true;
    return ours.kind == Vertex::Kind::Input ? typeText(a) != typeText(b) : contradict(a, b);
  }

  /// Callers that go by position notice it.
  void compareOrder(std::vector<Index> Scope::* list) {
    std::vector<Index> ours = before_.outline.scopes.at(Model::mainGraph).*list;
    std::vector<Index> theirs = after_.outline.scopes.at(Model::mainGraph).*list;
    std::erase_if(ours, [&](Index a) { return !before_.isPaired(a); });
    std::erase_if(theirs, [&](Index b) { return !after_.isPaired(b); });
    for (size_t i = 0; i < ours.size(); ++i) {
      const auto position =
          static_cast<size_t>(std::ranges::lower_bound(theirs, before_.partner[ours[i]]) - theirs.begin());
      if (position != i) add(before_, ours[i], "moved", std::to_string(i), std::to_string(position));
    }
  }

  void compareUnused() {
    std::multimap<size_t, const Port*> theirs;
    for (const Port& port : after_.outline.unused) theirs.emplace(port.constant->fingerprint(), &port);
    std::vector<const Port*> left;
    for (const Port& port : before_.outline.unused) {
      const auto [first, last] = theirs.equal_range(port.constant->fingerprint());
      const auto twin =
          std::find_if(first, last, [&](const auto& entry) { return weights_.areSame(port, *entry.second); });
      if (twin == last) {
        left.push_back(&port);
      } else {
        theirs.erase(twin);
      }
    }
    std::multimap<std::string_view, const Port*> byName;
    for (const auto& [fingerprint, port] : theirs) byName.emplace(port->name, port);
    for (const Port* port : left) {
      const auto namesake = byName.find(port->name);
      if (namesake == byName.end()) {
        ++diff_.unusedRemoved;
        continue;
      }
      weights_.note(*port, *namesake->second);
      byName.erase(namesake);
    }
    diff_.unusedAdded = byName.size();
  }

  const Pairing& pairing_;
  const Half& before_;
  const Half& after_;
  Weights& weights_;
  ModelDiff& diff_;
};

}  // namespace

void compareInterfaces(const Pairing& pairing, Weights& weights, ModelDiff& diff) {
  InterfaceComparer(pairing, weights, diff).run();
}

}  // namespace graft::diff
