// The editor's unsaved texts as a journal holds them. What a release wrote, later ones must read.
#pragma once

#include "core/base/file.h"

namespace graft {

struct UnsavedRules {
  /// In UTF-8, as the settings store a path.
  std::string path;
  bool isUntitled = false;
  std::string text;
};

std::string unsavedRulesText(const std::vector<UnsavedRules>& files);
/// Empty for a journal that cannot be read, or is a later Graft's.
std::vector<UnsavedRules> loadUnsavedRules(const Path& journal);

}  // namespace graft
