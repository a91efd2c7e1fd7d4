#pragma once

#include <functional>
#include <mutex>

#include "core/graph/tensor.h"

namespace graft {

/// The data of a tensor that is computed when it is first read.
class LazyData {
 public:
  explicit LazyData(std::function<TensorPtr()> compute) : compute_(std::move(compute)) {}
  /// Throws what the computation does.
  const Tensor& get();

 private:
  std::function<TensorPtr()> compute_;
  std::mutex mutex_;
  TensorPtr result_;
};

/// While one lives, its thread puts off computing large constants. It is for trials, which are undone, and mostly ask
/// only for types and shapes.
class LazyConstants {
 public:
  LazyConstants();
  LazyConstants(const LazyConstants&) = delete;
  LazyConstants& operator=(const LazyConstants&) = delete;
  ~LazyConstants();

  static bool areWanted();
  /// Whether a constant of this type is to be put off.
  static bool takes(const Type& type);
  static TensorPtr make(const Type& type, std::function<TensorPtr()> compute);

 private:
  bool outer_;
};

}  // namespace graft
