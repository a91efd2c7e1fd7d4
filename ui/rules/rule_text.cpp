#include "ui/rules/rule_text.h"

#include <QTextBlock>
#include <cmath>

#include "core/base/algorithm.h"
#include "ui/style/controls.h"
#include "ui/style/theme.h"

namespace graft::ui {
namespace {

/// The whole lines that a span touches.
std::vector<Span> linesOf(Span span) {
  const std::string& text = span.source->text;
  std::vector<Span> lines;
  for (size_t start = span.begin == 0 ? 0 : text.rfind('\n', span.begin - 1) + 1, end = 0; start < span.end;
       start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    lines.push_back({span.source, static_cast<uint32_t>(start), static_cast<uint32_t>(end)});
  }
  return lines;
}

size_t indentOf(Span line) { return std::min(line.text().find_first_not_of(" \t"), line.text().size()); }

bool overlaps(Span a, Span b) { return a.source == b.source && a.begin < b.end && b.begin < a.end; }

}  // namespace

RuleText::RuleText(const Rule& rule, const Site* site) {
  setObjectName("code");
  setReadOnly(true);
  setFont(codeFont(12));
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
  document()->setDocumentMargin(8);

  std::vector<Span> lines =
      linesOf({rule.span.source, rule.span.begin, rule.examples.empty() ? rule.span.end : rule.examples[0].span.begin});
  if (!rule.examples.empty() && lines.size() > 1) lines.pop_back();
  std::erase_if(lines, [](Span line) { return indentOf(line) == line.text().size(); });
  if (lines.size() > 2) {  // The heading and the closing brace say nothing that the panel does not.
    if (lines.front().text().ends_with('{')) lines.erase(lines.begin());
    if (lines.back().text() == "}") lines.pop_back();
  }
  const size_t indent = indentOf(lines[0]);
  for (const Span line : lines) {
    const auto touches = [&](const Statement& statement) { return overlaps(statement.span, line); };
    const bool isMatchLine =
        site && std::ranges::any_of(site->matchedCalls, [&](Span call) { return overlaps(call, line); });
    addLine(line, indent, site,
            isMatchLine || std::ranges::any_of(rule.conditions, touches) || std::ranges::any_of(rule.rewrite, touches));
  }
  // A difference may lie in a sub-pattern or a helper.
  for (const Difference& difference : site ? std::span(site->differences) : std::span<const Difference>()) {
    for (const Span line : linesOf(difference.span)) {
      if (contains(lines, line)) continue;
      lines.push_back(line);
      addLine(line, 0, site, false);
    }
  }
}

void RuleText::addLine(Span line, size_t indent, const Site* site, bool counts) {
  const Theme& t = theme();
  const std::span<const Difference> differences = site ? std::span(site->differences) : std::span<const Difference>();
  const auto blames = [&](Span part) {
    return std::ranges::any_of(differences, [&](const Difference& d) { return overlaps(d.span, part); });
  };
  const bool fails = blames(line);
  // After a difference in the pattern, conditions may not have been decided.
  const bool holds = counts && std::ranges::none_of(differences, [&](const Difference& d) {
                       return d.kind <= DifferenceKind::MissingNode &&
                              std::ranges::none_of(site->matchedCalls, [&](Span call) { return overlaps(call, line); });
                     });
  const auto first = static_cast<uint32_t>(line.begin + indentOf(line));
  const bool continues = line.source->text.compare(first, 5, "else ") == 0;

  QTextCursor cursor(document());
  cursor.movePosition(QTextCursor::End);
  QTextBlockFormat block;
  const size_t shownIndent = indentOf(line) - std::min(indent, indentOf(line));
  const double hanging =
      QFontMetricsF(font()).horizontalAdvance(' ') * static_cast<double>(std::min<size_t>(shownIndent, 8) + 6);
  block.setLeftMargin(hanging);
  block.setTextIndent(-hanging);
  block.setTopMargin(3);
  document()->isEmpty() ? cursor.setBlockFormat(block) : cursor.insertBlock(block);

  QTextCharFormat format;
  format.setForeground(fails ? t.bad : t.good);
  cursor.insertText((fails                         ? "✗"
                     : site && holds && !continues ? "✓"
                                                   : " ") +
                        QString(static_cast<qsizetype>(std::min<size_t>(shownIndent, 8) + 1), ' '),
                    format);
  const bool unused = site && !counts && !fails && line.text().find('(') != std::string_view::npos;
  format.setForeground(unused || continues ? t.faint : t.text);
  for (uint32_t start = first, end = first; start < line.end; start = end) {
    const bool blamed = blames({line.source, start, start + 1});
    while (end < line.end && blames({line.source, end, end + 1}) == blamed) ++end;
    format.setBackground(blamed ? QBrush(t.badSoft) : QBrush());
    cursor.insertText(qt(Span{line.source, start, end}.text()), format);
  }
}

void RuleText::resizeEvent(QResizeEvent* event) {
  QTextEdit::resizeEvent(event);
  setFixedHeight(static_cast<int>(std::ceil(document()->size().height())) + 2 * frameWidth() + 2);
}

}  // namespace graft::ui
