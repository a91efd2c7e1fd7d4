#pragma once

#include "ui/shell/breakpoint_store.h"
#include "ui/shell/requests.h"
#include "ui/shell/shell.h"

namespace graft::ui {

/// A counterexample with its preview and the debugger, beside the window in which its rule is edited. It has a document
/// of its own, so the user's model stays as it is, and it follows the rule's text.
class CounterexampleWindow : public QMainWindow {
 public:
  /// The owner's window becomes its parent. It is deleted when it is closed, and must go before `owner` does.
  CounterexampleWindow(Shell& owner, Requests& ownersRequests, Counterexample counterexample);

  Document& document() { return document_; }

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void addFeatures(Requests& ownersRequests);
  QWidget* makeBanner();
  void followRule();
  void useTexts(std::map<std::string, std::string> texts);

  Shell& owner_;
  Counterexample counterexample_;
  /// By file, as the document was last given them.
  std::map<std::string, std::string> texts_;

  Settings settings_;
  Document document_;
  Selection selection_{document_};
  Requests requests_;
  BreakpointStore breakpoints_{selection_};
  Shell shell_{*this, document_, selection_, settings_};
  QWidget* preview_ = nullptr;
  bool arranged_ = false, traced_ = false;
};

}  // namespace graft::ui
