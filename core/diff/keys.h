// Hashes of a vertex and of more and more of its surroundings. None depends on a name or on the order of nodes.
#pragma once

#include "core/diff/outline.h"

namespace graft::diff {

struct Keys {
  /// Its operator, and the function that it stands in. Only vertices of one label can be paired.
  uint64_t label = 0;
  /// Its attributes; the shapes of its constants; and the label with both, and with the constants' values.
  uint64_t settings = 0, weightShapes = 0, local = 0;
  /// `local` of all vertices up to three edges away; of all that it is computed from; of all that it goes into.
  uint64_t near = 0, upstream = 0, downstream = 0;
  /// Its place in the whole graph, by `local`, and by labels alone.
  uint64_t exact = 0, skeleton = 0;
  /// The first and last element of its first weight, which a Transpose or a Reshape leaves where they are. 0 for none.
  uint64_t corners = 0;
  /// How far it is from the inputs, from 0 to 1.
  float depth = 0;
  /// Whether it reads a constant too large to be equal to another by chance.
  bool hasWeights = false;
};

uint64_t mix(uint64_t a, uint64_t b);
inline uint64_t hashOfText(std::string_view text) { return std::hash<std::string_view>{}(text); }
uint64_t hashOf(const Attribute& attribute);

/// One entry for each label, which is one for each vertex.
std::vector<Keys> keysOf(const Outline& outline, const std::vector<uint64_t>& labels);

}  // namespace graft::diff
