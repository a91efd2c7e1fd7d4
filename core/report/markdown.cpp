// GitHub's Markdown, with the details of each entry folded so that a pull request stays short.
#include "core/base/algorithm.h"
#include "core/layout/svg.h"
#include "core/report/page.h"

namespace graft::report {
namespace {

/// A run of backticks that is longer than any in `text`.
std::string fenceFor(std::string_view text, size_t shortest) {
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    shortest = std::max(shortest, run + 1);
  }
  std::string fence(shortest, '`');
  return fence;
}

/// A mention or a reference to an issue is found after escapes are resolved, so a word joiner breaks it up instead.
std::string withoutMentions(std::string_view text) {
  std::string result;
  for (size_t i = 0; i < text.size(); ++i) {
    result += text[i];
    if ((text[i] == '@' || text[i] == '#') && i + 1 < text.size()) result += "\u2060";
  }
  return result;
}

std::string escapedForMarkdown(std::string_view text) {
  const std::string shown = withoutMentions(clipped(text));
  std::string result;
  for (size_t i = 0; i < shown.size(); ++i) {
    const char c = shown[i];
    const bool startsLink =
        (c == ':' && i + 1 < shown.size() && shown[i + 1] != ' ') || (c == '.' && result.ends_with("www"));
    if (startsLink || contains(std::string_view(R"(\`*_[]<>&|~#$!)"), c)) result += '\\';
    result += c;
  }
  return result;
}

/// For text inside HTML, where a backslash escapes nothing.
std::string escapedInHtml(std::string_view text) { return xmlText(withoutMentions(clipped(text))); }

std::string codeSpan(std::string_view text, bool inTable) {
  const std::string shown = clipped(text);
  if (shown.empty()) return {};
  // A table is cut into cells before its code is read, and no escape there is the same for all readers.
  if (inTable && contains(shown, '|')) return escapedForMarkdown(text);
  const std::string fence = fenceFor(shown, 1);
  const std::string_view space = fence.size() > 1 || shown.front() == ' ' || shown.back() == '\\' ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, space, shown);
}

std::string markdownText(const Text& text, bool inTable = false) {
  std::string result;
  for (const Run& run : text) {
    // Two spans that touch would read as one longer fence.
    if (run.style == Run::Style::Code && result.ends_with('`')) result += ' ';
    result += run.style == Run::Style::Code ? codeSpan(run.text, inTable) : escapedForMarkdown(run.text);
  }
  return result;
}

class MarkdownPage : public Page {
 public:
  std::string finish() && { return std::move(text_); }

  void title(const std::string& kind, const Text& subject) override {
    block("## " + kind + ": " + markdownText(subject));
  }
  void section(const std::string& title) override { block("### " + escapedForMarkdown(title)); }

  void beginEntry(const Text& title, const std::string& note, const std::string& /*anchor*/) override {
    std::string words;
    for (const Run& run : title) words += run.text;
    block(fmt::format("<details><summary><b>{}</b> {}</summary>", escapedInHtml(words), escapedInHtml(note)));
    inEntry_ = true;
  }
  void endEntry() override {
    block("</details>");
    inEntry_ = false;
  }
  void beginFold(const std::string& title) override {
    block(inEntry_ ? "**" + escapedForMarkdown(title) + "**"
                   : "<details><summary>" + escapedInHtml(title) + "</summary>");
  }
  void endFold() override {
    if (!inEntry_) block("</details>");
  }

  void paragraph(const Text& text) override { block(markdownText(text)); }

  void list(const std::vector<Text>& items) override {
    for (const Text& item : items) text_ += "- " + markdownText(item) + "\n";
    text_ += '\n';
  }

  void table(const Table& table) override {
    for (const Table::Column& column : table.columns) text_ += "| " + escapedForMarkdown(column.title) + " ";
    text_ += "|\n";
    for (const Table::Column& column : table.columns) text_ += column.isNumeric ? "|--:" : "|---";
    text_ += "|\n";
    for (const std::vector<Text>& row : table.rows) {
      for (const Text& cell : row) text_ += "| " + markdownText(cell, true) + " ";
      text_ += "|\n";
    }
    text_ += '\n';
  }

  void code(const std::string& text, std::string_view language) override {
    const std::string lines = printableLines(text);
    block(fmt::format("{0}{1}\n{2}{3}{0}", fenceFor(lines, 3), language, lines, lines.ends_with('\n') ? "" : "\n"));
  }

  void verdict(Tint /*tint*/, const std::string& headline, const std::vector<Text>& lines) override {
    text_ += "> **" + escapedForMarkdown(headline) + "**\n";
    for (const Text& line : lines) text_ += ">\n> " + markdownText(line) + "\n";
    text_ += '\n';
  }

  void facts(const std::vector<Fact>& facts) override {
    Table row{{}, {{}}};
    for (const Fact& fact : facts) {
      row.columns.emplace_back(fact.label);
      const bool changes = !fact.after.empty() && fact.after != fact.before;
      row.rows[0].push_back(
          {{fact.before + (changes ? " → " + fact.after : "") + (fact.note.empty() ? "" : " (" + fact.note + ")")}});
    }
    table(row);
  }

  void chart(const std::vector<Bar>& bars) override {
    const bool compares = bars[0].after.has_value();
    Table counts{{{"Operator"}, {compares ? "Before" : "Nodes", true}}};
    if (compares) counts.columns.insert(counts.columns.end(), {{"After", true}, {"Change", true}});
    for (const Bar& bar : bars) {
      std::vector<std::string> cells{bar.label, std::to_string(bar.before)};
      if (compares)
        cells.insert(cells.end(),
                     {std::to_string(*bar.after), signedText(static_cast<int64_t>(*bar.after - bar.before))});
      counts.rows.push_back(mapped(cells, [](const std::string& cell) { return Text{{cell}}; }));
    }
    table(counts);
  }

  /// A pull request cannot hold a drawing of its own.
  void figures(const std::vector<Figure>& /*figures*/) override {}

 private:
  void block(const std::string& markup) { (text_ += markup) += "\n\n"; }

  std::string text_;
  bool inEntry_ = false;
};

}  // namespace

std::string markdownOf(const Content& content) {
  MarkdownPage page;
  writeSections(content, page);
  return std::move(page).finish();
}

}  // namespace graft::report
