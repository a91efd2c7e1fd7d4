#include "core/rules/datum.h"

#include "core/base/algorithm.h"

namespace graft {

Datum makeList(std::vector<Datum> items) { return List{std::make_shared<std::vector<Datum>>(std::move(items))}; }

Datum makeList(const Sizes& integers) { return makeList(std::vector<Datum>(integers.begin(), integers.end())); }

Datum makeList(const Shape& shape) { return makeList(mapped(shape, makeSize)); }

Datum makeText(std::string text) { return std::make_shared<const std::string>(std::move(text)); }

Datum makeSize(Dim size) { return size.isKnown() ? Datum(size.value()) : Datum(size); }

Datum unproven(std::string why) { return Unproven{std::make_shared<std::string>(std::move(why))}; }

Datum fromContent(const Attribute::Content& content) {
  return std::visit(Overloaded{
                        [](float value) -> Datum { return static_cast<double>(value); },
                        [](int64_t value) -> Datum { return value; },
                        [](const std::string& value) { return makeText(value); },
                        [](const TensorPtr& value) -> Datum { return value; },
                        [](const std::vector<float>& items) {
                          return makeList(mapped(items, [](float item) { return Datum(static_cast<double>(item)); }));
                        },
                        [](const Sizes& items) { return makeList(items); },
                        [](const std::vector<std::string>& items) { return makeList(mapped(items, makeText)); },
                        [](const auto&) -> Datum { return None{}; },
                    },
                    content);
}

}  // namespace graft
