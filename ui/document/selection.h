#pragma once

#include <QObject>

#include "ui/document/document.h"

namespace graft::ui {

/// What the user has picked. The panels and the canvas change it and follow it, and know nothing of each other.
class Selection : public QObject {
  Q_OBJECT

 public:
  explicit Selection(Document& document);

  /// Null where none is picked. They are valid until the next signal.
  const Findings* findings() const { return snapshot_ ? snapshot_->findingsOf(rule_) : nullptr; }
  const Site* site() const { return site_ ? &*site_ : nullptr; }
  NodeId node() const { return node_; }

  /// An empty name picks none.
  void pickRule(const std::string& rule);
  /// Also reveals it.
  void pickSite(const std::string& rule, const Site& site);
  /// Picks the site of this name, or with none the first, once the next snapshot has come.
  void pickSiteLater(const std::string& rule, const std::string& name);
  /// The next site of the picked rule, or the one before.
  void stepThroughSites(bool forwards);
  void pickNode(NodeId node);
  void reveal(const std::vector<NodeId>& nodes) { Q_EMIT revealWanted(nodes); }

 Q_SIGNALS:
  /// The rule or the site is another, or has been found anew.
  void changed();
  void nodeChanged();
  void revealWanted(const std::vector<graft::NodeId>& nodes);
  void whyNotWanted(graft::NodeId node);

 private:
  void follow();

  Document& document_;
  std::shared_ptr<const Snapshot> snapshot_;
  uint64_t opening_ = 0;
  std::string rule_;
  std::optional<Site> site_;
  NodeId node_;
  std::optional<std::pair<std::string, std::string>> awaited_;
};

}  // namespace graft::ui
