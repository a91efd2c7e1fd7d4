// An export with static sizes repeats them in the targets of its Reshapes. This makes those follow the inputs again.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "core/edits/editing.h"

namespace graft {

class SizeMender {
 public:
  /// The sizes are the editing's `effect.freed`, which its inputs have by now.
  explicit SizeMender(Editing& editing) : editing_(editing), model_(editing.model()) {}

  /// Needs the facts of the node's inputs. Throws where it pins a size. Mended nodes are the edit's `matched`.
  void mend(NodeId node);
  /// The operands that were replaced.
  const std::vector<ValueId>& replaced() const { return replaced_; }
  /// Whether `size` changes with the freed size of that name, or without a name with any.
  bool follows(Dim size, std::string_view name = {});

 private:
  class Regrouping;

  /// What it was before the edit. Sizes that were dynamic all along count as a prime each.
  std::optional<int64_t> oldValueOf(Dim size);
  std::optional<int64_t> evaluate(Dim size, const std::function<int64_t(const FreedSize&)>& sizeOf);
  Shape factorsOf(Dim size);
  void mendReshape(NodeId id);
  void mendResize(NodeId id);
  /// One that ends at the old size would silently drop what is beyond.
  void checkSlice(NodeId id);

  /// Replaces a list of sizes by `sizes`, of which a symbolic one is computed and an unknown one stays.
  void replaceList(NodeId id, uint32_t slot, const Shape& sizes);
  ValueId computed(NodeId id, Dim size);
  ValueId sizeOfAxis(NodeId id, ValueId tensor, int64_t axis);
  ValueId addConstant(NodeId user, const Sizes& list);
  ValueId addNode(NodeId user, std::string_view op, std::vector<ValueId> inputs,
                  std::vector<Attribute> attributes = {});

  Editing& editing_;
  const Model& model_;
  std::map<std::string, int64_t> standIns_;
  /// For a size that a Reshape has merged: what from, outermost first. A later Reshape will part it in the same way.
  absl::flat_hash_map<Dim, Shape> factors_;
  std::vector<ValueId> replaced_;
  /// The data of the nodes so far, from which a later one may take a size.
  std::vector<ValueId> seen_;
};

}  // namespace graft
