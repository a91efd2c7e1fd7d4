#pragma once

#include <QDockWidget>
#include <QMainWindow>

namespace graft::ui {

enum class Side : uint8_t { Left, Right, Bottom };

/// The panels around the graph. Those on one side start as tabs; the user may move, float and close them.
class Docks : public QObject {
 public:
  explicit Docks(QMainWindow& window);

  /// Its first title also names it in the settings.
  QDockWidget* add(QWidget* panel, const QString& title, Side side);
  static QDockWidget* dockOf(const QWidget* panel);

  /// As in a new window.
  void reset();
  /// Those at the left and the right.
  void hideSides();
  QByteArray save() const;
  /// False, with nothing changed, for what another version of the layout has saved.
  bool restore(const QByteArray& state);

 private:
  /// Its tab names a dock that has one, so only the others show a title bar.
  void updateTitleBars();

  QMainWindow& window_;
  std::vector<std::pair<QDockWidget*, Side>> docks_;
};

}  // namespace graft::ui
