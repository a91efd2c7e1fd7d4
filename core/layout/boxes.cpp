#include "core/layout/boxes.h"

#include <fmt/format.h>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/layout/face.h"

namespace graft {
namespace {

/// The outermost closed module around each item; or else its bundle, numbered after the modules.
std::vector<uint32_t> keysOf(const Subject& subject, const std::vector<Module>& modules) {
  std::vector<uint32_t> closedAround(modules.size(), noKey);
  for (uint32_t i = 0; i < modules.size() && !subject.closed.empty(); ++i) {
    if (modules[i].parent) closedAround[i] = closedAround[modules[i].parent.index];
    if (closedAround[i] == noKey && subject.closed.contains({i})) closedAround[i] = i;
  }
  std::vector<uint32_t> bundleOf(subject.bundles.empty() ? 0 : subject.model.nodeCapacity(), noKey);
  for (size_t i = 0; i < subject.bundles.size(); ++i) {
    const std::vector<NodeId>& nodes = subject.bundles[i].nodes;
    if (std::ranges::any_of(nodes, [&](NodeId node) { return bundleOf[node.index] != noKey; })) continue;
    for (const NodeId node : nodes) bundleOf[node.index] = static_cast<uint32_t>(modules.size() + i);
  }
  return mapped(subject.items, [&](const Item& item) {
    const uint32_t key = item.module ? closedAround[item.module.index] : noKey;
    return key != noKey || bundleOf.empty() ? key : bundleOf[item.node.index];
  });
}

class BoxBuilder {
 public:
  BoxBuilder(Picture& picture, const Subject& subject, ValueFaces& faces)
      : picture_(picture),
        subject_(subject),
        model_(subject.model),
        items_(subject.items),
        faces_(faces),
        producers_(items_, model_.valueCapacity()),
        keys_(keysOf(subject, picture.modules)),
        sources_(model_.valueCapacity()) {}

  void run() {
    for (const Item& item : items_) {
      for (const ValueId value : item.reads) ++sources_[value.index].readers;
    }
    picture_.boxes.reserve(items_.size() * 3 / 2);
    picture_.links.reserve(items_.size() * 2);
    const Graph& graph = model_[picture_.graph];
    for (const Declaration& input : subject_.isWholeGraph ? std::span(graph.inputs) : std::span<const Declaration>()) {
      if (model_[input.value].isInput && !model_[input.value].isUsed()) sourceOf(input.value);
    }
    const Sequence sequence = arrange(items_, producers_, keys_);
    for (size_t i = 0; i + 1 < sequence.starts.size(); ++i)
      addBox(std::span(sequence.items).subspan(sequence.starts[i], sequence.starts[i + 1] - sequence.starts[i]));
    if (!subject_.isWholeGraph) return;
    for (const Declaration& output : graph.outputs) {
      if (producers_[output.value] == Producers::none) addOutput(output.value);
    }
  }

 private:
  static constexpr uint32_t unplaced = UINT32_MAX;
  static constexpr uint32_t beingPlaced = UINT32_MAX - 1;

  struct Source {
    uint32_t box = unplaced;
    /// How far down the picture it is made, in nodes.
    uint32_t depth = 0;
    uint32_t readers : 31 = 0;
    uint32_t isMinor : 1 = 0;
  };

  uint32_t add(Box box) {
    picture_.boxes.push_back(std::move(box));
    return static_cast<uint32_t>(picture_.boxes.size() - 1);
  }

  uint32_t addValue(Box::Kind kind, ValueId id) {
    const uint32_t item = producers_[id];
    const NodeId producer = item != Producers::none ? items_[item].node
                            : model_[id].constant   ? NodeId()
                                                    : model_[id].producer;
    return add({kind, producer, id, faces_.of(model_, id, kind)});
  }

  /// An input, or a value that is made elsewhere, appears just before its first reader.
  Source& sourceOf(ValueId id) {
    Source& source = sources_[id.index];
    if (source.box == unplaced) {
      source.box = addValue(Box::Kind::Input, id);
      source.depth = depth_;
    }
    return source;
  }

  /// Long lines in bundles hide the structure, so a value's far readers get a stub instead.
  bool isFar(const Source& source, bool toMinor) const {
    constexpr uint32_t longest = 110;
    constexpr uint32_t longestOfMany = 24;
    constexpr uint32_t longestMinor = 4;
    constexpr uint32_t many = 6;
    return depth_ - source.depth > (source.isMinor || toMinor ? longestMinor
                                    : source.readers >= many  ? longestOfMany
                                                              : longest);
  }

  void linkFrom(ValueId id, bool toMinor) {
    const Source& source = sourceOf(id);
    constexpr size_t mostCompared = 64;
    const size_t own = picture_.links.size() - firstLink_;
    for (const Link& link : std::span(picture_.links).last(std::min(own, mostCompared))) {
      if (link.value == id || link.from == source.box) return;
    }
    picture_.links.push_back({isFar(source, toMinor) ? addValue(Box::Kind::Stub, id) : source.box, 0, id});
  }

  /// All that a group reads from afar comes by one stub.
  void linkFromAfar(const std::vector<ValueId>& values) {
    if (values.empty()) return;
    const uint32_t stub = addValue(Box::Kind::Stub, values[0]);
    picture_.links.push_back({stub, 0, values[0]});
    if (values.size() == 1) return;
    constexpr size_t mostNamed = 12;
    const auto names = mapped(std::span(values).first(std::min(values.size(), mostNamed)),
                              [&](ValueId id) { return faces_.of(model_, id, Box::Kind::Stub)->title; });
    picture_.boxes[stub].face =
        measured({.title = counted(values.size(), "value"), .names = join(names, "\n")}, Box::Kind::Stub);
  }

  void endLinksAt(uint32_t box) {
    for (; firstLink_ < picture_.links.size(); ++firstLink_) picture_.links[firstLink_].to = box;
  }

  Box boxFor(std::span<const uint32_t> members) const {
    const Item& last = items_[members.back()];
    const uint32_t key = keys_[members.back()];
    if (key == noKey) return {Box::Kind::Node, last.node, last.firstValue(), last.face, last.module};
    Face face{.detail = counted(members.size(), "node"), .shape = last.face->shape};
    face.isFaulty = std::ranges::any_of(members, [&](uint32_t member) { return items_[member].face->isFaulty; });
    if (key >= picture_.modules.size()) {
      face.names = face.title = subject_.bundles[key - picture_.modules.size()].title;
      face.title.insert(0, "✓ ");
      return {Box::Kind::Match, last.node, last.firstValue(), measured(std::move(face), Box::Kind::Match), last.module};
    }
    const Module& module = picture_.modules[key];
    face.title = module.name;
    face.names = pathOf(picture_.modules, {key});
    if (members.size() < module.nodes) face.detail = fmt::format("{} of {} nodes", members.size(), module.nodes);
    if (module.alike > 1) face.detail += fmt::format(" · {} alike", module.alike);
    return {Box::Kind::Group, last.node, last.firstValue(), measured(std::move(face), Box::Kind::Group), {key}};
  }

  void addBox(std::span<const uint32_t> members) {
    const bool isNode = keys_[members[0]] == noKey;
    const bool isMinor = isNode && items_[members[0]].isMinor;
    const auto forEachOutput = [&](auto visit) {
      for (const uint32_t member : members) std::ranges::for_each(items_[member].outputs, visit);
    };
    forEachOutput([&](const Item::Output& output) { sources_[output.value.index].box = beingPlaced; });
    std::vector<ValueId> far;
    for (const uint32_t member : members) {
      for (const ValueId value : items_[member].reads) {
        if (sources_[value.index].box == beingPlaced) continue;
        if (!isNode && isFar(sourceOf(value), false)) {
          far.push_back(value);
        } else {
          linkFrom(value, isMinor);
        }
      }
    }
    sortUnique(far);
    linkFromAfar(far);
    const uint32_t box = add(boxFor(members));
    endLinksAt(box);
    for (const uint32_t member : isNode ? members.first(0) : members)
      picture_.hidden.push_back({items_[member].node, box, items_[member].module});
    // A group takes less room than its nodes, but a line beside each of fifty layers is still a bundle.
    constexpr size_t deepestGroup = 25;
    depth_ += isMinor ? 0 : static_cast<uint32_t>(std::min(members.size(), deepestGroup));
    forEachOutput([&](const Item::Output& output) {
      Source& source = sources_[output.value.index];
      source.box = box;
      source.depth = depth_;
      source.isMinor = items_[producers_[output.value]].isMinor;
      if (output.leaves) addOutput(output.value);
    });
  }

  void addOutput(ValueId id) {
    linkFrom(id, false);
    endLinksAt(addValue(Box::Kind::Output, id));
  }

  Picture& picture_;
  const Subject& subject_;
  const Model& model_;
  std::span<const Item> items_;
  ValueFaces& faces_;
  Producers producers_;
  std::vector<uint32_t> keys_;
  /// By value.
  std::vector<Source> sources_;
  /// The first link of the box that is being added.
  size_t firstLink_ = 0;
  uint32_t depth_ = 0;
};

}  // namespace

const FacePtr& ValueFaces::of(const Model& model, ValueId value, Box::Kind kind) {
  FacePtr& face = faces_[value][static_cast<size_t>(kind) - static_cast<size_t>(Box::Kind::Input)];
  if (!face) face = faceOf(model, value, kind);
  return face;
}

void addBoxes(Picture& picture, const Subject& subject, ValueFaces& faces) {
  BoxBuilder(picture, subject, faces).run();
}

}  // namespace graft
