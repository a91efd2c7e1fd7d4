#include "core/layout/boxes.h"

#include <absl/container/flat_hash_set.h>

#include "core/base/algorithm.h"
#include "core/base/names.h"
#include "core/layout/face.h"
#include "core/layout/unit_face.h"

namespace graft {
namespace {

class BoxBuilder {
 public:
  BoxBuilder(Picture& picture, const PictureSource& subject, ValueFaces& faces)
      : picture_(picture),
        subject_(subject),
        model_(subject.model),
        items_(subject.items),
        flow_(subject.flow),
        faces_(faces),
        units_(unitsOf(picture, subject)),
        sources_(units_.all.size()) {}

  void run() {
    survey();
    picture_.boxes.reserve(sources_.size() * 3 / 2);
    picture_.links.reserve(sources_.size() * 2);
    const Graph& graph = model_[picture_.graph];
    if (subject_.isWholeGraph) addUnreadInputs(graph);
    for (uint32_t unit = 0; unit < sources_.size(); ++unit) addUnit(unit);
    for (uint32_t item = 0; item < items_.size(); ++item) {
      const uint32_t unit = unitHolding(item);
      if (units_.ofItem[item] == noIndex || units_.all[unit].kind != Box::Kind::Node)
        picture_.hidden.push_back({items_[item].node, sources_[unit].box, subject_.modules[item]});
    }
    for (const Declaration& output :
         subject_.isWholeGraph ? std::span(graph.outputs) : std::span<const Declaration>()) {
      if (flow_.producers[output.value] != noIndex) continue;
      Source& source = inputs_[output.value];
      if (source.box == noIndex || picture_.boxes[source.box].face->isSlim)
        source.box = addValues(Box::Kind::Input, {&output.value, 1}, noIndex);
      picture_.links.push_back({source.box, addValues(Box::Kind::Output, {&output.value, 1}, noIndex), output.value});
    }
  }

 private:
  /// A unit, or an input.
  struct Source {
    uint32_t box = noIndex;
    /// How far down the picture it stands, in boxes.
    uint32_t depth = 0;
    /// How many units read it, and the last of them.
    uint32_t readers = 0, lastReader = noIndex;
    /// For an input, the innermost frame around its readers.
    uint32_t frame = noIndex;
    /// For a unit: the nodes in it, and whether it reads another.
    uint32_t nodes = 0;
    bool readsUnit = false, isMinor = false;
  };

  uint32_t unitHolding(uint32_t item) const {
    return units_.ofItem[units_.ofItem[item] == noIndex ? flow_.hosts[item] : item];
  }

  /// Visits each value that a line brings to the unit, with the unit that it comes from, or noIndex for an input.
  template <class Visit>
  void forEachRead(uint32_t unit, Visit visit) const {
    for (const uint32_t member : units_.members[unit]) {
      for (const ValueId value : items_[member].reads) {
        const uint32_t producer = flow_.producers[value];
        if (producer == noIndex) {
          visit(value, noIndex);
        } else if (flow_.isFolded(producer) ? units_.isUnfolded[member] : units_.ofItem[producer] != unit) {
          visit(value, unitHolding(producer));
        }
      }
    }
  }

  uint32_t frameAround(uint32_t a, uint32_t b) const {
    while (a != b && a != noIndex && b != noIndex) {
      uint32_t& inner = a > b ? a : b;
      inner = picture_.frames[inner].parent;
    }
    return a == b ? a : noIndex;
  }

  void survey() {
    for (uint32_t item = 0; item < items_.size(); ++item) ++sources_[unitHolding(item)].nodes;
    for (uint32_t unit = 0; unit < sources_.size(); ++unit) {
      const uint32_t frame = units_.all[unit].frame;
      forEachRead(unit, [&](ValueId value, uint32_t from) {
        Source& source = from == noIndex ? inputs_[value] : sources_[from];
        sources_[unit].readsUnit = sources_[unit].readsUnit || from != noIndex;
        if (std::exchange(source.lastReader, unit) == unit) return;
        source.frame = source.readers++ == 0 ? frame : frameAround(source.frame, frame);
      });
    }
  }

  uint32_t add(Box box) {
    picture_.boxes.push_back(std::move(box));
    return static_cast<uint32_t>(picture_.boxes.size() - 1);
  }

  uint32_t addValues(Box::Kind kind, std::span<const ValueId> values, uint32_t frame) {
    const ValueId id = values[0];
    const uint32_t item = flow_.producers[id];
    const NodeId producer = item != noIndex ? items_[item].node : model_[id].constant ? NodeId() : model_[id].producer;
    FacePtr face = values.size() == 1 ? faces_.of(model_, id, kind) : faceOf(model_, values, kind);
    if (subject_.framing.isTerse && !face->isFaulty)
      face = measured({.title = face->title, .names = face->names}, kind);
    const bool startsPath =
        kind == Box::Kind::Input && flow_.start != noIndex &&
        std::ranges::any_of(values, [&](ValueId value) { return contains(items_[flow_.start].reads, value); });
    return add({.kind = kind,
                .node = producer,
                .value = id,
                .face = std::move(face),
                .frame = frame,
                .importance = startsPath                ? 100.0F
                              : kind == Box::Kind::Stub ? 0.0F
                                                        : 0.01F});
  }

  /// The one box for a group's own inputs, or outputs, stands beside it if the model's data goes on past that group.
  void setBeside(uint32_t box, uint32_t unit) {
    if (units_.all[unit].kind != Box::Kind::Group || picture_.boxes[box].face->isFaulty) return;
    Box& flank = picture_.boxes[box];
    flank.face = measured({.title = flank.face->title, .names = flank.face->names, .isSlim = true}, flank.kind);
    flank.importance = 0;
  }

  /// Whether one box stands for all these inputs or outputs of a unit, as for the keys and values of a cache.
  bool shareBox(std::span<const ValueId> values, uint32_t unit) const {
    constexpr size_t mostOfNode = 8;
    if (units_.all[unit].kind == Box::Kind::Node) return values.size() > mostOfNode;
    SharedEnds ends;
    for (const ValueId value : values) ends.add(model_[value].name);
    return values.size() > 2 || (values.size() == 2 && ends.start().size() > 2);
  }

  void addUnreadInputs(const Graph& graph) {
    constexpr size_t mostSingle = 4;
    std::vector<ValueId> unread;
    for (const Declaration& input : graph.inputs) {
      const Value& value = model_[input.value];
      if (value.isInput && !isWeight(value) && inputs_.try_emplace(input.value).second) unread.push_back(input.value);
    }
    const size_t step = unread.size() > mostSingle ? unread.size() : 1;
    for (size_t first = 0; first < unread.size(); first += step) {
      const std::span<const ValueId> values = std::span(unread).subspan(first, step);
      const uint32_t box = addValues(Box::Kind::Input, values, noIndex);
      for (const ValueId value : values) inputs_[value].box = box;
    }
  }

  /// An input appears just before its first reader. One that the model starts with stands outside all frames.
  void addInputsOf(uint32_t unit) {
    std::vector<ValueId> own;
    const auto place = [&](std::span<const ValueId> values) {
      const uint32_t frame = sources_[unit].readsUnit ? inputs_[values[0]].frame : noIndex;
      const uint32_t box = addValues(Box::Kind::Input, values, frame);
      for (const ValueId value : values) std::tie(inputs_[value].box, inputs_[value].depth) = std::pair(box, depth_);
    };
    forEachRead(unit, [&](ValueId value, uint32_t from) {
      if (from != noIndex || inputs_[value].box != noIndex) return;
      if (inputs_[value].readers == 1) {
        own.push_back(value);
      } else {
        place({&value, 1});
      }
    });
    sortUnique(own);
    const size_t step = shareBox(own, unit) ? own.size() : 1;
    for (size_t first = 0; first < own.size(); first += step) place(std::span(own).subspan(first, step));
    if (step == own.size() && step > 0 && sources_[unit].readsUnit && picture_.boxes.back().importance < 1)
      setBeside(inputs_[own[0]].box, unit);
  }

  /// Long lines in bundles hide the structure, so a value's far readers get a stub instead.
  bool isFar(const Source& source, bool toMinor) const {
    constexpr uint32_t longest = 110;
    constexpr uint32_t longestOfMany = 24;
    constexpr uint32_t longestMinor = 4;
    constexpr uint32_t many = 6;
    return source.box == noIndex || depth_ - source.depth > (source.isMinor || toMinor ? longestMinor
                                                             : source.readers >= many  ? longestOfMany
                                                                                       : longest);
  }

  /// The closed rest of a stack reads the mask and the like as its open member does, and that is not drawn again.
  bool isImplied(uint32_t unit, uint32_t box) const {
    const Units::Unit& rest = units_.all[unit];
    if (rest.kind != Box::Kind::Group || units_.rests[rest.key].second == 0 || box == noIndex) return false;
    return frameAround(picture_.boxes[box].frame, rest.frame) != rest.frame && enteredBy_.contains({box, rest.frame});
  }

  void linkTo(uint32_t unit, bool isMinor) {
    constexpr size_t mostStubs = 6;
    const uint32_t frame = units_.all[unit].frame;
    std::vector<ValueId> far;
    std::vector<std::pair<uint32_t, ValueId>> near;
    forEachRead(unit, [&](ValueId value, uint32_t from) {
      const Source& source = from == noIndex ? inputs_[value] : sources_[from];
      if (isImplied(unit, source.box)) return;
      const bool isInChip = from != noIndex && units_.ofItem[flow_.producers[value]] == noIndex;
      if (isInChip || isFar(source, isMinor)) {
        far.push_back(value);
      } else {
        near.emplace_back(source.box, value);
      }
    });
    sortUnique(far);
    std::ranges::sort(near);
    near.erase(std::ranges::unique(near, {}, [](const auto& pair) { return pair.first; }).begin(), near.end());
    for (const auto& [box, value] : near) {
      picture_.links.push_back({box, 0, value});
      const uint32_t shared = frameAround(picture_.boxes[box].frame, frame);
      for (uint32_t at = frame; at != shared; at = picture_.frames[at].parent) enteredBy_.insert({box, at});
    }
    const size_t step = far.size() > mostStubs || units_.all[unit].kind != Box::Kind::Node ? far.size() : 1;
    for (size_t first = 0; first < far.size(); first += step)
      picture_.links.push_back({addValues(Box::Kind::Stub, std::span(far).subspan(first, step), frame), 0, far[first]});
  }

  void addUnit(uint32_t index) {
    const Units::Unit& unit = units_.all[index];
    const std::span<const uint32_t> members = units_.members[index];
    Source& source = sources_[index];
    const Item& last = items_[members.back()];
    Box box{.kind = unit.kind,
            .node = last.node,
            .value = last.firstValue(),
            .face = faceOfUnit(picture_, subject_, units_, index, source.nodes),
            .module = unit.kind == Box::Kind::Group ? ModuleId{unit.key} : subject_.modules[members.back()],
            .frame = unit.frame,
            .importance = 0};
    source.isMinor = box.face->isMinor;
    std::vector<ValueId> leaving;
    for (const uint32_t member : members) {
      box.importance += source.isMinor ? 0 : flow_.importance[member];
      for (const Item::Output& output : items_[member].outputs) {
        if (output.leaves) leaving.push_back(output.value);
      }
    }
    addInputsOf(index);
    const size_t firstLink = picture_.links.size();
    linkTo(index, source.isMinor);
    source.box = add(std::move(box));
    for (Link& link : std::span(picture_.links).subspan(firstLink)) link.to = source.box;
    depth_ += source.isMinor ? 0 : 1;
    source.depth = depth_;

    const size_t step = shareBox(leaving, index) ? leaving.size() : 1;
    for (size_t first = 0; first < leaving.size(); first += step) {
      const uint32_t output = addValues(Box::Kind::Output, std::span(leaving).subspan(first, step),
                                        source.readers > 0 ? unit.frame : noIndex);
      picture_.links.push_back({source.box, output, leaving[first]});
      if (step == leaving.size() && source.readers > 0) setBeside(output, index);
    }
  }

  Picture& picture_;
  const PictureSource& subject_;
  const Model& model_;
  std::span<const Item> items_;
  const Flow& flow_;
  ValueFaces& faces_;
  Units units_;
  /// By unit.
  std::vector<Source> sources_;
  std::unordered_map<ValueId, Source> inputs_;
  /// The boxes whose lines enter each frame.
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> enteredBy_;
  uint32_t depth_ = 0;
};

}  // namespace

const FacePtr& ValueFaces::of(const Model& model, ValueId value, Box::Kind kind) {
  FacePtr& face = faces_[value][static_cast<size_t>(kind) - static_cast<size_t>(Box::Kind::Input)];
  if (!face) face = faceOf(model, value, kind);
  return face;
}

void addBoxes(Picture& picture, const PictureSource& subject, ValueFaces& faces) {
  BoxBuilder(picture, subject, faces).run();
}

}  // namespace graft
