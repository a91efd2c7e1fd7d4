#pragma once

#include "ui/document/selection.h"
#include "ui/shell/requests.h"
#include "ui/style/controls.h"
#include "ui/widgets/graph_view.h"

namespace graft::ui {

/// The picked match, or else the picked rule's first, before and after its rewrite. It works only while it is shown.
class PreviewPane : public QWidget {
 public:
  /// With `requests`, it leads to the site's values in a run of the model.
  PreviewPane(Document& document, Selection& selection, Requests* requests = nullptr);
  void refresh();

 private:
  struct Side {
    QLabel* heading = new QLabel;
    GraphView* view = new GraphView;
  };

  const Site* shownSite() const;
  /// Beside the pictures. With null, nothing.
  void showNumbers(QWidget* numbers);
  void showNothing(const QString& why, Tone tone = Tone::Faint);

  Document& document_;
  Selection& selection_;
  Side before_, after_;
  ElidedLabel* place_ = new ElidedLabel;
  QLabel* verdict_ = paragraph({});
  QPushButton *apply_, *values_;
  QGridLayout* sides_ = new QGridLayout;
  QWidget* numbers_ = nullptr;
  /// Tells an answer from that to an earlier question.
  uint64_t asked_ = 0;
};

}  // namespace graft::ui
