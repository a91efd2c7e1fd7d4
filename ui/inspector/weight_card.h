#pragma once

#include <QFrame>

#include "core/graph/tensor.h"
#include "ui/document/document.h"

namespace graft::ui {

/// A constant's statistics, histogram and values. Making one starts the reading.
class WeightCard : public QFrame {
 public:
  WeightCard(Document& document, const TensorPtr& tensor, const QString& name);
};

}  // namespace graft::ui
