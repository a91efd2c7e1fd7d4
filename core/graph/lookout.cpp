#include "core/graph/lookout.h"

#include <utility>

#include "core/graph/tensor.h"

namespace graft {
namespace {

thread_local Lookout* current = nullptr;

template <class Id>
void addUnlessLast(std::vector<Id>& ids, Id id) {
  if (id && (ids.empty() || ids.back() != id)) ids.push_back(id);
}

}  // namespace

Lookout::Lookout() : outer_(std::exchange(current, this)) {}
Lookout::~Lookout() { current = outer_; }

void Lookout::noteNode(NodeId node) {
  if (current) addUnlessLast(current->nodes, node);
}

void Lookout::noteForWords(NodeId node) {
  if (current) addUnlessLast(current->forWords, node);
}

void Lookout::noteAboveCrowd(NodeId node, bool withUsers) {
  if (current) addUnlessLast(withUsers ? current->withUsersAboveCrowd : current->aboveCrowd, node);
}

void Lookout::noteUsers(ValueId value) {
  if (current) addUnlessLast(current->users, value);
}

void Lookout::noteWeights() {
  if (current) current->weights = true;
}

void Lookout::noteAnything() {
  if (current) current->anything = true;
}

void Lookout::clear() {
  nodes.clear();
  forWords.clear();
  aboveCrowd.clear();
  withUsersAboveCrowd.clear();
  users.clear();
  weights = anything = false;
}

bool isWeight(const Tensor& tensor) {
  constexpr int64_t fewFloats = 4;
  return tensor.count() > fewFloats && (tensor.count() > mostTrackedElements || !tracksElements(tensor.element()));
}

}  // namespace graft
