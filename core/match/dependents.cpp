#include "core/match/dependents.h"

#include "core/base/algorithm.h"

namespace graft {
namespace {

template <class Map, class Key>
void collectFrom(const Map& map, std::span<const Key> keys, std::vector<NodeId>& roots) {
  if (map.empty()) return;
  for (const Key key : keys) {
    if (const auto found = map.find(key); found != map.end()) append(roots, found->second);
  }
}

template <class Map>
void merge(Map& map, const Map& other) {
  for (const auto& [key, roots] : other) std::ranges::copy(roots, std::back_inserter(map[key]));
}

}  // namespace

void Dependents::add(NodeId root, ReadSet& reads) {
  if (reads.sawOnlyNearby() && reads.nearbyUsers.empty()) return;
  append(reads.users, reads.nearbyUsers);
  sortUnique(reads.nodes);
  sortUnique(reads.users);
  for (const NodeId node : reads.nodes) ofNode_[node].push_back(root);
  for (const ValueId value : reads.users) ofUsers_[value].push_back(root);
  if (reads.anything) ofAnything_.push_back(root);
}

void Dependents::add(Dependents other) {
  if (empty()) {
    *this = std::move(other);
    return;
  }
  merge(ofNode_, other.ofNode_);
  merge(ofUsers_, other.ofUsers_);
  append(ofAnything_, other.ofAnything_);
}

void Dependents::collect(std::span<const NodeId> nodes, std::span<const ValueId> values,
                         std::vector<NodeId>& roots) const {
  collectFrom(ofNode_, nodes, roots);
  collectFrom(ofUsers_, values, roots);
  append(roots, ofAnything_);
}

void Dependents::forget(std::span<const NodeId> nodes, std::span<const ValueId> values) {
  if (empty()) return;
  for (const NodeId node : nodes) ofNode_.erase(node);
  for (const ValueId value : values) ofUsers_.erase(value);
  ofAnything_.clear();
}

}  // namespace graft
