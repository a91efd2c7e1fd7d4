// How an action reads and writes its step in a recipe. Only core/history includes it.
#pragma once

#include <nlohmann/json.hpp>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/history/action.h"

namespace graft {

/// A part of the file with its place in it, so that an error can say "`steps[2].opset` must be a number".
class Field {
 public:
  using Json = nlohmann::json;

  Field(const Json& json, std::string place) : json_(&json), place_(std::move(place)) {}

  std::optional<Field> find(const std::string& key) const {
    require(json_->is_object(), "an object");
    const auto found = json_->find(key);
    return found == json_->end() ? std::nullopt : std::optional(Field(*found, placeOf(key)));
  }
  Field operator[](const std::string& key) const {
    std::optional<Field> field = find(key);
    if (!field) fail("`{}` is missing", placeOf(key));
    return std::move(*field);
  }
  void allowOnly(const std::vector<std::string>& known) const {
    for (const std::string& key : keys()) {
      if (!contains(known, key)) fail("`{}` is not a field of this step{}", placeOf(key), suggestion(key, known));
    }
  }

  std::vector<std::string> keys() const {
    require(json_->is_object(), "an object");
    std::vector<std::string> result;
    for (const auto& item : json_->items()) result.push_back(item.key());
    return result;
  }
  std::vector<Field> items() const {
    require(json_->is_array(), "a list");
    std::vector<Field> result;
    result.reserve(json_->size());
    for (const Json& item : *json_) result.emplace_back(item, fmt::format("{}[{}]", place_, result.size()));
    return result;
  }
  std::string text() const {
    require(json_->is_string(), "a string");
    return json_->get<std::string>();
  }
  int count() const {
    require(json_->is_number_unsigned() && json_->get<uint64_t>() <= INT32_MAX, "a whole number that is not negative");
    return json_->get<int>();
  }
  int64_t integer() const {
    require(json_->is_number_integer(), "a whole number");
    return json_->get<int64_t>();
  }
  bool flag() const {
    require(json_->is_boolean(), "true or false");
    return json_->get<bool>();
  }

  // What is missing is empty.
  std::string textAt(const std::string& key) const { return find(key) ? (*this)[key].text() : ""; }
  std::vector<Field> itemsAt(const std::string& key) const {
    return find(key) ? (*this)[key].items() : std::vector<Field>();
  }

  void require(bool holds, std::string_view what) const {
    if (!holds) fail("`{}` must be {}", place_, what);
  }

 private:
  std::string placeOf(const std::string& key) const { return place_.empty() ? key : place_ + "." + key; }

  const Json* json_;
  std::string place_;
};

using FilesById = std::map<std::string, StoredFilePtr>;

/// Gives out a step's fields. One that nobody has asked for is an error: misspelt, it would silently change the step.
class StepReader {
 public:
  StepReader(Field step, const FilesById& files) : step_(std::move(step)), files_(files) {}

  Field operator[](const std::string& key) { return step_[known(key)]; }
  std::optional<Field> find(const std::string& key) { return step_.find(known(key)); }
  RuleList rules();
  void requireNoOtherFields() const { step_.allowOnly(known_); }

 private:
  std::string known(const std::string& key) {
    addOnce(known_, key);
    return key;
  }

  Field step_;
  const FilesById& files_;
  std::vector<std::string> known_;
};

class StepWriter {
 public:
  using Json = nlohmann::ordered_json;
  /// Adds a file to the recipe, and returns its id.
  using AddFile = std::function<std::string(const StoredFilePtr& file, bool isBuiltIn)>;

  StepWriter(Json& step, AddFile addFile) : step_(step), addFile_(std::move(addFile)) {}

  Json& operator[](const std::string& key) { return step_[key]; }
  void addRules(const RuleList& rules);

 private:
  Json& step_;
  AddFile addFile_;
};

}  // namespace graft
