#include "ui/widgets/highlighter.h"

#include <QRegularExpression>
#include <QTextDocument>

#include "core/authoring/vocabulary.h"
#include "core/python/origin.h"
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

void Highlighter::highlightPython(const QString& text) {
  using enum Coloured::Kind;
  // One group for each of `kinds`. The first opens a text that may go on for lines.
  static const QRegularExpression token(
      R"re((?:\b[bfr]{1,2})?("""|''')|((?:\b[bfr]{1,2})?(?:"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?))|(#.*))re"
      R"re(|\b(False|None|True|and|as|assert|break|class|continue|def|del|elif|else|except|finally|for|from|global|if)re"
      R"re(|import|in|is|lambda|nonlocal|not|or|pass|raise|return|try|while|with|yield)\b)re"
      R"re(|\b(\d(?:[eE][-+]|[\w.])*)|\b([A-Z]\w*)(?=\()|\b(\w+)(?=\()|\b(\w+)(?==[^=]))re");
  constexpr std::array kinds{Text, Text, Comment, Keyword, Number, Operator, Helper, Argument};
  // A block's state is the quote of the text that is open at its end.
  int quote = std::max(previousBlockState(), 0);
  for (qsizetype next = 0; next < text.size();) {
    qsizetype start = next;
    Coloured::Kind kind = Text;
    if (quote != 0) {
      const qsizetype end = text.indexOf(QString(3, QChar(quote)), next);
      next = end < 0 ? text.size() : end + 3;
      if (end >= 0) quote = 0;
    } else {
      const QRegularExpressionMatch found = token.match(text, next);
      if (!found.hasMatch()) break;
      start = found.capturedStart();
      next = found.capturedEnd();
      kind = kinds.at(found.lastCapturedIndex() - 1);
      if (found.hasCaptured(1)) quote = text[next - 1].unicode();
    }
    setFormat(static_cast<int>(start), static_cast<int>(next - start), formatOf(kind));
  }
  setCurrentBlockState(quote);
}

void Highlighter::highlightBlock(const QString& text) {
  if (python::isFile(document()->metaInformation(QTextDocument::DocumentUrl).toStdString())) {
    highlightPython(text);
    return;
  }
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
