#pragma once

#include <variant>

#include "core/run/site_values.h"
#include "ui/shell/shell.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// What a run gives: at a line, a node, a site or the outputs. While it is in front, it follows the picked node or
/// site.
class ValuesPanel : public Page {
 public:
  explicit ValuesPanel(Shell& shell);

  // These four also raise it.
  void showOutputs() { take(Outputs{}); }
  void showValue(ValueId value) { take(value); }
  void showNode(NodeId node) { take(node); }
  void showSite(const std::string& rule, const Site& site) { take(RuleSite{rule, site}); }

  /// Call it when it has come to the front, or left it.
  void followFront();

 private:
  struct Outputs {};
  struct RuleSite {
    std::string rule;
    Site site;
  };
  using Subject = std::variant<std::monostate, Outputs, ValueId, NodeId, RuleSite>;
  struct Outcome {
    std::string title, failure;
    SiteValues values;
    InputChoice choice;
  };

  static Outcome outcomeOf(Session& session, const Subject& subject, const std::stop_token& stop);
  void take(Subject subject);
  void followModel();
  void outdate();
  void ask();
  void show(const Outcome& outcome);
  void addFiniteness(QVBoxLayout* column, const SiteValues& values);
  void addNotFinite(QVBoxLayout* column, const NotFinite& found, const QString& title);
  void addValue(QVBoxLayout* column, const QString& label, const ComputedValue& value, bool isOpen);

  Shell& shell_;
  Subject subject_;
  uint64_t opening_ = 0;
  bool isOutdated_ = false;
  /// While a run is awaited.
  QPointer<QLabel> waiting_;
};

}  // namespace graft::ui
