// Each node starts with a hash of its own, and mixes in those of its producers once for each step of the reach.
#include "core/match/surroundings.h"

#include <span>

#include "core/base/algorithm.h"

namespace graft {
namespace {

size_t hashOf(const Value& value) {
  const Type& type = value.facts.type;
  size_t hash = hashCombine(static_cast<size_t>(type.element), type.rank().value_or(-1));
  for (const Dim size : type.shape ? std::span(*type.shape) : std::span<const Dim>()) {
    hash = hashCombine(hash, size.isKnown() ? size.value() : -1);
  }
  if (value.constant) {
    const bool isWeight = value.constant->count() > (isFloat(type.element) ? 4 : mostTrackedElements);
    return hashCombine(hash, isWeight ? 1 : value.constant->fingerprint());
  }
  constexpr size_t several = 4;
  return hashCombine(
      hash, std::min(value.uses.size(), several) * 4 + (value.outputCount > 0 ? 2 : 0) + (value.isInput ? 1 : 0));
}

size_t hashOf(const Attribute& attribute) {
  size_t hash = std::hash<std::string>{}(attribute.name);
  if (const auto* one = attribute.get<int64_t>()) return hashCombine(hash, *one);
  if (!attribute.get<Sizes>()) return hashCombine(hash, std::hash<std::string>{}(attribute.text()));
  for (const int64_t item : *attribute.get<Sizes>()) hash = hashCombine(hash, item);
  return hash;
}

}  // namespace

Surroundings::Surroundings(const Model& model) : hashes_(model.nodeCapacity()) {
  std::vector<uint32_t> producers;
  std::vector<uint32_t> ends(hashes_.size());
  for (uint32_t i = 0; i < hashes_.size(); ++i) {
    const Node& node = model[NodeId{i}];
    size_t hash = hashCombine(node.op.index(), node.graph.index);
    if (node.alive && !node.isConstant()) {
      for (const Attribute& attribute : node.attributes) hash = hashCombine(hash, hashOf(attribute));
      for (const ValueId output : node.outputs) hash = hashCombine(hash, output ? hashOf(model[output]) : 0);
      for (const ValueId input : node.inputs) {
        hash = hashCombine(hash, input ? hashOf(model[input]) + model[input].slot : 0);
        if (!input || model[input].constant) continue;
        const NodeId producer = model[input].producer;
        // How far back an input is made tells one value read twice from two that look alike.
        constexpr int64_t farAway = 400;
        hash = hashCombine(hash,
                           producer ? std::min((node.order - model[producer].order) / Model::orderStep, farAway) : -1);
        if (producer) producers.push_back(producer.index);
      }
    }
    hashes_[i] = hash;
    ends[i] = static_cast<uint32_t>(producers.size());
  }
  std::vector<size_t> before;
  for (int step = 0; step < reach; ++step) {
    before = hashes_;
    for (uint32_t i = 0, next = 0; i < hashes_.size(); ++i) {
      for (; next < ends[i]; ++next) hashes_[i] = hashCombine(hashes_[i], before[producers[next]]);
    }
  }
}

}  // namespace graft
