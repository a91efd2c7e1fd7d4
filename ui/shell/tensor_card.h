#pragma once

#include <QFrame>

#include "core/inspect/weight_statistics.h"
#include "ui/document/document.h"

namespace graft::ui {

/// A tensor's statistics, histogram and numbers, and its picture where it has one.
class TensorCard : public QFrame {
 public:
  /// Without `known`, making one starts the reading.
  TensorCard(Document& document, const TensorPtr& tensor, const QString& name,
             const std::optional<WeightStatistics>& known = {});
};

}  // namespace graft::ui
