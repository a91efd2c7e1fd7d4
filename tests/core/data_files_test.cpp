// Which data files a save may replace or remove, and which paths may be written at all.
#include <sys/resource.h>

#include <QScopeGuard>

#include "core/history/recipe.h"
#include "core/io/model_file.h"
#include "core/report/report.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

namespace fs = std::filesystem;

/// ONNX text whose weight of 300 floats is in `location`.
std::string naming(const std::string& location) {
  return modelText(fmt::format(
      R"(g (float[300] x) => (float[300] y) <float[300] w = ["location": "{}"]> {{ y = Add(x, w) }})", location));
}

std::string floats(float number) {
  return *Tensor::ofNumbers(DataType::Float, {300}, std::vector<double>(300, number))->bytes();
}

double weightIn(const Path& path) { return valueNamed(loadModel(path), "w").constant->number(299); }

class DataFilesTest : public QObject {
  Q_OBJECT
  std::optional<TemporaryFolder> folder_;
  Path file(const std::string& name) const { return folder_->path() / name; }
  void save(const std::string& number) const { saveModel(withWeight(300, number, true), file("m.onnx")); }

 private Q_SLOTS:
  void init() { folder_.emplace(); }

  void aCopyKeepsItsNumbers_data() {
    QTest::addColumn<QString>("name");
    for (const char* name : {"backup.onnx", "m.onnx.bak", "no extension", ".hidden"}) QTest::newRow(name) << name;
  }
  void aCopyKeepsItsNumbers() {
    QFETCH(const QString, name);
    const Path copy = file(name.toStdString());
    save("1.5");
    fs::copy(file("m.onnx"), copy);
    for (const char* number : {"2", "3", "4"}) save(number);
    QCOMPARE(weightIn(copy), 1.5);
    QCOMPARE(weightIn(file("m.onnx")), 4);
    fs::remove(copy);
    QCOMPARE(filesIn(folder_->path()), "m.onnx m.onnx.2.data m.onnx.data");
  }

  void aNeighbourKeepsItsData_data() {
    QTest::addColumn<std::string>("location");
    QTest::newRow("by name") << std::string("./m.onnx.data");
    QTest::newRow("through a link") << std::string("link");
  }
  void aNeighbourKeepsItsData() {
    QFETCH(const std::string, location);
    save("1.5");
    fs::create_symlink("m.onnx.data", file("link"));
    writeFile(file("other.onnxtxt"), naming(location));
    save("2");
    saveModel(withWeight(2, "1"), file("m.onnx"));
    QCOMPARE(weightIn(file("other.onnxtxt")), 1.5);
    QCOMPARE(filesIn(folder_->path()), "link m.onnx m.onnx.data other.onnxtxt");
  }

  void aNameThatANeighbourAwaitsIsNotTaken() {
    writeFile(file("other.onnxtxt"), naming("m.onnx.data"));
    save("2");
    VERIFY_HAS(errorOf([&] { loadModel(file("other.onnxtxt")); }), "missing");
  }

  void whatTheOldModelDoesNotNameStays() {
    writeFile(file("m.onnx.data"), "a stranger's");
    fs::create_directory(file("m.onnx.2.data"));
    for (int i = 0; i < 4; ++i) save("2");
    QCOMPARE(readFile(file("m.onnx.data")), "a stranger's");
    QCOMPARE(filesIn(folder_->path()), "m.onnx m.onnx.2.data m.onnx.3.data m.onnx.data");
  }

  void aSourceInAnotherFolderKeepsItsData() {
    fs::create_directory(file("out"));
    saveModel(withWeight(300, "1.5", true), file("out/m.onnx"));
    writeFile(file("source.onnxtxt"), naming("out/m.onnx.data"));
    saveModel(loadModel(file("source.onnxtxt")), file("out/m.onnx"));
    QCOMPARE(weightIn(file("source.onnxtxt")), 1.5);
    QCOMPARE(filesIn(file("out")), "m.onnx m.onnx.2.data m.onnx.data");
  }

  void aFileForEachTensorNeedsFewDescriptors() {
    constexpr int count = 200;
    std::string weights;
    std::string names;
    for (int i = 0; i < count; ++i) {
      writeFile(file(fmt::format("w{}", i)), floats(static_cast<float>(i)));
      weights += fmt::format(R"({}float[300] w{} = ["location": "w{}"])", i == 0 ? "" : ", ", i, i);
      names += fmt::format(", w{}", i);
    }
    writeFile(file("m.onnx"),
              modelText(fmt::format("g (float[300] x) => (float[300] y) <{}> {{ y = Sum(x{}) }}", weights, names)));
    rlimit usual{};
    ::getrlimit(RLIMIT_NOFILE, &usual);
    const QScopeGuard restore([&] { ::setrlimit(RLIMIT_NOFILE, &usual); });
    const rlimit few{100, usual.rlim_max};
    QCOMPARE(::setrlimit(RLIMIT_NOFILE, &few), 0);

    const Model model = loadModel(file("m.onnx"));
    saveModel(model, file("m.onnx"));
    QCOMPARE(filesIn(folder_->path()), "m.onnx m.onnx.data");
    // Undo needs the old weights after their files are gone.
    for (const int i : {0, 99, count - 1}) QCOMPARE(valueNamed(model, fmt::format("w{}", i)).constant->number(299), i);
    QCOMPARE(bytesOf(loadModel(file("m.onnx"))), bytesOf(model));
  }

  void aFileOfAnotherKindIsNotReplaced() {
    const std::map<FileKind, std::vector<std::string>> samples{
        {FileKind::Model, {bytesOf(withWeight(2, "1")), naming("w"), "# mine\nir_version: 8", R"({"irVersion": "8"})"}},
        {FileKind::Recipe, {recipeText({}, file("f"))}},
        {FileKind::Report,
         {"## Model diff: a", "<!DOCTYPE html><title>Rewrite report: a", R"({"report":"diff","graft_version":"1"})"}},
        {FileKind::Png, {"\x89PNG\r\n"}},
        {FileKind::Svg, {R"(<?xml version="1.0"?><svg>)"}},
        {FileKind::Foreign,
         {"# Notes\n", "<!DOCTYPE html><title>Mine", R"({"hidden_size": 8})", floats(0), floats(1.5)}}};
    for (const FileKind wanted :
         {FileKind::Model, FileKind::Recipe, FileKind::Report, FileKind::Png, FileKind::Svg, FileKind::Rules}) {
      for (const auto& [kind, contents] : samples) {
        for (const std::string& content : contents) {
          writeFile(file("f"), content);
          errorOf([&] { Destination(file("f"), wanted, {}).write("new"); });
          QCOMPARE(readFile(file("f")), kind == wanted ? "new" : content);
        }
      }
      writeFile(file("f"), "");
      Destination(file("f"), wanted, {}).write("new");
    }
  }

  void aFileInUseIsKnownByAnyName() {
    writeFile(file("w.json"), floats(0));
    writeFile(file("m.onnxtxt"), naming("w.json"));
    fs::create_directory_symlink(".", file("here"));
    const FilesInUse inUse = filesOf(loadModel(file("m.onnxtxt")));
    VERIFY_HAS(errorOf([&] { reportDestination(file("here/./w.json"), inUse); }), "in use as a model's weights");
    VERIFY_HAS(errorOf([&] { Destination(file("new.onnx"), FileKind::Png, inUse).write(""); }), "a name for a model");
  }

  void weightsThatLookLikeAModelAreNotReplaced() {
    writeFile(file("m.onnx"), "\x08" + floats(1).substr(1));
    writeFile(file("other.onnxtxt"), naming("m.onnx"));
    VERIFY_HAS(errorOf([&] { save("2"); }), "would replace a model's weights");
  }
};

GRAFT_TEST(DataFilesTest);

}  // namespace
}  // namespace graft::test

#include "data_files_test.moc"
