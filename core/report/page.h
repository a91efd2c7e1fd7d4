// The parts that a report for people is made of. Whatever text a page is given stays text.
#pragma once

#include "core/report/content.h"

namespace graft::report {

struct Run {
  enum class Style : uint8_t { Plain, Code, Faint };
  std::string text;
  Style style = Style::Plain;
  /// The anchor that it leads to, if any.
  std::string link;
};
using Text = std::vector<Run>;

struct Table {
  struct Column {
    std::string title;
    bool isNumeric = false;
  };
  std::vector<Column> columns;
  std::vector<std::vector<Text>> rows;
};

/// A figure of the summary. `after` is empty where there is only one model.
struct Fact {
  std::string label, before, after, note;
};

struct Bar {
  std::string label;
  size_t before = 0;
  std::optional<size_t> after;
};

class Page {
 public:
  Page() = default;
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;
  virtual ~Page() = default;

  virtual void title(const std::string& kind, const Text& subject) = 0;
  virtual void section(const std::string& title) = 0;
  /// One rule, or one group of changes. An anchor has only letters, digits and `-`.
  virtual void beginEntry(const Text& title, const std::string& note, const std::string& anchor) = 0;
  virtual void endEntry() = 0;
  /// What is shown only on demand.
  virtual void beginFold(const std::string& title) = 0;
  virtual void endFold() = 0;

  virtual void paragraph(const Text& text) = 0;
  virtual void list(const std::vector<Text>& items) = 0;
  virtual void table(const Table& table) = 0;
  /// `language` is "graft", "sh" or "json".
  virtual void code(const std::string& text, std::string_view language) = 0;
  virtual void verdict(Tint tint, const std::string& headline, const std::vector<Text>& lines) = 0;
  virtual void facts(const std::vector<Fact>& facts) = 0;
  virtual void chart(const std::vector<Bar>& bars) = 0;
  virtual void figures(const std::vector<Figure>& figures) = 0;
};

/// Puts the whole report on the page.
void writeSections(const Content& content, Page& page);

/// "+3", "−12", "0".
std::string signedText(int64_t change);
/// printable(), and cut in the middle if it is absurdly long.
std::string clipped(std::string_view text);
/// printable() line by line.
std::string printableLines(std::string_view text);

}  // namespace graft::report
