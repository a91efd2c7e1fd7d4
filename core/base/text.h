#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace graft {

/// UTF-8 with LF line ends, from the bytes of a text file. A byte order mark selects UTF-16.
std::string decodeText(std::string_view bytes);

/// Text that is safe on a terminal and valid UTF-8: stray bytes become `\xNN`, and so do control characters.
/// Those that change the direction of text or end a line become `\uNNNN`.
std::string printable(std::string_view text);

/// Only the last of these changes. It keeps the meaning of JSON.
std::string withDirectionMarksEscaped(std::string_view text);

/// Of the whole text, in decimal and whatever the locale; else nothing.
std::optional<int64_t> parseInteger(std::string_view text);
std::optional<double> parseReal(std::string_view text);

/// Of UTF-8 text.
size_t characterCount(std::string_view text);

/// Changes ASCII letters only.
std::string lowerCase(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

/// "a, b or c".
std::string joinWords(const std::vector<std::string>& words, std::string_view conjunction);

/// "1 node", "2 nodes". `plural` replaces the form with an s.
std::string counted(size_t count, std::string_view noun, std::string_view plural = {});

/// "a Cast", "an Add".
std::string withArticle(std::string_view noun);

/// "4.5 MB".
std::string byteSize(uint64_t bytes);

/// "; did you mean `X`?" for the candidate that `word` most likely misspells, or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace graft
