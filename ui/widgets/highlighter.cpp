#include "ui/widgets/highlighter.h"

#include "core/authoring/vocabulary.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

QTextCharFormat formatOf(Coloured::Kind kind) {
  const Theme& t = theme();
  const bool dark = t.isDark;
  QTextCharFormat format;
  switch (kind) {
    case Coloured::Kind::Keyword: format.setForeground(QColor(dark ? 0xc79bf2 : 0x8040b8)); break;
    case Coloured::Kind::Operator: format.setForeground(t.accent); break;
    case Coloured::Kind::Helper:
    case Coloured::Kind::Type: format.setForeground(QColor(dark ? 0x5cc8dc : 0x0c7489)); break;
    case Coloured::Kind::Number: format.setForeground(t.near); break;
    case Coloured::Kind::Text: format.setForeground(t.good); break;
    case Coloured::Kind::Comment:
    case Coloured::Kind::Argument: format.setForeground(t.faint); break;
  }
  return format;
}

}  // namespace

void Highlighter::highlightBlock(const QString& text) {
  const std::string line = text.toStdString();
  uint32_t offset = 0;
  int position = 0;
  const auto advanceTo = [&](uint32_t next) {
    position += static_cast<int>(QString::fromUtf8(line.data() + offset, next - offset).size());
    offset = next;
    return position;
  };
  for (const Coloured& part : colourLine(line)) {
    const int start = advanceTo(part.begin);
    setFormat(start, advanceTo(part.end) - start, formatOf(part.kind));
  }
}

}  // namespace graft::ui
