// Short forms of the container idioms that the engine uses most.
#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

namespace graft {

template <class Range, class T>
bool contains(const Range& range, const T& item) {
  return std::find(std::begin(range), std::end(range), item) != std::end(range);
}

inline bool oneOf(std::string_view word, std::initializer_list<std::string_view> words) {
  return contains(words, word);
}

template <class T>
void addOnce(std::vector<T>& items, const T& item) {
  if (!contains(items, item)) items.push_back(item);
}

template <class T>
void sortUnique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

template <class T, class Range>
void append(std::vector<T>& items, const Range& more) {
  items.insert(items.end(), std::begin(more), std::end(more));
}

template <class Range, class Function>
auto mapped(const Range& range, Function function) {
  std::vector<std::decay_t<std::invoke_result_t<Function&, decltype(*std::begin(range))>>> result;
  result.reserve(std::size(range));
  for (const auto& item : range) result.push_back(std::invoke(function, item));
  return result;
}

/// The first item whose `name` member equals `name`, or null.
template <class Range>
auto findNamed(Range& range, std::string_view name) -> decltype(&*std::begin(range)) {
  for (auto& item : range) {
    if (item.name == name) return &item;
  }
  return nullptr;
}

/// A visitor made of lambdas, for std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace graft
