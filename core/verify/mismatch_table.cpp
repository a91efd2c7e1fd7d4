#include "core/verify/mismatch_table.h"

#include <fmt/ranges.h>

namespace graft {
namespace {

std::string elementText(const Tensor* tensor, int64_t index) {
  if (!tensor || index >= tensor->count()) return {};
  if (tensor->element() == DataType::String) return tensor->strings()[index];
  if (!isPlain(tensor->element())) return "…";
  if (isFloat(tensor->element())) return fmt::format("{:.5g}", tensor->number(index));
  return std::to_string(loadInteger(tensor->element(), tensor->bytes()->data(), index));
}

std::string placeText(const Sizes& sizes, int64_t index) {
  Sizes place(sizes.size());
  for (size_t axis = sizes.size(); axis-- > 0; index /= sizes[axis]) place[axis] = index % sizes[axis];
  return fmt::format("[{}]", fmt::join(place, ", "));
}

}  // namespace

MismatchTable tableOf(const Mismatch& mismatch) {
  constexpr int64_t mostRows = 64;
  constexpr size_t mostInputColumns = 2;
  const Tensor& before = *mismatch.before;
  const Tensor* after = mismatch.after.get();
  const bool isAlike = after && after->sizes() == before.sizes();
  MismatchTable table{.title = fmt::format("{}: {}", mismatch.name, typeText(before.type())),
                      .columns = {isAlike ? "At" : "Element"}};
  if (!isAlike || after->element() != before.element())
    table.title += ", and afterwards " + (after ? typeText(after->type()) : "missing");

  std::vector<const Tensor*> shown;
  for (const auto& [name, tensor] : mismatch.inputs) {
    if (isAlike && tensor->sizes() == before.sizes() && shown.size() < mostInputColumns) {
      shown.push_back(tensor.get());
      table.columns.push_back(name);
    } else {
      table.otherInputs.push_back(fmt::format("{} = {}", name, tensor->text()));
    }
  }
  shown.insert(shown.end(), {&before, after});
  table.columns.insert(table.columns.end(), {"Before", "After"});

  const int64_t count = std::max(before.count(), after ? after->count() : 0);
  const int64_t first = std::clamp<int64_t>(mismatch.index - mostRows / 2, 0, std::max<int64_t>(count - mostRows, 0));
  table.worstRow = mismatch.index - first;
  for (int64_t i = first; i < std::min(first + mostRows, count); ++i) {
    MismatchTable::Row& row = table.rows.emplace_back();
    row.cells.push_back(isAlike ? placeText(before.sizes(), i) : std::to_string(i));
    for (const Tensor* tensor : shown) row.cells.push_back(elementText(tensor, i));
    row.differs = row.cells.back() != row.cells[row.cells.size() - 2];
  }
  return table;
}

}  // namespace graft
