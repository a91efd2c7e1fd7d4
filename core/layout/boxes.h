// Turns items into boxes and links.
#pragma once

#include <array>

#include "core/layout/units.h"

namespace graft {

/// The faces of inputs, outputs and stubs, each made once.
class ValueFaces {
 public:
  const FacePtr& of(const Model& model, ValueId value, Box::Kind kind);
  void forget(ValueId value) { faces_.erase(value); }

 private:
  std::unordered_map<ValueId, std::array<FacePtr, 3>> faces_;
};

/// Fills a picture that has only its graph and its modules so far.
void addBoxes(Picture& picture, const PictureSource& subject, ValueFaces& faces);

}  // namespace graft
