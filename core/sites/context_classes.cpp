// Each value and node is written as a list of numbers, and equal lists get one number. Then each node's number is
// combined with those of its producers, once for each step of the reach. Lists are compared whole, so no class rests on
// a hash.
#include "core/sites/context_classes.h"

#include <absl/container/flat_hash_map.h>

#include <bit>
#include <numeric>

#include "core/base/algorithm.h"
#include "core/base/self_check.h"
#include "core/graph/prefetch.h"
#include "core/graph/read_set.h"
#include "core/ops/definition.h"

namespace graft {
namespace {

using Code = std::vector<int64_t>;

constexpr int64_t nothing = INT64_MIN;

/// Gives equal keys one number, counting from 0.
template <class Key>
class Interner {
 public:
  uint32_t operator()(const Key& key) { return numbers_.try_emplace(key, numbers_.size()).first->second; }
  uint32_t size() const { return numbers_.size(); }

 private:
  absl::flat_hash_map<Key, uint32_t> numbers_;
};

/// Numbers nodes by themselves and their values, without their producers.
class OwnClasses {
 public:
  OwnClasses(const Model& model, const std::vector<NodeId>& nodes, const Places& places)
      : model_(model), places_(places), anchors_(places.anchors), values_(model.valueCapacity(), unnumbered) {
    for (const NodeId id : nodes) {
      for (const ValueId input : model[id].inputs) {
        if (input && !model[input].producer) noteSymbols(input);
      }
      for (const ValueId output : model[id].outputs) {
        if (output) noteSymbols(output);
      }
    }
  }

  uint32_t of(NodeId id) {
    const Node& node = model_[id];
    nodeCode_ = {node.op.index(), node.graph.index, numberOf(node.overload.text()), std::ssize(node.inputs),
                 std::ssize(node.outputs)};
    nodeCode_.push_back(node.op.definition() ? static_cast<int64_t>(node.op.definition()->meaning) : nothing);
    for (const ValueId output : node.outputs) nodeCode_.push_back(of(output));
    for (const ValueId input : node.inputs) {
      nodeCode_.push_back(of(input));
      // What is read from afar has its id, however near it happens to be, and so has all that can be seen above it.
      const bool needsLength = input && hasIdentity(model_[input]) && !places_.isReadFromAfar(input);
      nodeCode_.push_back(needsLength ? lengthOf(input, id) : nothing);
    }
    for (const Attribute& attribute : node.attributes) add(attribute, nodeCode_);
    return nodes_(nodeCode_);
  }

  ClassBaseline baseline() && {
    absl::flat_hash_set<int64_t> localSymbols;
    for (const auto& [symbol, birth] : births_) {
      if (birth.isLocal) localSymbols.insert(symbol);
    }
    return {model_, places_, std::move(values_), std::move(localSymbols)};
  }

 private:
  static constexpr int64_t unnumbered = -1;

  /// Where a fresh symbol first shows. Each layer makes its own, and those count by how far back they were made.
  struct Birth {
    int64_t rank, ordinal;
    bool isLocal = true;
  };

  /// Of the edge from a value to a reader, if that is what tells the value.
  int64_t lengthOf(ValueId value, NodeId reader) const {
    const int64_t length = places_.ranks[reader.index] - anchors_[value.index];
    return places_.isDetached[reader.index] || std::abs(length) >= farAway ? nothing : length;
  }

  int64_t numberOf(const std::string& text) { return text.empty() ? nothing : texts_(text); }

  static void addSizes(const Facts& facts, Code& code, const std::function<void(int64_t)>& addFresh) {
    for (const Shape* sizes :
         {facts.type.shape ? &*facts.type.shape : nullptr, facts.elements.get(), facts.contents.get()}) {
      code.push_back(sizes ? std::ssize(*sizes) : nothing);
      for (size_t i = 0; sizes && i < sizes->size(); ++i) (*sizes)[i].encode(code, addFresh);
    }
  }

  void noteSymbols(ValueId id) {
    const Value& value = model_[id];
    if (value.constant) return;
    forEachFreshSymbol(value.facts, [this, id](int64_t symbol) {
      const int64_t rank = anchors_[id.index];
      const NodeId producer = model_[id].producer;
      const auto [entry, isNew] = births_.try_emplace(symbol, rank, 0);
      if (isNew) entry->second.ordinal = birthsAt_[rank]++;
      entry->second.isLocal &= producer && !places_.isDetached[producer.index] && !places_.isShared[id.index] &&
                               rank - entry->second.rank < farAway;
    });
  }

  int64_t of(ValueId id) {
    if (!id) return nothing;
    if (values_[id.index] == unnumbered) values_[id.index] = number(id);
    return values_[id.index];
  }

  uint32_t number(ValueId id) {
    const Value& value = model_[id];
    const Type& type = value.facts.type;
    const auto flag = [](bool isSet) -> int64_t { return isSet ? 1 : 0; };
    valueCode_ = {static_cast<int64_t>(type.element),
                  type.composite ? texts_(*type.composite) : nothing,
                  value.producer ? model_[value.producer].op.index() : nothing,
                  value.graph.index,
                  value.slot,
                  2 * flag(value.outputCount > 0) + flag(value.isOutput()),
                  4 * flag(value.isInput) + 2 * flag(value.constant != nullptr) + flag(value.initializer != nullptr)};
    addSizes(value.facts, valueCode_, [this, id](int64_t symbol) {
      const Birth& birth = births_.at(symbol);
      valueCode_.push_back(birth.isLocal ? anchors_[id.index] - birth.rank : nothing);
      valueCode_.push_back(birth.isLocal ? birth.ordinal : symbol);
    });
    if (!hasIdentity(value)) {
      if (!value.facts.elements) valueCode_.push_back(numberOf(*value.constant->bytes()));
    } else if (places_.isShared[id.index] || value.uses.size() > ReadSet::hubUsers ||
               (value.constant && (!isWeight(*value.constant) || !value.constant->hasData()))) {
      valueCode_.insert(valueCode_.end(), {nothing, id.index});
    } else {
      users_.clear();
      for (const Use& use : value.uses)
        users_.push_back({lengthOf(id, use.node), use.slot, model_[use.node].op.index(), model_[use.node].graph.index});
      std::ranges::sort(users_);
      for (const auto& user : users_) append(valueCode_, user);
    }
    return valueCodes_(valueCode_);
  }

  void add(const Attribute& attribute, Code& code) {
    code.insert(code.end(), {numberOf(attribute.name), numberOf(attribute.reference), numberOf(attribute.extra),
                             static_cast<int64_t>(attribute.content.index())});
    const auto numberFor = Overloaded{
        [](std::monostate) { return nothing; },
        [](float real) -> int64_t { return std::bit_cast<int32_t>(real); },
        [](int64_t whole) { return whole; },
        [](GraphId graph) -> int64_t { return graph.index; },
        [&](const std::string& text) { return numberOf(text); },
    };
    const auto addList = [&](const auto& items) {
      code.push_back(std::ssize(items));
      for (const auto& item : items) code.push_back(numberFor(item));
    };
    std::visit(Overloaded{
                   [&](const TensorPtr& tensor) {
                     code.push_back(static_cast<int64_t>(tensor->element()));
                     code.push_back(isSmallConstant(*tensor) ? numberOf(*tensor->bytes()) : nothing);
                     addList(tensor->sizes());
                     addList(tensor->strings());
                   },
                   [&]<class Item>(const std::vector<Item>& items) { addList(items); },
                   [&](const auto& one) { code.push_back(numberFor(one)); },
               },
               attribute.content);
  }

  const Model& model_;
  const Places& places_;
  const std::vector<int64_t>& anchors_;
  absl::flat_hash_map<int64_t, Birth> births_;
  absl::flat_hash_map<int64_t, int64_t> birthsAt_;
  std::vector<int64_t> values_;
  Interner<Code> nodes_, valueCodes_;
  Interner<std::string> texts_;
  /// Kept to save allocations.
  Code nodeCode_, valueCode_;
  std::vector<std::array<int64_t, 4>> users_;
};

/// Then looking a search up costs more than it saves. The classes are numbers below `limit`.
bool areMostlyAlone(const std::vector<uint32_t>& classes, const std::vector<NodeId>& nodes, uint32_t limit) {
  // The self-check is to try the classes on small models.
  constexpr size_t fewNodes = 1000;
  std::vector<bool> isTaken(limit);
  for (const NodeId id : nodes) isTaken[classes[id.index]] = true;
  return nodes.size() > fewNodes && std::ranges::count(isTaken, true) * 4 > std::ssize(nodes) * 3;
}

}  // namespace

ContextClasses::ContextClasses(const Model& model, const std::vector<NodeId>& nodes)
    : model_(model), places_(model, nodes), distances_(model.nodeCapacity(), ClassBaseline::outOfReach) {
  OwnClasses own(model, nodes, places_);
  std::vector<uint32_t> classes(model.nodeCapacity());
  std::vector<std::pair<uint32_t, uint32_t>> edges;
  // Numbers from here on are new, so that a combination never equals a class that stays as it is.
  uint32_t firstFree = 0;
  for (const NodeId& id : nodes) {
    prefetchAhead(model, nodes, id);
    classes[id.index] = own.of(id);
    firstFree = std::max(firstFree, classes[id.index] + 1);
    for (const ValueId input : model[id].inputs) {
      if (const NodeId producer = input ? computedBy(model[input]) : NodeId())
        edges.emplace_back(id.index, producer.index);
    }
  }
  baseline_.emplace(std::move(own).baseline());
  for (size_t level = 0, step = 0; level < reaches.size(); ++level) {
    if (level > sharedLevels_) {
      std::iota(classes.begin(), classes.end(), 0);
      step = reaches[level];
    }
    for (; std::cmp_less(step, reaches[level]); ++step) {
      const std::vector<uint32_t> before = classes;
      Interner<uint64_t> pairs;
      for (const auto& [reader, producer] : edges)
        classes[reader] = firstFree + pairs(uint64_t{classes[reader]} << 32U | before[producer]);
      firstFree += pairs.size();
    }
    classes_[level] = classes;
    if (level == sharedLevels_ && !areMostlyAlone(classes, nodes, firstFree)) ++sharedLevels_;
  }
}

void ContextClasses::addPlace(NodeId node, NodeId root, std::vector<int64_t>& code) const {
  while (keepsClass(node, 0) && places_.isDetached[node.index]) {
    const Use use = model_[model_[node].outputs[0]].uses[0];
    code.insert(code.end(), {nothing, use.slot});
    node = use.node;
  }
  const bool areRanked = keepsClass(node, 0) && keepsClass(root, 0);
  const int64_t distance = areRanked ? places_.ranks[root.index] - places_.ranks[node.index] : farAway;
  // What lies far off is the same node for every layer, or else they are not alike.
  code.push_back(std::abs(distance) < farAway ? distance : farAway + node.index);
}

bool ContextClasses::follow(const ChangeSet& changes) {
  std::optional<std::vector<uint8_t>> distances = baseline_->distancesAfter(changes);
  if (distances) distances_ = std::move(*distances);
  return distances.has_value();
}

const ContextClasses* LazyContextClasses::forSearches(size_t count) const {
  // A search for a near miss takes about as long as sorting this many nodes.
  constexpr size_t nodesPerSearch = 25;
  constexpr size_t fewSearches = 300;
  const std::scoped_lock lock(mutex_);
  if (count > fewSearches) searches_ += count;
  // The self-check is to try them on small models too.
  if (known_ && !isCurrent_ && (searches_ > 0 || isSelfChecking())) {
    sortUnique(changes_.nodes);
    sortUnique(changes_.values);
    sortUnique(changes_.used);
    isCurrent_ = known_->follow(changes_);
    if (!isCurrent_) known_.reset();
  }
  if (!known_ && (searches_ * nodesPerSearch > model_.nodeCount() || isSelfChecking())) {
    known_.emplace(model_);
    changes_ = {};
    isCurrent_ = true;
  }
  return known_ && isCurrent_ ? &*known_ : nullptr;
}

void LazyContextClasses::note(const ChangeSet& changes) {
  if (changes.empty()) return;
  searches_ = 0;
  isCurrent_ = false;
  if (known_) changes_.add(changes);
  if (changes_.everything || changes_.nodes.size() > model_.nodeCapacity()) known_.reset();
}

}  // namespace graft
