// One file with no script and no outside reference, which its own policy forbids as well.

#include "core/authoring/vocabulary.h"
#include "core/base/algorithm.h"
#include "core/base/resources.h"
#include "core/layout/svg.h"
#include "core/report/page.h"

namespace graft::report {
namespace {

std::string escaped(std::string_view text) { return xmlText(clipped(text)); }

std::string escapedLines(std::string_view text) {
  std::string result;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of("\n\t", start), text.size());
    (result += xmlText(text.substr(start, end - start))) += text.substr(end, 1);
  }
  return result;
}

std::string markupOf(const Text& text) {
  std::string html;
  for (const Run& run : text) {
    std::string part = escaped(run.text);
    if (run.style == Run::Style::Code) part = fmt::format("<code>{}</code>", part);
    if (run.style == Run::Style::Faint) part = fmt::format(R"(<span class="faint">{}</span>)", part);
    html += run.link.empty() ? part : fmt::format(R"(<a href="#{}">{}</a>)", run.link, part);
  }
  return html;
}

std::string_view classOf(Coloured::Kind kind) {
  using enum Coloured::Kind;
  switch (kind) {
    case Keyword: return "keyword";
    case Operator: return "op";
    case Number: return "number";
    case Text: return "string";
    case Comment: return "faint";
    default: return {};
  }
}

std::string highlighted(std::string_view text) {
  std::string html;
  size_t done = 0;
  const auto add = [&](size_t end, std::string_view style) {
    const std::string part = escapedLines(text.substr(done, end - done));
    html += style.empty() ? part : fmt::format(R"(<span class="{}">{}</span>)", style, part);
    done = end;
  };
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    for (const Coloured& stretch : colourLine(text.substr(start, end - start))) {
      add(start + stretch.begin, {});
      add(start + stretch.end, classOf(stretch.kind));
    }
  }
  add(text.size(), {});
  return html;
}

class HtmlPage : public Page {
 public:
  std::string finish() && {
    return std::move(html_) + "<footer>Written by Graft " GRAFT_VERSION ".</footer>\n</main>\n</body>\n</html>\n";
  }

  void title(const std::string& kind, const Text& subject) override {
    std::string words;
    for (const Run& run : subject) words += run.text;
    const auto files = resources();
    add(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}: {1}</title>
<style>
{2}</style>
</head>
<body>
<main>
<header><p>{0}</p><h1>{3}</h1></header>)",
        escaped(kind), escaped(words), findNamed(files, "report/report.css")->content, markupOf(subject));
  }

  void section(const std::string& title) override { add("<h2>{}</h2>", escaped(title)); }

  void beginEntry(const Text& title, const std::string& note, const std::string& anchor) override {
    add(R"(<article{}><h3>{} <span class="faint">{}</span></h3>)",
        anchor.empty() ? "" : fmt::format(R"( id="{}")", anchor), markupOf(title), escaped(note));
  }
  void endEntry() override { add("</article>"); }
  void beginFold(const std::string& title) override { add("<details><summary>{}</summary>", escaped(title)); }
  void endFold() override { add("</details>"); }

  void paragraph(const Text& text) override { add("<p>{}</p>", markupOf(text)); }

  void list(const std::vector<Text>& items) override {
    add("<ul>");
    for (const Text& item : items) add("<li>{}</li>", markupOf(item));
    add("</ul>");
  }

  void table(const Table& table) override {
    const auto cell = [&](std::string_view tag, size_t column, const std::string& content) {
      html_ += fmt::format("<{0}{1}>{2}</{0}>", tag, table.columns[column].isNumeric ? R"( class="n")" : "", content);
    };
    html_ += "<table><thead><tr>";
    for (size_t i = 0; i < table.columns.size(); ++i) cell("th", i, escaped(table.columns[i].title));
    add("</tr></thead><tbody>");
    for (const std::vector<Text>& row : table.rows) {
      html_ += "<tr>";
      for (size_t i = 0; i < row.size(); ++i) cell("td", i, markupOf(row[i]));
      add("</tr>");
    }
    add("</tbody></table>");
  }

  void code(const std::string& text, std::string_view language) override {
    add("<pre>{}</pre>", language == "graft" ? highlighted(text) : escapedLines(text));
  }

  void verdict(Tint tint, const std::string& headline, const std::vector<Text>& lines) override {
    add(R"(<div class="verdict {}"><strong>{}</strong>)",
        tint == Tint::Good  ? "good"
        : tint == Tint::Bad ? "bad"
                            : "near",
        escaped(headline));
    for (const Text& line : lines) paragraph(line);
    add("</div>");
  }

  void facts(const std::vector<Fact>& facts) override {
    add(R"(<dl class="facts">)");
    for (const Fact& fact : facts) {
      const bool changes = !fact.after.empty() && fact.after != fact.before;
      add(R"(<div><dt>{}</dt><dd>{}</dd><dd class="note">{}</dd></div>)", escaped(fact.label),
          changes ? fmt::format(R"(<span class="faint">{} →</span> {})", escaped(fact.before), escaped(fact.after))
                  : escaped(fact.before),
          escaped(fact.note));
    }
    add("</dl>");
  }

  void chart(const std::vector<Bar>& bars) override {
    size_t longest = 1;
    for (const Bar& bar : bars) longest = std::max({longest, bar.before, bar.after.value_or(0)});
    const auto rectangle = [&](std::string_view style, int top, int height, size_t count) {
      const double width =
          count == 0 ? 0 : std::max(0.4, 100.0 * static_cast<double>(count) / static_cast<double>(longest));
      return fmt::format(R"(<rect class="{}" y="{}" width="{:.1f}%" height="{}" rx="1.5"/>)", style, top, width,
                         height);
    };
    const bool compares = bars[0].after.has_value();
    add(R"(<table class="chart"><thead><tr><th>Operator</th>{}</tr></thead><tbody>)",
        compares ? R"(<th class="n">Before</th><th class="n">After</th><th class="n">Change</th>)"
                   R"(<th><i class="before"></i>before <i class="after"></i>after</th>)"
                 : R"(<th class="n">Nodes</th><th></th>)");
    for (const Bar& bar : bars) {
      html_ += fmt::format(R"(<tr><td>{}</td><td class="n">{}</td>)", escaped(bar.label), bar.before);
      if (compares) {
        html_ += fmt::format(R"(<td class="n">{}</td><td class="n">{}</td>)", *bar.after,
                             signedText(static_cast<int64_t>(*bar.after - bar.before)));
      }
      add(R"(<td class="bars"><svg width="100%" height="15" aria-hidden="true">{}</svg></td></tr>)",
          compares ? rectangle("before", 0, 7, bar.before) + rectangle("after", 8, 7, *bar.after)
                   : rectangle("after", 2, 11, bar.before));
    }
    add("</tbody></table>");
  }

  void figures(const std::vector<Figure>& figures) override {
    const auto isEmpty = [](const Figure& figure) { return figure.drawing.rects.empty(); };
    if (std::ranges::all_of(figures, isEmpty)) return;
    add(R"(<div class="figures">)");
    for (const Figure& figure : figures) {
      add("<figure><figcaption>{}</figcaption>{}</figure>", escaped(figure.caption),
          isEmpty(figure) ? R"(<p class="faint">No node</p>)"
                          : svgOf(figure.drawing, figure.marks, {.colours = SvgOptions::Colours::Page}));
    }
    add("</div>");
  }

 private:
  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    fmt::format_to(std::back_inserter(html_), format, std::forward<Args>(args)...);
    html_ += '\n';
  }

  std::string html_;
};

}  // namespace

std::string htmlOf(const Content& content) {
  HtmlPage page;
  writeSections(content, page);
  return std::move(page).finish();
}

}  // namespace graft::report
