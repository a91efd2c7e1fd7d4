#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/graph/entities.h"

namespace graft {

struct Target;

// The smallest changes of a model. Each holds the state that the model does not have: Model::exchange swaps the two,
// so that one record serves to make the change, to undo it and to redo it.
namespace change {
struct NodeAlive {
  NodeId node;
  bool alive;
};
struct GraphAlive {
  GraphId graph;
  bool alive;
};
struct Input {
  NodeId node;
  uint32_t slot;
  ValueId value;
};
struct Output {
  NodeId node;
  uint32_t slot;
  ValueId value;
};
struct Order {
  NodeId node;
  int64_t order;
};
struct Initializer {
  ValueId value;
  TensorPtr tensor;
};
struct ValueFacts {
  ValueId value;
  std::unique_ptr<Facts> facts;
};
struct NameTaken {
  size_t hash;
  bool taken;
};
struct Opsets {
  GraphId graph;
  std::vector<OpsetImport> opsets;
};
struct IrVersion {
  int64_t version;
};
struct ChosenTarget {
  std::shared_ptr<const Target> target;
};
struct Declared {
  ValueId value;
  bool isInput;
  std::shared_ptr<const Type> type;
};
struct Declarations {
  enum class List : uint8_t { Inputs, Outputs, ValueInfo };
  GraphId graph;
  List list;
  std::vector<Declaration> items;

  static constexpr auto memberOf(List list) {
    return list == List::Inputs ? &Graph::inputs : list == List::Outputs ? &Graph::outputs : &Graph::valueInfo;
  }
};
}  // namespace change

using Change = std::variant<change::NodeAlive, change::GraphAlive, change::Input, change::Output, change::Order,
                            change::Initializer, change::ValueFacts, change::NameTaken, change::Opsets,
                            change::IrVersion, change::ChosenTarget, change::Declared, change::Declarations>;

/// A value before an edit, and the one that stands for it afterwards. Often they have the same id.
struct Replaced {
  ValueId before, after;
};

struct EditEffect;

/// One reversible rewrite. Edits are undone in the reverse of the order in which they were made.
struct Edit {
  /// Only a rewrite has a site, and counts for a rule. See core/edits for what is done by hand.
  enum class Kind : uint8_t { Rewrite, Conversion, ByHand };

  Kind kind = Kind::Rewrite;
  /// For people: the rule, or what else made it.
  std::string rule;
  /// Its rule comes with Graft, and has been tested on more than this model.
  bool byBuiltInRule = false;
  bool lossy = false;
  /// For a lossy rule: how far its results may lie from the old ones, if it says so.
  std::optional<double> tolerance;
  /// It is right only because of what the rest of the model does, so its site cannot be checked on its own.
  bool reliesOnContext = false;
  /// The name of the value that identifies the site.
  std::string site;
  /// The root of the match, or the node that a pass changed.
  NodeId root;
  /// The nodes that the rule looked at, whether or not they were removed.
  std::vector<NodeId> matched;
  std::vector<NodeId> removed, added;
  std::vector<Replaced> replaced;
  std::vector<Change> changes;
  /// For ByHand.
  std::shared_ptr<const EditEffect> effect;
};

inline std::vector<Edit*> addressesOf(std::vector<Edit>& edits) {
  std::vector<Edit*> addresses;
  addresses.reserve(edits.size());
  for (Edit& edit : edits) addresses.push_back(&edit);
  return addresses;
}

}  // namespace graft
