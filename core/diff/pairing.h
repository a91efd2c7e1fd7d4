// Which vertex of one outline is which of another.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <stop_token>

#include "core/diff/keys.h"

namespace graft::diff {

/// One outline, with what is known of its relation to the other.
struct Half {
  const Outline& outline;
  std::vector<Keys> keys;
  /// For each vertex, its partner in the other half, or nobody.
  std::vector<Index> partner;
  /// The vertex that makes each value; nobody where several values have the name.
  absl::flat_hash_map<std::string_view, Index> makers;

  const Vertex& operator[](Index index) const { return outline[index]; }
  bool isPaired(Index index) const { return partner[index] != nobody; }
  Index makerOf(std::string_view name) const {
    const auto found = makers.find(name);
    return found == makers.end() ? nobody : found->second;
  }
};

struct Pairing {
  Half before, after;
  std::vector<std::pair<GraphId, GraphId>> functions;
  /// In the order in which they were paired.
  std::vector<Index> paired;
  /// Whether a name means the same in both, to judge by the pairs. Exporters that number their values break that.
  bool namesHold = false;

  /// Also pairs the inputs and outputs of their bodies.
  void pair(Index a, Index b);
  /// Whether both are unpaired nodes of one label.
  bool canPair(Index a, Index b) const;
};

/// With `sameIds`, the two are one model at two moments, so that a node that both have is itself.
Pairing pairUp(const Outline& before, const Outline& after, bool sameIds, const std::stop_token& stop);

// Its stages.

/// Pairs the functions, and the inputs and outputs of the model and of functions. Fills in the halves.
void pairInterfaces(Pairing& pairing);
/// Pairs the nodes that resemble each other most, one after the other, going out from the pairs that there are.
void pairByLikeness(Pairing& pairing, const std::stop_token& stop);

/// Whether the types differ in something that both know.
bool contradict(const Type& a, const Type& b);

}  // namespace graft::diff
