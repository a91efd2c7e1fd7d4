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
  void showWelcome();
  void showRule(const LiveFindings& findings);
  void showSite(const LiveFindings& findings, const Site& site);
  void showClosest(NodeId node);
  QWidget* differenceCard(const LiveFindings& findings, const Site& site, size_t index);
  QWidget* previewCard(const LiveFindings& findings, const Site& site);
  QPushButton* editLink(const QString& text, Span place);
  QPushButton* remedyButton(const Remedy& remedy);

  Document& document_;
  Selection& selection_;
  Requests& requests_;
};

}  // namespace graft::ui
