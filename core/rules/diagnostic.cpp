#include "core/rules/diagnostic.h"

#include <algorithm>

#include "core/base/algorithm.h"
#include "core/base/text.h"

namespace graft {
namespace {

size_t lineStart(const Span& span) { return span.begin == 0 ? 0 : span.source->text.rfind('\n', span.begin - 1) + 1; }

}  // namespace

std::string_view Span::text() const { return source ? std::string_view(source->text).substr(begin, end - begin) : ""; }

int Span::line() const {
  return source ? 1 + static_cast<int>(std::count(source->text.begin(), source->text.begin() + begin, '\n')) : 0;
}

int Span::column() const {
  if (!source) return 0;
  return 1 + static_cast<int>(characterCount(Span{source, static_cast<uint32_t>(lineStart(*this)), begin}.text()));
}

std::string Diagnostic::render() const {
  constexpr size_t context = 100;
  const std::string_view text = span.source->text;
  const size_t start = std::max(lineStart(span), span.begin > context ? span.begin - context : 0);
  const size_t stop = std::min({text.find('\n', span.begin), text.size(), span.begin + context});
  const auto shown = [&](size_t from, size_t to) {
    std::string part(text.substr(from, to - from));
    std::ranges::replace(part, '\t', ' ');
    return printable(part);
  };
  const size_t width = characterCount(shown(span.begin, std::min<size_t>(span.end, stop)));
  return fmt::format("{}:{}:{}: {}: {}\n  {}\n  {}^{}", printable(span.source->name), span.line(), span.column(),
                     severity == Severity::Error ? "error" : "warning", printable(message), shown(start, stop),
                     std::string(characterCount(shown(start, span.begin)), ' '),
                     std::string(width > 0 ? width - 1 : 0, '~'));
}

void Diagnostics::add(Diagnostic diagnostic) {
  constexpr size_t mostKept = 50;
  if (diagnostic.severity == Diagnostic::Severity::Error) ++errors_;
  // A sub-pattern is checked at each use.
  const auto same = [&](const Diagnostic& old) {
    return old.span == diagnostic.span && old.message == diagnostic.message;
  };
  const bool full =
      items_.size() >= mostKept && (errors_ > mostKept || diagnostic.severity != Diagnostic::Severity::Error);
  if (!full && std::ranges::none_of(items_, same)) items_.push_back(std::move(diagnostic));
}

std::vector<Diagnostic> Diagnostics::sorted() const {
  std::vector<Diagnostic> result = items_;
  std::ranges::stable_sort(result, {}, [](const Diagnostic& d) { return std::tie(d.span.source->name, d.span.begin); });
  return result;
}

std::string Diagnostics::render() const { return join(mapped(sorted(), &Diagnostic::render), "\n"); }

}  // namespace graft
