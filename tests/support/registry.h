#pragma once

#include <QTest>
#include <filesystem>
#include <functional>
#include <map>

namespace graft::test {

/// Test classes by the stem of their file.
std::map<std::string, std::function<std::unique_ptr<QObject>()>>& registry();

/// Whether the program was given `--real`.
bool& usesRealModels();
/// Whether anything was skipped. The program then ends with the status that ctest shows as a skip.
bool& hasSkipped();

template <class Test>
bool enrol(const char* file) noexcept {
  return registry()
      .emplace(std::filesystem::path(file).stem().string(), [] { return std::make_unique<Test>(); })
      .second;
}

}  // namespace graft::test

#define GRAFT_SKIP(why)               \
  do {                                \
    graft::test::hasSkipped() = true; \
    QSKIP(why);                       \
  } while (false)

#define GRAFT_TEST(Class) [[maybe_unused]] const bool enrolled = graft::test::enrol<Class>(__FILE__)

/// Checks that `text` has `part` in it, and shows all of it if not.
#define VERIFY_HAS(text, part) QVERIFY2(std::string(text).find(part) != std::string::npos, std::string(text).c_str())
