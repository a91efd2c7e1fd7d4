#pragma once

#include <QDockWidget>
#include <QMainWindow>
#include <map>

namespace graft::ui {

enum class Side : uint8_t { Left, Right, Bottom };

/// The panels around the graph. Those on one side start as tabs; the user may move, float and close them.
class Docks : public QObject {
 public:
  explicit Docks(QMainWindow& window);

  /// Its first title also names it in the settings. A panel with the property `startsClosed` waits to be raised.
  QDockWidget* add(QWidget* panel, const QString& title, Side side);
  static QDockWidget* dockOf(const QWidget* panel);

  /// A panel at the bottom gets this height whenever it comes to the front, and 0 leaves only its tab. Any other gets
  /// room to work in.
  void setHeight(const QWidget* panel, int height);
  /// Gives the panel in front at the bottom its height, if it has not had it yet.
  void fitBottom();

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
  std::map<const QWidget*, int> heights_;
  /// At the bottom: the dock in front, the last one that was fitted, and the height that the user left a tall one at.
  QDockWidget *front_ = nullptr, *fitted_ = nullptr;
  int tall_ = 0;
};

}  // namespace graft::ui
