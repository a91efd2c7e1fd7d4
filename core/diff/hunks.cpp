// Touched nodes that are neighbours belong to one hunk, unless the value between them is in both models under one
// name: there one rewrite ends, and the next begins.
#include "core/diff/hunks.h"

#include <fmt/format.h>

#include "core/base/algorithm.h"
#include "core/base/disjoint_sets.h"
#include "core/base/text.h"
#include "core/diff/wording.h"

namespace graft::diff {
namespace {

using Hunk = ModelDiff::Hunk;
using Kind = ModelDiff::Detail::Kind;

/// The vertices of one hunk, producers first.
struct Members {
  std::vector<Index> before, after;
  /// Its last vertex in the first half, or else the latest there that it reads from.
  Index rank = 0;
};

class Gatherer {
 public:
  Gatherer(const Pairing& pairing, std::vector<Differences> differences)
      : pairing_(pairing),
        before_(pairing.before),
        after_(pairing.after),
        differences_(std::move(differences)),
        touched_(before_.outline.size() + after_.outline.size()),
        attached_(touched_.size()),
        sets_(touched_.size()) {}

  std::vector<ModelDiff::Group> run() && {
    markTouched();
    uniteNamesakes();
    uniteNeighbours(before_);
    uniteNeighbours(after_);
    uniteSubstitutes();
    uniteReadersOfOneWeight();

    std::vector<ModelDiff::Group> groups;
    std::unordered_map<std::string, size_t> groupOf;
    size_t rank = 0;
    for (const Members& members : membersOfHunks()) {
      Hunk hunk = hunkOf(members);
      hunk.rank = rank++;
      const auto idle = [](const ModelDiff::Changed& node) { return node.details.empty(); };
      if (hunk.removed.empty() && hunk.added.empty() && std::ranges::all_of(hunk.changed, idle)) continue;
      const auto [entry, isNew] = groupOf.try_emplace(signatureOf(members, hunk), groups.size());
      if (isNew) groups.emplace_back(titleOf(members, hunk));
      groups[entry->second].hunks.push_back(std::move(hunk));
    }
    std::ranges::stable_sort(groups, std::greater(), [](const ModelDiff::Group& group) { return group.hunks.size(); });
    return groups;
  }

 private:
  const Half& otherThan(const Half& half) const { return &half == &before_ ? after_ : before_; }

  /// A number for the vertices of both halves, which a pair shares.
  Index itemOf(const Half& half, Index index) const {
    return &half == &before_ ? index : half.isPaired(index) ? half.partner[index] : before_.outline.size() + index;
  }

  /// The vertex of the other half that makes a value of this name.
  Index namesakeOf(const Half& half, std::string_view name) const {
    return pairing_.namesHold && half.makerOf(name) != nobody ? otherThan(half).makerOf(name) : nobody;
  }

  void markTouched() {
    for (const Half* half : {&before_, &after_}) {
      for (Index i = 0; i < half->outline.size(); ++i) {
        const Vertex& vertex = (*half)[i];
        if (vertex.kind != Vertex::Kind::Node) continue;
        const Index item = itemOf(*half, i);
        if (!half->isPaired(i) || !differences_[item].details.empty()) {
          touched_[item] = true;
        } else if (vertex.name != otherThan(*half)[half->partner[i]].name) {
          // It has taken over the result of a node that is gone, or handed its own to a new one.
          const Index namesake = namesakeOf(*half, vertex.name);
          if (namesake != nobody && !otherThan(*half).isPaired(namesake)) touched_[item] = true;
        }
      }
    }
  }

  void unite(Index a, Index b) {
    if (!touched_[a] || !touched_[b]) return;
    attached_[a] = attached_[b] = true;
    sets_.unite(a, b);
  }

  void uniteNamesakes() {
    for (Index a = 0; a < before_.outline.size(); ++a) {
      for (const Result& result : touched_[a] ? before_[a].results : std::span<const Result>()) {
        const Index b = namesakeOf(before_, result.name);
        if (b != nobody && !(before_.isPaired(a) && after_.isPaired(b))) unite(a, itemOf(after_, b));
      }
    }
  }

  void uniteNeighbours(const Half& half) {
    // A value with many readers, such as a mask, would tie all layers into one hunk.
    constexpr size_t mostReaders = 4;
    for (Index i = 0; i < half.outline.size(); ++i) {
      const Index item = itemOf(half, i);
      if (!touched_[item]) continue;
      const Vertex& vertex = half[i];
      const Index owner = half.outline.scopeOf(i).owner;
      if (owner != nobody && !half.isPaired(owner) && !half.isPaired(i)) unite(item, itemOf(half, owner));
      for (const Port& port : vertex.ports) {
        if (port.from == nobody || !touched_[itemOf(half, port.from)]) continue;
        if (half[port.from].readers.size() > mostReaders || namesakeOf(half, port.name) != nobody) continue;
        const Index paired = half.isPaired(i) ? item : half.isPaired(port.from) ? itemOf(half, port.from) : nobody;
        if (half.isPaired(i) && half.isPaired(port.from)) continue;
        // Without names nothing tells where a rewrite ends, and changed nodes would tie a whole chain together.
        if (paired != nobody && !pairing_.namesHold && attached_[paired]) continue;
        unite(item, itemOf(half, port.from));
      }
    }
  }

  /// What fed an operand belongs with what feeds it now.
  void uniteSubstitutes() {
    const auto uniteIfFree = [&](Index a, Index b) {
      const bool named = namesakeOf(before_, before_[a].name) != nobody || namesakeOf(after_, after_[b].name) != nobody;
      if (!named && !before_.isPaired(a) && !after_.isPaired(b)) unite(a, itemOf(after_, b));
    };
    for (const Differences& found : differences_) {
      for (const auto& [a, b] : found.substitutes) uniteIfFree(a, b);
    }
  }

  void uniteReadersOfOneWeight() {
    std::unordered_map<size_t, Index> firstReader;
    for (Index a = 0; a < before_.outline.size(); ++a) {
      const std::vector<ModelDiff::Detail>& details = differences_[a].details;
      if (!touched_[a] || attached_[a] || details.size() != 1 || details[0].kind != Kind::Weight) continue;
      sets_.unite(a, firstReader.try_emplace(details[0].weight, a).first->second);
    }
  }

  std::vector<Members> membersOfHunks() {
    std::vector<Members> all;
    std::vector<Index> numbers(touched_.size(), nobody);
    for (const Half* half : {&before_, &after_}) {
      for (Index i = 0; i < half->outline.size(); ++i) {
        if (!touched_[itemOf(*half, i)]) continue;
        Index& number = numbers[sets_.find(itemOf(*half, i))];
        if (number == nobody) {
          number = static_cast<Index>(all.size());
          all.emplace_back();
        }
        (half == &before_ ? all[number].before : all[number].after).push_back(i);
      }
    }
    for (Members& members : all)
      members.rank = members.before.empty() ? rankOfAdded(members.after) : members.before.back();
    std::ranges::stable_sort(all, {}, &Members::rank);
    return all;
  }

  Index rankOfAdded(const std::vector<Index>& added) const {
    Index rank = 0;
    for (const Index b : added) {
      for (const Port& port : after_[b].ports) {
        if (port.from != nobody && after_.isPaired(port.from)) rank = std::max(rank, after_.partner[port.from]);
      }
    }
    return rank;
  }

  static ModelDiff::NodeRef referenceTo(const Half& half, Index index) {
    const Vertex& vertex = half[index];
    return {vertex.node, vertex.graph, vertex.op, std::string(vertex.name), half.outline.scopeOf(index).name};
  }

  void addContext(Hunk& hunk, const Half& half, const std::vector<Index>& members) const {
    constexpr size_t most = 6;
    constexpr size_t mostReaders = 2;
    const auto add = [&](Index index) {
      if (index == nobody || hunk.context.size() == most || half[index].kind != Vertex::Kind::Node) return;
      if (!half.isPaired(index)) return;
      const Index a = itemOf(half, index);
      const NodeId id = before_[a].node;
      if (std::ranges::any_of(hunk.changed, [&](const ModelDiff::Changed& node) { return node.before.id == id; }))
        return;
      addOnce(hunk.context, {id, after_[before_.partner[a]].node});
    };
    for (const Index index : std::span(members).first(std::min<size_t>(members.size(), 64))) {
      const Vertex& vertex = half[index];
      for (const Port& port : vertex.ports) add(port.from);
      for (const Reader& reader : std::span(vertex.readers).first(std::min(vertex.readers.size(), mostReaders)))
        add(reader.vertex);
    }
  }

  Hunk hunkOf(const Members& members) {
    Hunk hunk;
    for (const Index a : members.before) {
      if (!before_.isPaired(a)) {
        hunk.removed.push_back(referenceTo(before_, a));
        continue;
      }
      hunk.changed.emplace_back(referenceTo(before_, a), referenceTo(after_, before_.partner[a]),
                                std::move(differences_[a].details));
    }
    for (const Index b : members.after) {
      if (!after_.isPaired(b)) hunk.added.push_back(referenceTo(after_, b));
    }
    addContext(hunk, before_, members.before);
    addContext(hunk, after_, members.after);
    return hunk;
  }

  /// For a hunk that adds and removes nothing: "Conv: strides [1, 1] → [2, 2]", "Mul: weight B".
  static std::string titleOfChanged(const Hunk& hunk) {
    constexpr size_t mostNamed = 3;
    std::vector<std::string> ops;
    for (const ModelDiff::Changed& node : hunk.changed) addOnce(ops, node.before.op.type());
    std::vector<std::string> parts;
    for (const ModelDiff::Detail& detail : hunk.changed[0].details) {
      const bool showsValues = detail.kind == Kind::Attribute || (detail.kind == Kind::Type && detail.name == "type");
      if (detail.kind == Kind::Type && !showsValues && !parts.empty()) continue;
      addOnce(parts, showsValues                   ? fmt::format("{} {} → {}", detail.name, detail.before, detail.after)
                     : detail.kind == Kind::Weight ? "other values for " + detail.name
                     : detail.kind == Kind::Scope  ? "moved to another graph"
                                                   : "another " + detail.name);
      if (parts.size() <= mostNamed) continue;
      parts.back() = "…";
      break;
    }
    return join(ops) + ": " + join(parts, "; ");
  }

  static std::vector<Op> opsOf(const Half& half, const std::vector<Index>& members) {
    return mapped(members, [&](Index index) { return half[index].op; });
  }

  std::string titleOf(const Members& members, const Hunk& hunk) const {
    if (hunk.removed.empty() && hunk.added.empty()) return titleOfChanged(hunk);
    return replacementText(opsOf(before_, members.before), opsOf(after_, members.after));
  }

  /// The same for equal hunks, whatever the order of their nodes.
  std::string signatureOf(const Members& members, const Hunk& hunk) const {
    if (hunk.removed.empty() && hunk.added.empty()) return titleOfChanged(hunk);
    const auto sumOf = [](const Half& half, const std::vector<Index>& indices) {
      uint64_t sum = 0;
      for (const Index index : indices) sum += mix(half[index].op.index(), 0);
      return sum;
    };
    return fmt::format("{} {}", sumOf(before_, members.before), sumOf(after_, members.after));
  }

  const Pairing& pairing_;
  const Half& before_;
  const Half& after_;
  std::vector<Differences> differences_;
  /// By item.
  std::vector<bool> touched_, attached_;
  DisjointSets sets_;
};

}  // namespace

std::vector<ModelDiff::Group> groupChanges(const Pairing& pairing, std::vector<Differences> differences) {
  return Gatherer(pairing, std::move(differences)).run();
}

}  // namespace graft::diff
