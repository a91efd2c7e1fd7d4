#include "core/rules/catalogue.h"

#include <fstream>

#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

class CatalogueTest : public QObject {
  Q_OBJECT

 private Q_SLOTS:
  void thePageIsCurrent() {
    const Path path = sourceFile("docs/rule-catalogue.md");
    const std::string page = ruleCatalogue(Library());
    if (qEnvironmentVariableIsSet("GRAFT_UPDATE_DOCS")) std::ofstream(path, std::ios::binary) << page;
    QVERIFY2(readFile(path) == page, "run GRAFT_UPDATE_DOCS=1 ./dev test -R catalogue");
  }

  void itListsEveryRuleAndSet() {
    const Library library;
    const std::string page = ruleCatalogue(library);
    for (const Rule* rule : library.builtInRules()) VERIFY_HAS(page, "\n| `" + rule->name + "` ");
    for (const RuleSet* set : library.builtInSets()) VERIFY_HAS(page, "\n| `" + set->name + "` ");
    VERIFY_HAS(page, "| `qlinear_conv` (lossy) | `quantized` |");
    VERIFY_HAS(page, "| `gelu` | `activations` | x \\* (1 + erf");
  }
};

GRAFT_TEST(CatalogueTest);

}  // namespace
}  // namespace graft::test

#include "catalogue_test.moc"
