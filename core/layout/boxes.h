// Turns items into boxes and links.
#pragma once

#include <array>

#include "core/layout/items.h"

namespace graft {

/// The faces of inputs, outputs and stubs, each made once.
class ValueFaces {
 public:
  const FacePtr& of(const Model& model, ValueId value, Box::Kind kind);
  void forget(ValueId value) { faces_.erase(value); }

 private:
  std::unordered_map<ValueId, std::array<FacePtr, 3>> faces_;
};

struct Subject {
  const Model& model;
  std::span<const Item> items;
  const std::set<ModuleId>& closed;
  std::span<const Bundle> bundles;
  /// Then the inputs and outputs that no item touches are drawn as well.
  bool isWholeGraph = true;
};

/// Fills a picture that has only its graph and its modules so far.
void addBoxes(Picture& picture, const Subject& subject, ValueFaces& faces);

}  // namespace graft
