#pragma once

#include "ui/document/selection.h"
#include "ui/shell/requests.h"
#include "ui/style/controls.h"

namespace graft::ui {

/// Why the picked site matches or does not, what would mend it, and what applying it would do.
class WhyPanel : public Page {
 public:
  WhyPanel(Document& document, Selection& selection, Requests& requests);
  void refresh();

 private:
  void follow();
  void showRule(const LiveFindings& findings);
  void showSite(const LiveFindings& findings, const Site& site);
  // These are in why_overview.cpp.
  void showOverview();
  void addForecast(QVBoxLayout* column, const Snapshot& snapshot);
  QWidget* stayingCard(const LiveFindings& staying, const LiveCause& cause);
  void showClosest(NodeId node);
  void addAttempt(QVBoxLayout* column, const Closest& attempt);

  /// What Apply all does with a near miss, and its remedy of several steps.
  void addOutcome(QVBoxLayout* column, const Rule& rule, const Site& site);
  QWidget* differenceCard(const LiveFindings& findings, const Site& site, size_t index);
  QWidget* previewCard(const LiveFindings& findings, const Site& site);
  QPushButton* editLink(const QString& text, Span place);
  QPushButton* remedyButton(const Remedy& remedy);
  QPushButton* stepsButton(const Remedy& remedy);
  QPushButton* stepButton(const Remedy& remedy);

  Document& document_;
  Selection& selection_;
  Requests& requests_;
  bool hadForecast_ = false, awaitsForecast_ = false, showsNode_ = false;
};

}  // namespace graft::ui
