// Each node starts with a hash of its own, and mixes in those of its producers once for each step of the reach.
// Distances in the model's order tell one value that is read twice from two that look alike.
#include "core/sites/context_classes.h"

#include <absl/container/flat_hash_map.h>

#include <span>

#include "core/base/algorithm.h"
#include "core/base/parallel.h"
#include "core/graph/read_set.h"
#include "core/graph/size_kind.h"

namespace graft {
namespace {

/// Distances from this one on are not told apart.
constexpr int64_t farAway = 1000;

/// Hashes facts. Each layer makes its own symbols for the sizes that it does not know, so these count by how far back
/// they were made.
class FactHashes {
 public:
  /// In the order of ranks.
  void see(const Facts& facts, int64_t rank) {
    if (!facts.type.shape) return;
    for (size_t axis = 0; axis < facts.type.shape->size(); ++axis) {
      const Dim size = (*facts.type.shape)[axis];
      if (!size.isSymbolic()) continue;
      const auto [entry, isNew] = births_.try_emplace(size.hash(), rank, axis);
      if (isNew) entry->second.kind = (isLength(size) ? 1 : 0) + (isPositive(size) ? 2 : 0);
      entry->second.isLocal = isNew ? size.isAnonymous() : entry->second.isLocal && rank - entry->second.rank < farAway;
    }
  }

  size_t of(const Facts& facts, int64_t rank) const {
    size_t hash = hashCombine(static_cast<size_t>(facts.type.element), facts.type.composite != nullptr);
    if (facts.type.shape) hash = of(*facts.type.shape, rank, hash);
    return facts.elements ? of(*facts.elements, rank, hash) : hash;
  }

 private:
  struct Birth {
    int64_t rank;
    size_t axis;
    bool isLocal = false;
    /// Whether it can be 0, and when.
    size_t kind = 0;
  };

  size_t of(const std::vector<Dim>& sizes, int64_t rank, size_t hash) const {
    for (const Dim size : sizes) {
      const auto birth = size.isSymbolic() ? births_.find(size.hash()) : births_.end();
      const bool isRecent = birth != births_.end() && birth->second.isLocal && rank - birth->second.rank < farAway;
      hash = hashCombine(hash, isRecent ? hashCombine(rank - birth->second.rank + 1, birth->second.axis) : size.hash());
      if (isRecent) hash = hashCombine(hash, birth->second.kind);
    }
    return hashCombine(hash, sizes.size());
  }

  absl::flat_hash_map<size_t, Birth> births_;
};

size_t hashOf(const Attribute& attribute) {
  size_t hash = hashCombine(std::hash<std::string>{}(attribute.name), std::hash<std::string>{}(attribute.reference));
  if (const auto* one = attribute.get<int64_t>()) return hashCombine(hash, *one);
  if (const auto* one = attribute.get<float>()) return hashCombine(hash, std::hash<float>{}(*one));
  const auto* tensor = attribute.get<TensorPtr>();
  if (const auto* texts = tensor ? &(*tensor)->strings() : attribute.get<std::vector<std::string>>()) {
    for (const std::string& item : *texts) hash = hashCombine(hash, std::hash<std::string>{}(item));
  }
  if (tensor)
    return hashCombine(hash, isWeight(**tensor) ? static_cast<size_t>((*tensor)->count()) : (*tensor)->fingerprint());
  if (const auto* floats = attribute.get<std::vector<float>>()) {
    for (const float item : *floats) hash = hashCombine(hash, std::hash<float>{}(item));
    return hash;
  }
  if (!attribute.get<Sizes>()) return hashCombine(hash, std::hash<std::string>{}(attribute.text()));
  for (const int64_t item : *attribute.get<Sizes>()) hash = hashCombine(hash, item);
  return hash;
}

/// Hashes nodes and values, without their producers.
class OwnHashes {
 public:
  explicit OwnHashes(const Model& model) : model_(model), ranks_(model.nodeCapacity()), values_(model.valueCapacity()) {
    int64_t rank = 0;
    for (const NodeId id : model.nodes()) {
      ranks_[id.index] = model[id].isConstant() ? rank : ++rank;
      for (const ValueId output : model[id].outputs) {
        if (output) facts_.see(model[output].facts, rank);
      }
    }
    forEachBlockInParallel(values_.size(), [&](size_t i) { values_[i] = summaryOf({static_cast<uint32_t>(i)}); });
  }

  size_t of(NodeId id) const {
    const Node& node = model_[id];
    size_t hash = hashCombine(hashCombine(node.op.index(), node.graph.index), node.inputs.size());
    for (const Attribute& attribute : node.attributes) hash = hashCombine(hash, hashOf(attribute));
    for (const ValueId output : node.outputs) hash = hashCombine(hash, output ? values_[output.index].hash : 0);
    for (const ValueId input : node.inputs) {
      hash = hashCombine(hash, input ? values_[input.index].hash : 0);
      if (!input || values_[input.index].anchor < 0) continue;
      const int64_t distance = ranks_[id.index] - values_[input.index].anchor;
      // What lies far back and has other users too is most likely one value that all layers read.
      hash = hashCombine(hash, distance < farAway               ? distance
                               : model_[input].uses.size() == 1 ? farAway
                                                                : farAway + 1 + input.index);
    }
    return hash;
  }

 private:
  struct Summary {
    size_t hash = 0;
    /// The rank of its producer or first user. None where the hash tells all.
    int64_t anchor = -1;
  };

  Summary summaryOf(ValueId id) const {
    const Value& value = model_[id];
    size_t hash = facts_.of(value.facts, value.producer ? ranks_[value.producer.index] : INT32_MAX);
    hash = hashCombine(hash, value.producer ? model_[value.producer].op.index() : 0);
    hash = hashCombine(hashCombine(hash, value.graph.index), value.slot);
    hash = hashCombine(hash, (value.outputCount > 0 ? 4 : 0) + (value.isInput ? 2 : 0) + (value.constant ? 1 : 0));
    if (value.constant && value.constant->element() == DataType::String) return {hashCombine(hash, id.index)};
    if (value.constant && !isWeight(*value.constant))
      return {value.facts.elements ? hash : hashCombine(hash, value.constant->fingerprint())};
    if (value.uses.size() > ReadSet::hubUsers) return {hashCombine(hash, id.index)};

    const bool isComputed = value.producer && !value.constant;
    int64_t anchor = isComputed ? ranks_[value.producer.index] : INT32_MAX;
    for (const Use& use : isComputed ? std::span<const Use>() : value.uses)
      anchor = std::min(anchor, ranks_[use.node.index]);
    for (const Use& use : value.uses) {
      const size_t place = hashCombine(std::min(ranks_[use.node.index] - anchor, farAway), use.slot);
      hash += hashCombine(hashCombine(place, model_[use.node].op.index()), 1);
    }
    return {hash, anchor};
  }

  const Model& model_;
  std::vector<int64_t> ranks_;
  FactHashes facts_;
  std::vector<Summary> values_;
};

}  // namespace

ContextClasses::ContextClasses(const Model& model) {
  const OwnHashes own(model);
  std::vector<size_t> hashes(model.nodeCapacity());
  forEachBlockInParallel(hashes.size(), [&](size_t i) {
    if (const NodeId id{static_cast<uint32_t>(i)}; model[id].alive) hashes[i] = own.of(id);
  });
  struct Edge {
    uint32_t reader, producer;
  };
  std::vector<Edge> edges;
  for (uint32_t i = 0; i < hashes.size(); ++i) {
    if (hashes[i] == 0) continue;
    for (const ValueId input : model[NodeId{i}].inputs) {
      if (input && model[input].producer && !model[input].constant) edges.push_back({i, model[input].producer.index});
    }
  }
  std::vector<size_t> before;
  for (size_t level = 0, step = 0; level < reaches.size(); ++level) {
    for (; std::cmp_less(step, reaches[level]); ++step) {
      before = hashes;
      for (const Edge edge : edges) hashes[edge.reader] = hashCombine(hashes[edge.reader], before[edge.producer]);
    }
    hashes_[level] = hashes;
  }
}

}  // namespace graft
