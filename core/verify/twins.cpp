#include "core/verify/twins.h"

#include <algorithm>
#include <map>

#include "core/graph/queries.h"

namespace graft {
namespace {

int depthOf(const Model& model, GraphId graph) {
  int depth = 0;
  for (; model[graph].owner; graph = model.parentOf(graph)) ++depth;
  return depth;
}

/// The body of `other` that stands where this one does: by the names of the nodes, or else by its place in the file.
GraphId counterpartOf(const Model& other, const Model& model, GraphId body) {
  const std::vector<GraphId> ours = model.graphs();
  const std::vector<GraphId> theirs = other.graphs();
  const std::string scope = scopeOf(model, body);
  const auto named = std::ranges::find(theirs, scope, [&](GraphId id) { return scopeOf(other, id); });
  if (named != theirs.end()) return *named;
  // An If that was folded away has moved what it held further out.
  const auto moved = std::ranges::find_if(
      theirs, [&](GraphId id) { return other[id].owner && scope.ends_with("/" + scopeOf(other, id)); });
  if (moved != theirs.end()) return *moved;
  return ours.size() == theirs.size() ? theirs[std::ranges::find(ours, body) - ours.begin()] : GraphId();
}

class Twins {
 public:
  Twins(const Model& a, const Model& b, bool namesHold) : a_(a), b_(b), namesHold_(namesHold) {}

  bool are(GraphId ours, GraphId theirs, int depth) {
    const auto same = [&](ValueId x, ValueId y) { return are(x, y, depth); };
    return std::ranges::equal(a_[ours].outputs, b_[theirs].outputs, same, &Declaration::value, &Declaration::value);
  }

 private:
  bool are(ValueId x, ValueId y, int depth) {
    constexpr int deepest = 500;
    if (!x || !y || depth > deepest) return !x && !y;
    if (const auto found = known_.find({x, y}); found != known_.end()) return found->second;
    const bool result = are(x, a_[x], y, b_[y], depth + 1);
    return known_[{x, y}] = result;
  }

  bool are(ValueId x, const Value& ours, ValueId y, const Value& theirs, int depth) {
    if (ours.constant || theirs.constant)
      return ours.constant && theirs.constant && ours.constant->sameAs(*theirs.constant);
    const bool areOuter = ours.graph == Model::mainGraph && theirs.graph == Model::mainGraph;
    if (areOuter && (namesHold_ || (ours.isInput && theirs.isInput)) && ours.name == theirs.name) return true;
    if (ours.producer && theirs.producer)
      return ours.slot == theirs.slot && are(a_[ours.producer], b_[theirs.producer], depth);
    const auto placeOf = [](const Graph& graph, ValueId id) {
      return std::ranges::find(graph.inputs, id, &Declaration::value) - graph.inputs.begin();
    };
    return ours.isInput && theirs.isInput && a_[ours.graph].owner && b_[theirs.graph].owner &&
           depthOf(a_, ours.graph) == depthOf(b_, theirs.graph) &&
           placeOf(a_[ours.graph], x) == placeOf(b_[theirs.graph], y);
  }

  bool are(const Node& ours, const Node& theirs, int depth) {
    return ours.op == theirs.op && ours.attributes.size() == theirs.attributes.size() &&
           std::ranges::all_of(ours.attributes,
                               [&](const Attribute& x) { return are(x, theirs.attribute(x.name), depth); }) &&
           std::ranges::equal(ours.inputs, theirs.inputs, [&](ValueId x, ValueId y) { return are(x, y, depth); });
  }

  bool are(const Attribute& x, const Attribute* y, int depth) {
    if (!y) return false;
    if (const auto* tensor = x.get<TensorPtr>()) return y->get<TensorPtr>() && (*tensor)->sameAs(**y->get<TensorPtr>());
    if (x.graphs().empty()) return x.content == y->content;
    return std::ranges::equal(x.graphs(), y->graphs(), [&](GraphId p, GraphId q) { return are(p, q, depth); });
  }

  const Model &a_, &b_;
  bool namesHold_;
  std::map<std::pair<ValueId, ValueId>, bool> known_;
};

}  // namespace

bool hasTwinIn(const Model& other, const Model& model, GraphId body, bool namesHold) {
  const GraphId counterpart = counterpartOf(other, model, body);
  return counterpart && other[counterpart].ownerAttribute == model[body].ownerAttribute &&
         Twins(model, other, namesHold).are(body, counterpart, 0);
}

}  // namespace graft
