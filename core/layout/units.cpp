#include "core/layout/units.h"

#include "core/base/algorithm.h"
#include "core/layout/face.h"

namespace graft {
namespace {

class UnitFinder {
 public:
  UnitFinder(Picture& picture, const PictureSource& subject)
      : picture_(picture), modules_(picture.modules), subject_(subject), flow_(subject.flow), shown_(modules_.size()) {
    units_.ofItem.assign(subject.items.size(), noIndex);
    units_.isUnfolded.resize(subject.items.size());
    units_.rests.resize(modules_.size());
  }

  Units run() && {
    if (!subject_.isFlat) chooseModules();
    chooseBundles();
    const std::vector<uint32_t> drawn = drawnItems();
    const Dag withChips = subject_.framing.unfolded.empty() ? Dag() : linksWithChips(drawn);
    Quotients quotients(subject_.framing.unfolded.empty() ? flow_.data : withChips);
    addLevel(quotients, noIndex, noIndex, drawn);
    return std::move(units_);
  }

 private:
  struct Shown {
    /// The module whose box holds it, and the innermost one that is a frame around it or is it.
    uint32_t box = noIndex, frame = noIndex;
    /// The frame around its own.
    uint32_t outer = noIndex;
    /// For a stack: its members that are open; and while they are gone through, the first of the closed ones since.
    uint32_t openMembers = 0, rest = noIndex;
    ModuleId lastOpen;
  };

  void chooseModules() {
    for (uint32_t i = 0; i < modules_.size(); ++i) {
      const Module& module = modules_[i];
      Shown* parent = module.parent ? &shown_[module.parent.index] : nullptr;
      Shown& shown = shown_[i];
      if (parent) shown = {parent->box, parent->frame, parent->frame};
      if (shown.box != noIndex || !isGroup(modules_, {i})) continue;
      const bool isMember = parent && modules_[module.parent.index].kind == Module::Kind::Stack;
      if (!subject_.framing.isOpen(modules_, {i})) {
        if (isMember && parent->rest == noIndex) parent->rest = i;
        shown.box = isMember ? parent->rest : i;
        if (isMember) units_.rests[shown.box] = {{i}, units_.rests[shown.box].second + 1};
        continue;
      }
      if (isMember) parent->rest = noIndex;
      // The stack's own frame serves for a single open member.
      if (!isMember || parent->openMembers > 1) shown.frame = i;
      for (const ModuleId part :
           module.kind == Module::Kind::Stack ? partsOf(modules_, {i}) : std::vector<ModuleId>()) {
        if (!subject_.framing.isOpen(modules_, part)) continue;
        ++shown.openMembers;
        shown.lastOpen = part;
      }
    }
  }

  /// They are numbered after the modules.
  void chooseBundles() {
    for (size_t i = 0; i < subject_.bundles.size(); ++i) {
      const std::vector<NodeId>& nodes = subject_.bundles[i].nodes;
      if (std::ranges::any_of(nodes, [&](NodeId node) { return bundles_.contains(node); })) continue;
      for (const NodeId node : nodes) bundles_[node] = static_cast<uint32_t>(modules_.size() + i);
    }
  }

  Shown shownOf(uint32_t item) const { return subject_.modules[item] ? shown_[subject_.modules[item].index] : Shown(); }

  uint32_t boxKeyOf(uint32_t item) const {
    if (const uint32_t box = shownOf(item).box; box != noIndex || bundles_.empty()) return box;
    const auto found = bundles_.find(subject_.items[item].node);
    return found == bundles_.end() ? noIndex : found->second;
  }

  /// An open chip shows all the arithmetic that it needs, but for what lies in a closed module.
  std::vector<uint32_t> drawnItems() {
    const std::span<const Item> items = subject_.items;
    std::vector<bool> isNeeded(items.size());
    for (auto i = static_cast<uint32_t>(items.size()); i-- > 0 && !subject_.framing.unfolded.empty();) {
      const bool isWanted = flow_.isFolded(i) ? isNeeded[i] : subject_.framing.unfolded.contains(items[i].firstValue());
      if (!isWanted || boxKeyOf(i) != noIndex) continue;
      units_.isUnfolded[i] = true;
      for (const ValueId value : items[i].reads) {
        if (flow_.producers[value] != noIndex) isNeeded[flow_.producers[value]] = true;
      }
    }
    std::vector<uint32_t> drawn;
    for (uint32_t i = 0; i < items.size(); ++i) {
      if (!flow_.isFolded(i) || units_.isUnfolded[i]) drawn.push_back(i);
    }
    return drawn;
  }

  Dag linksWithChips(const std::vector<uint32_t>& drawn) const {
    Dag dag;
    for (const uint32_t item : drawn) {
      while (dag.size() < item) dag.close();
      for (const ValueId value : subject_.items[item].reads) {
        const uint32_t source = flow_.producers[value];
        if (source != noIndex && (units_.isUnfolded[item] || !flow_.isFolded(source))) dag.add(source);
      }
    }
    while (dag.size() < subject_.items.size()) dag.close();
    return dag;
  }

  FacePtr titleOf(uint32_t index) const {
    const Module& module = modules_[index];
    const bool isStack = module.kind == Module::Kind::Stack;
    const Shown& shown = shown_[index];
    std::string caption = shown.openMembers == 1 ? modules_[shown.lastOpen.index].name : "";
    if (caption.starts_with(module.name + " ")) caption.replace(0, module.name.size(), "no.");
    return measuredTitle({.title = module.name,
                          .names = pathOf(modules_, {index}),
                          .caption = caption,
                          .family = module.family,
                          .repeats = isStack ? module.parts : 0});
  }

  void addLevel(Quotients& quotients, uint32_t module, uint32_t frame, std::span<const uint32_t> items) {
    const auto keys = mapped(items, [&](uint32_t item) {
      uint32_t inner = shownOf(item).frame;
      if (inner == module) return boxKeyOf(item);
      while (shown_[inner].outer != module) inner = shown_[inner].outer;
      return inner;
    });
    const Lists groups = grouped(quotients.of(items), keys);
    std::vector<uint32_t> members;
    for (size_t i = 0; i < groups.size(); ++i) {
      members.clear();
      for (const uint32_t member : groups[i]) members.push_back(items[member]);
      const uint32_t key = keys[groups[i][0]];
      if (key < modules_.size() && shown_[key].box == noIndex) {
        picture_.frames.push_back({{key}, frame, titleOf(key)});
        addLevel(quotients, key, static_cast<uint32_t>(picture_.frames.size() - 1), members);
        continue;
      }
      for (const uint32_t member : members) units_.ofItem[member] = static_cast<uint32_t>(units_.all.size());
      const auto modules = static_cast<uint32_t>(modules_.size());
      units_.all.push_back(key == noIndex  ? Units::Unit{Box::Kind::Node, key, frame}
                           : key < modules ? Units::Unit{Box::Kind::Group, key, frame}
                                           : Units::Unit{Box::Kind::Match, key - modules, frame});
      units_.members.add(members);
      units_.members.close();
    }
  }

  Picture& picture_;
  const std::vector<Module>& modules_;
  const PictureSource& subject_;
  const Flow& flow_;
  /// By module.
  std::vector<Shown> shown_;
  std::unordered_map<NodeId, uint32_t> bundles_;
  Units units_;
};

}  // namespace

Units unitsOf(Picture& picture, const PictureSource& subject) { return UnitFinder(picture, subject).run(); }

}  // namespace graft
