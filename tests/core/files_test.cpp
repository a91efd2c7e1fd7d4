#include <fstream>

#include "core/base/text.h"
#include "core/io/model_file.h"
#include "core/io/npy.h"
#include "core/io/onnx_text.h"
#include "core/rewrite/driver.h"
#include "tests/support/fixtures.h"

namespace graft::test {
namespace {

constexpr auto everything = R"(g (float[n, 4] x, bool c) => (float[n, 4] y)
  <float16[2] h = {15360, 16384}, int8[2] small = {-3, 4}, string[1] words = {"a b"}, float tenth = {0.1}> {
    p = local.twice <k = 2.0> (x)
    q = other.Mystery <names = ["u", "v"], reals = [0.5, 2.0, 1e-9]> (p, "", h, small, words, tenth)
    y = If(c) <then_branch = t () => (float[n, 4] a) { a = Neg(q) }, else_branch = e () => (float[n, 4] b) { b = Abs(x) }>
  }
  <domain: "local", opset_import: ["" : 18]> twice <k> (v) => (r) {
    factor = Constant <value_float: float = @k> ()
    r = Mul(v, factor)
  })";

std::string npy(const std::string& header, const std::string& data) {
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header + data;
}

class FilesTest : public QObject {
  Q_OBJECT
  TemporaryFolder folder_;
  Path file(const std::string& name) const { return folder_.path() / name; }

 private Q_SLOTS:
  void savingAndLoadingLosesNothing() {
    const Model model = modelOf(everything);
    for (const char* name : {"a.onnx", "É b.ONNX", "a.onnxtxt"}) {
      saveModel(model, file(name));
      QCOMPARE(bytesOf(loadModel(file(name))), bytesOf(model));
    }
    QCOMPARE(operatorsOf(model), "twice Mystery If Neg Abs Mul");
  }

  void unknownFieldsAreCarriedThrough() {
    wire::Writer unknown;
    unknown.string(999, "from the future");
    writeFile(file("future.onnx"), bytesOf(modelOf(everything)) + unknown.toString());
    QVERIFY(bytesOf(loadModel(file("future.onnx"))).ends_with(unknown.toString()));
  }

  void aLongMessageKeepsItsOrder() {
    // The same fields, once with tensors and messages that are only referred to, and once as plain bytes.
    wire::Writer inner;
    wire::Writer plainInner;
    for (size_t size = 1; size < 200'000; size += size / 3 + 1) {
      const std::string bytes(size, static_cast<char>('a' + size % 26));
      wire::Writer item;
      item.tensorData(1, Tensor::ofBytes(DataType::UInt8, {std::ssize(bytes)}, bytes));
      item.string(2, bytes);
      inner.message(3, item);
      wire::Writer plainItem;
      for (const uint32_t number : {1, 2}) plainItem.string(number, bytes);
      plainInner.string(3, plainItem.toString());
    }
    wire::Writer outer;
    wire::Writer plainOuter;
    for (const uint32_t number : {4, 5}) {
      outer.message(number, inner);
      plainOuter.string(number, plainInner.toString());
    }
    QCOMPARE(outer.size(), plainOuter.size());
    QVERIFY(outer.toString() == plainOuter.toString());
  }

  void unsortedNodesAreSorted() {
    QCOMPARE(operatorsOf(modelOf("g (float[2] x) => (float[2] y) { y = Abs(b)  b = Neg(a)  a = Relu(x) }")),
             "Relu Neg Abs");
  }

  void aBodyReadsWhatIsListedAfterIt() {
    // The one branch reads an outer value. The other has its own of that name, and lists it last too.
    const Model model = modelOf(R"(g (float[2] x, bool c) => (float[2] y) {
      y = If(c) <then_branch = t () => (float[2] a) { a = Neg(late) },
                 else_branch = e () => (float[2] b) { b = Abs(late)  late = Exp(x) }>
      late = Relu(x) })");
    const auto makerOfInput = [&](std::string_view type) {
      return model[model[model[model.everWith(Op(type))[0]].inputs[0]].producer].op.type();
    };
    QCOMPARE(makerOfInput("Neg"), "Relu");
    QCOMPARE(makerOfInput("Abs"), "Exp");
  }

  void anUnsortedFileMayBeLong() {
    constexpr int count = 5000;
    std::string nodes;
    for (int i = count; i > 0; --i)
      nodes += fmt::format("a_value_of_the_chain_{} = Neg(a_value_of_the_chain_{})\n", i, i - 1);
    // Saving would sort it.
    writeFile(
        file("long.onnx"),
        encodeOnnxText(modelText(fmt::format(
            "g (float[2] a_value_of_the_chain_0) => (float[2] a_value_of_the_chain_{}) {{ {} }}", count, nodes))));
    const Model model = loadModel(file("long.onnx"));
    QCOMPARE(model.nodeCount(), size_t{count});
    QCOMPARE(model[model[model.nodes()[0]].inputs[0]].name, "a_value_of_the_chain_0");
  }

  void badFilesAreNamed_data() {
    QTest::addColumn<std::string>("content");
    QTest::addColumn<std::string>("cause");
    const auto row = [](const char* cause, const std::string& content) {
      QTest::newRow(cause) << content << std::string(cause);
    };
    const std::string head = "g (float[2] x) => (float[2] y) ";
    row("empty", "");
    row("Git LFS", "version https://git-lfs.github.com/spec/v1\n");
    row("PyTorch", "PK\x03\x04....");
    row("safetensors", std::string("\x40\0\0\0\0\0\0\0{\"a\":", 13));
    row("ORT format", std::string("\x14\0\0\0ORTM....", 12));
    row("line 2", "ir_version: 8\ngraph { nod {} }");
    row("protobuf's JSON", R"({"irVersion": "8", "graph": )");
    row("HTML", "\n<!DOCTYPE html><html>");
    row("not an ONNX model", "just some words");
    row("truncated", bytesOf(modelOf(everything)).substr(0, 100));
    row("cycle", modelText(head + "{ a = Add(x, y)  y = Relu(a) }"));
    row("`ghost`", modelText(head + "{ y = Add(x, ghost) }"));
    row("defined twice", modelText(head + "{ y = Neg(x)  y = Abs(x) }"));
    row("wrong length", modelText(head + "<float[3] w = {1, 2}> { y = Add(x, w) }"));
    row("too large", modelText(head + "<float[4611686018427387904, 8] w = {1}> { y = Add(x, w) }"));
    row("UTF-16 without", std::string("<\0i\0", 4));
    row("not valid ONNX text", modelText(head + "{ y = }"));
  }
  void badFilesAreNamed() {
    QFETCH(const std::string, content);
    QFETCH(const std::string, cause);
    writeFile(file("bad.onnx"), content);
    VERIFY_HAS(errorOf([&] { loadModel(file("bad.onnx")); }), cause);
  }

  void everyTruncationIsAnErrorOrAModel() {
    const std::string bytes = bytesOf(modelOf(everything));
    size_t refused = 0;
    for (size_t length = 0; length < bytes.size(); ++length) {
      std::ofstream(file("cut.onnx"), std::ios::binary) << bytes.substr(0, length);
      refused += errorOf([&] { loadModel(file("cut.onnx")); }) == "no error" ? 0 : 1;
    }
    // Only a cut between two whole fields of the model leaves a valid encoding.
    QVERIFY(refused >= bytes.size() - 3);
  }

  void externalDataSurvivesSavingOverItself() {
    Model model = withWeight(600, "1.5");
    model.hadExternalData = true;
    saveModel(model, file("x.onnx"));
    QVERIFY(std::filesystem::file_size(file("x.onnx")) < 400);
    const Model opened = loadModel(file("x.onnx"));
    Model other = withWeight(700, "2.5");
    other.hadExternalData = true;
    saveModel(other, file("x.onnx"));
    QCOMPARE(valueNamed(opened, "w").constant->number(599), 1.5);
    QCOMPARE(valueNamed(loadModel(file("x.onnx")), "w").constant->number(699), 2.5);

    std::filesystem::resize_file(file("x.onnx.data"), 100);
    VERIFY_HAS(errorOf([&] { loadModel(file("x.onnx")); }), "too short");
    std::filesystem::remove(file("x.onnx.data"));
    VERIFY_HAS(errorOf([&] { loadModel(file("x.onnx")); }), "x.onnx.data, which is missing");
  }

  void aFailedSaveLeavesTheOldFile() {
    saveModel(withWeight(600, "1.5"), file("source.onnx"));
    const Model model = loadModel(file("source.onnx"));
    saveModel(withWeight(2, "1"), file("kept.onnx"));
    const std::string old = readFile(file("kept.onnx"));
    std::filesystem::resize_file(file("source.onnx"), 10);
    VERIFY_HAS(errorOf([&] { saveModel(model, file("kept.onnx")); }), "another program has changed");
    QCOMPARE(readFile(file("kept.onnx")), old);
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path()))
      QVERIFY(entry.path().extension() != ".part");
  }

  void beforeIr4NewInitializersAreListedAsInputs() {
    Model model = parseModel(R"(<ir_version: 3, opset_import: ["" : 8]>
      g (float[2, 2] x, float[2, 2] w) => (float[2, 2] y) <float[2, 2] w = {1, 2, 3, 4}> { t = Transpose(w)  y = Add(x, t) })");
    applyRules(model, builtIn({"default"}));
    saveModel(model, file("old.onnx"));
    const Model saved = loadModel(file("old.onnx"));
    QCOMPARE(operatorsOf(saved), "Add");
    QCOMPARE(saved[saved[Model::mainGraph].inputs.at(1).value].constant->numbers(), (std::vector<double>{1, 3, 2, 4}));
  }

  void npyFilesAreReadInAnyOrder() {
    const std::string bigEndian("\0\1\0\2\0\3\0\4\0\5\0\6", 12);
    QCOMPARE(decodeNpy(npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }", bigEndian))->integers(),
             (Sizes{1, 3, 5, 2, 4, 6}));
    QCOMPARE(decodeNpy(npy("{'descr': '|u1', 'fortran_order': False, 'shape': (), }", "\7"))->text(), "7");
    VERIFY_HAS(errorOf([] { decodeNpy(npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }", "1234")); }),
               "does not fit");
  }

  void textIsDecodedAndTamed() {
    QCOMPARE(decodeText(std::string("\xFF\xFE"
                                    "a\0\r\0\n\0\xE9\0",
                                    10)),
             "a\né");
    QCOMPARE(decodeText("\xEF\xBB\xBF"
                        "a\rb"),
             "a\nb");
    QCOMPARE(printable("é\x1b[0m\xff"), "é\\x1b[0m\\xff");
    const std::string override{'\xE2', '\x80', '\xAE'};
    QCOMPARE(printable("a" + override + "xnno.exe"), "a\\u202exnno.exe");
    QCOMPARE(printable("\xC2\x9B \xED\xA0\x80 \xF0\x9F"), R"(\xc2\x9b \xed\xa0\x80 \xf0\x9f)");
  }
};

GRAFT_TEST(FilesTest);

}  // namespace
}  // namespace graft::test

#include "files_test.moc"
