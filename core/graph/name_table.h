#pragma once

#include <cstdint>
#include <memory>

namespace graft {

/// How often each name is taken, by its hash. A collision only costs a new name a needless number.
class NameTable {
 public:
  NameTable();
  NameTable(NameTable&&) noexcept;
  NameTable& operator=(NameTable&&) noexcept;
  ~NameTable();

  NameTable copy() const;
  void reserve(size_t count);
  void add(size_t hash);
  void remove(size_t hash);
  uint32_t count(size_t hash) const;
  size_t size() const;

 private:
  struct Counts;
  std::unique_ptr<Counts> counts_;
};

}  // namespace graft
