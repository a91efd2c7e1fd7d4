// The two sides of a site are compared on the same random numbers. What a generator draws is fed to both as an input,
// and a Dropout that trains keeps every element, which is one of the things that it may do.
#pragma once

#include <unordered_set>

#include "core/io/model_writer.h"
#include "core/verify/value_range.h"

namespace graft {

/// The random nodes of one side of a site, as they were while that side was in effect.
class RandomNodes {
 public:
  RandomNodes() = default;
  /// Those among `nodes` that are alive. It takes the generators out of `region`, so that their results become inputs.
  RandomNodes(const Model& model, const std::unordered_set<NodeId>& nodes, std::unordered_set<NodeId>& region);

  struct Pairing {
    /// Results of generators that draw alike.
    std::vector<Replaced> draws;
    /// Whether the same numbers can be given to both sides. If only one side draws, they differ unless that has no
    /// effect.
    bool isPossible = true;
    /// One side has a Dropout more, so it proves nothing if they agree.
    bool lacksDropout = false;
  };
  Pairing pairWith(const RandomNodes& after) const;

  bool empty() const { return draws_.empty(); }
  /// What its generator can give, if one makes it and has bounds.
  std::optional<ValueRange> rangeOf(ValueId value) const;

 private:
  struct Draw {
    NodeId id;
    Node node;
    Type type;

    bool isLike(const Draw& other) const;
  };
  std::vector<Draw> draws_;
};

/// Makes each Dropout that trains keep all elements.
Instrument keepingAll(const Model& model);

}  // namespace graft
