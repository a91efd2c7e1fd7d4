#pragma once

#include <QObject>

#include "core/layout/marks.h"
#include "ui/document/document.h"

namespace graft::ui {

/// What the user has picked. The panels and the canvas change it and follow it, and know nothing of each other.
class Selection : public QObject {
  Q_OBJECT

 public:
  explicit Selection(Document& document);

  /// Null where none is picked. They are valid until the next signal.
  const LiveFindings* findings() const { return snapshot_ ? snapshot_->findingsOf(rule_) : nullptr; }
  const Site* site() const { return site_ ? &*site_ : nullptr; }
  /// The node that was picked last, and all that are picked.
  NodeId node() const { return nodes_.empty() ? NodeId() : nodes_.back(); }
  const std::vector<NodeId>& nodes() const { return nodes_; }
  /// Either nodes or a module are picked.
  ModuleId module() const { return module_; }

  /// An empty name picks none.
  void pickRule(const std::string& rule);
  /// Also reveals it.
  void pickSite(const std::string& rule, const Site& site);
  /// Picks the site of this name, or with none the first, once the next snapshot has come.
  void pickSiteLater(const std::string& rule, const std::string& name);
  /// The next site of the picked rule, or the one before. With no rule picked, it sets out through the sites of all:
  /// first those that Apply all would leave, and then the framed matches.
  void stepThroughSites(bool forwards);
  void pickNode(NodeId node);
  void pickNodes(std::vector<NodeId> nodes);
  void pickModule(ModuleId module);
  /// What flows along a line. It leaves the nodes as they are.
  void pickValue(ValueId value) { Q_EMIT valuePicked(value); }
  void reveal(const std::vector<NodeId>& nodes) { Q_EMIT revealWanted(nodes); }

  /// Lights up parts of the canvas, until `layer` is given other marks or another model is opened. Layers that sort
  /// later are drawn over earlier ones.
  void mark(const std::string& layer, Marks marks);
  const std::map<std::string, Marks>& marks() const { return marks_; }

 Q_SIGNALS:
  /// The rule or the site is another, or has been found anew.
  void changed();
  /// The nodes or the module are others, or the model around them has changed.
  void nodeChanged();
  /// The user has picked something to look at, as opposed to its being found anew.
  void sitePicked();
  void nodePicked();
  void valuePicked(graft::ValueId value);
  void marksChanged();
  void revealWanted(const std::vector<graft::NodeId>& nodes);
  void moduleRevealWanted(graft::ModuleId module);
  void overviewWanted();
  void whyNotWanted(graft::NodeId node);

 private:
  void follow();
  void followForecast();
  void followView();
  void pick(const std::string& rule, const Site& site);

  Document& document_;
  std::shared_ptr<const Snapshot> snapshot_;
  std::string rule_;
  std::optional<Site> site_;
  std::vector<NodeId> nodes_;
  ModuleId module_;
  std::map<std::string, Marks> marks_;
  std::optional<std::pair<std::string, std::string>> awaited_;
  /// The picked nodes have yet to be looked for in it.
  bool hasNewView_ = false;
  /// The rule was picked only by stepping through the sites of all.
  bool stepsThroughAll_ = false;
};

}  // namespace graft::ui
