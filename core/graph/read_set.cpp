#include "core/graph/read_set.h"

#include <utility>

#include "core/graph/tensor.h"

namespace graft {
namespace {

thread_local ReadSet* current = nullptr;

template <class Id>
void addUnlessLast(std::vector<Id>& ids, Id id) {
  if (id && (ids.empty() || ids.back() != id)) ids.push_back(id);
}

}  // namespace

ReadSet::ReadSet() : outer_(std::exchange(current, this)) {}
ReadSet::~ReadSet() { current = outer_; }

void ReadSet::noteNode(NodeId node) {
  if (current) addUnlessLast(current->nodes, node);
}

void ReadSet::noteForWords(NodeId node) {
  if (current) addUnlessLast(current->forWords, node);
}

void ReadSet::noteAboveHub(NodeId node, bool withUsers) {
  if (current) addUnlessLast(withUsers ? current->withUsersAboveHub : current->aboveHub, node);
}

void ReadSet::noteUsers(ValueId value) {
  if (current) addUnlessLast(current->users, value);
}

void ReadSet::noteNearbyUsers(ValueId value) {
  if (current) addUnlessLast(current->nearbyUsers, value);
}

void ReadSet::noteWeights() {
  if (current) current->weights = true;
}

void ReadSet::noteAnything() {
  if (current) current->anything = true;
}

void ReadSet::clear() {
  nodes.clear();
  forWords.clear();
  aboveHub.clear();
  withUsersAboveHub.clear();
  users.clear();
  nearbyUsers.clear();
  weights = anything = false;
}

bool isWeight(const Tensor& tensor) {
  constexpr int64_t fewFloats = 4;
  return tensor.count() > fewFloats && (tensor.count() > mostTrackedElements || !tracksElements(tensor.element()));
}

}  // namespace graft
