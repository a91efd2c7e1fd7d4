#include "ui/style/icons.h"

#include <QIconEngine>
#include <QPainter>
#include <QSvgRenderer>
#include <array>

#include "ui/style/theme.h"

namespace graft::ui {
namespace {

/// In the order of Icon.
constexpr std::array paths{
    "M2 13V3.5h4l1.5 1.5H13v2.5M2 13l2-5.5h10.5L12.5 13z",
    "M2.5 2.5h9l2 2v9h-11zM5 2.5V6h5V2.5M5 13.5V9.5h6v4",
    "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
    "M10.5 3l3 3l-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
    "M9 1.5L3.5 9H7.5L7 14.5L12.5 7H8.5z",
    "M8 1.8l5.2 2V8c0 3-2.2 5.2-5.2 6.3C5 13.2 2.8 11 2.8 8V3.8zM5.6 8l1.8 1.8l3-3.4",
    "M3.5 2h6l3 3v9h-9zM6 11.5v-2M8 11.5v-4M10 11.5v-3",
    "M11.5 7a4.5 4.5 0 1 1-9 0a4.5 4.5 0 0 1 9 0M10.3 10.3L14 14",
    "M10 3L5 8l5 5",
    "M6 3l5 5l-5 5",
    "M3 10l5-5l5 5",
    "M3 6l5 5l5-5",
    "M3 8h10M8 3v10",
    "M3 8h10",
    "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
    "M4.5 2.5L8 6l3.5-3.5M4.5 13.5L8 10l3.5 3.5",
    "M4.5 6L8 2.5L11.5 6M4.5 10L8 13.5l3.5-3.5",
    "M4 4l8 8M12 4l-8 8",
    "M2.5 3h11v10h-11zM2.5 11l3.5-4l3 3l1.5-1.5l3 3",
};

class LineIcon : public QIconEngine {
 public:
  LineIcon(const char* path, bool onAccent) : path_(path), onAccent_(onAccent) {}
  QIconEngine* clone() const override { return new LineIcon(*this); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
    const Theme& t = theme();
    const QColor colour = mode == QIcon::Disabled ? t.line : onAccent_ ? t.onAccent : t.text;
    QSvgRenderer(QString(R"(<svg viewBox="0 0 16 16"><path d="%1" fill="none" stroke="%2" stroke-opacity="%3" )"
                         R"(stroke-width="1.3" stroke-linecap="round" stroke-linejoin="round"/></svg>)")
                     .arg(path_, colour.name(), mode == QIcon::Disabled ? "0.7" : "0.9")
                     .toUtf8())
        .render(painter, QRectF(rect.topLeft(), QSizeF(rect.height(), rect.height())));
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
    QPixmap result(size);
    result.fill(Qt::transparent);
    QPainter painter(&result);
    paint(&painter, result.rect(), mode, state);
    return result;
  }

 private:
  QString path_;
  bool onAccent_;
};

}  // namespace

QIcon iconOf(Icon icon, bool onAccent) { return iconOf(paths[static_cast<size_t>(icon)], onAccent); }

QIcon iconOf(const char* path, bool onAccent) { return QIcon(new LineIcon(path, onAccent)); }

}  // namespace graft::ui
