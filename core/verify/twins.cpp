#include "core/verify/twins.h"

#include <algorithm>
#include <map>

namespace graft {
namespace {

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
  Twins twins(model, other, namesHold);
  return std::ranges::any_of(other.graphs(), [&](GraphId id) {
    return other[id].owner && other[id].ownerAttribute == model[body].ownerAttribute && twins.are(body, id, 0);
  });
}

}  // namespace graft
