// graft-gui: the window. `graft view` starts it.
#include <QApplication>
#include <QCommandLineParser>
#include <QLoggingCategory>
#include <QStandardPaths>
#include <QTimer>
#include <cstdio>

#include "core/base/algorithm.h"
#include "core/base/text.h"
#include "core/python/origin.h"
#include "core/worker/operator_libraries.h"
#include "core/worker/worker.h"
#include "ui/canvas/picture_export.h"
#include "ui/main_window.h"
#include "ui/style/controls.h"
#include "ui/target/target_steps.h"

namespace {

using graft::ui::Document;
using graft::ui::MainWindow;

constexpr int badInput = 2;

int complain(const QString& message) {
  std::fprintf(stderr, "graft: %s\n", qUtf8Printable(message));
  return badInput;
}

// Arguments pass the parser as Latin-1, which keeps every byte of a name that is not UTF-8.
std::string bytesOf(const QString& argument) { return argument.toLatin1().toStdString(); }

/// Ends the program with the first complete frame, or with the first error.
void photograph(MainWindow& window, const graft::Path& path) {
  Document& document = window.document();
  QObject::connect(&document, &Document::failed, &window,
                   [](const QString& message) { QCoreApplication::exit(complain(message)); });
  QObject::connect(&document, &Document::activityChanged, &window, [&window, &document, path] {
    if (!document.isIdle() || !document.snapshot()) return;
    QTimer::singleShot(0, &window, [&window, &document, path] {
      if (!document.isIdle()) return;
      try {
        graft::Destination(path, graft::FileKind::Png, document.status().filesInUse)
            .write(graft::ui::encodePng(window.photograph()));
        QCoreApplication::exit(0);
      } catch (const graft::Error& error) {
        QCoreApplication::exit(complain(graft::ui::qt(error.what())));
      }
    });
  });
}

bool hasDisplay(std::span<char*> arguments) {
  const auto namesOne = [](std::string_view word) {
    return graft::oneOf(word, {"-platform", "--platform", "-display", "--display"});
  };
  return !(qgetenv("DISPLAY") + qgetenv("WAYLAND_DISPLAY") + qgetenv("QT_QPA_PLATFORM")).isEmpty() ||
         std::ranges::any_of(arguments, namesOne);
}

}  // namespace

int main(int argc, char** argv) {
  graft::containFaults();
  const bool isHeadless = !hasDisplay({argv, static_cast<size_t>(argc)});
  if (isHeadless) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // That platform warns of each thing that only a window manager could do.
    QLoggingCategory::setFilterRules("default.warning=false");
  }
  // It takes Qt's own options out of the arguments.
  const QApplication application(argc, argv);
  QApplication::setApplicationVersion(GRAFT_VERSION);
  QApplication::setDesktopFileName("graft");

  QStringList arguments;
  for (const char* argument : std::span(argv, argc)) arguments << QString::fromLatin1(argument);
  QCommandLineParser parser;
  parser.setApplicationDescription("Shows where rewrite rules match in an ONNX model, and where they nearly do.");
  parser.addOptions({{{"h", "help"}, "Show this help."},
                     {"version", "Show the version."},
                     {{"r", "rules"}, "A .graft or .py file, or a built-in rule or set.", "X"},
                     {"skip", "Leave out a rule or set.", "X"},
                     {{"e", "query"}, "Search for a pattern.", "PATTERN"},
                     {"opset", "Convert the model to this opset first.", "N"},
                     {"runtime", "Your own ONNX Runtime library, to run models with.", "FILE.so"},
                     {"ops-library", "Custom operators for ONNX Runtime. Its code is run.", "FILE.so"},
                     {"target", "Mark the nodes that this device lacks.", "FILE.json"},
                     {"screenshot", "Write the first complete frame, and exit.", "FILE.png"}});
  for (const graft::EditFlag& flag : graft::editFlags) parser.addOption({flag.name, flag.help, flag.form});
  parser.addOption({"freeze", graft::freezeHelp});
  parser.addPositionalArgument("MODEL", "An .onnx or .onnxtxt file, or a recipe. Default: a sample.", "[MODEL]");
  if (!parser.parse(arguments)) return complain(parser.errorText());
  if (parser.positionalArguments().size() > 1) return complain("a window shows one model");

  if (parser.isSet("help")) parser.showHelp();
  if (parser.isSet("version")) parser.showVersion();
  const bool interactive = !parser.isSet("screenshot");
  if (isHeadless && interactive)
    return complain("there is no display, so the window cannot open; `graft match` needs none");
  std::optional<int> opset;
  if (parser.isSet("opset")) {
    const int64_t number = graft::parseInteger(bytesOf(parser.value("opset"))).value_or(0);
    if (number < 1 || number > INT_MAX)
      return complain("`" + parser.value("opset") + "` is not the number of an opset");
    opset = static_cast<int>(number);
  }

  const std::vector<std::string> libraries = graft::mapped(parser.values("ops-library"), bytesOf);
  try {
    if (parser.isSet("runtime")) graft::useRuntimeLibrary(bytesOf(parser.value("runtime")));
    graft::useOperatorLibraries({libraries.begin(), libraries.end()});
  } catch (const graft::Error& error) {
    return complain(graft::ui::qt(error.what()));
  }

  // A screenshot is the same whoever takes it.
  const QString settings = QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/graft";
  MainWindow& window = MainWindow::create(interactive ? graft::ui::pathOf(settings) : graft::Path());
  if (!interactive) window.resize(1600, 960);
  if (!interactive) photograph(window, bytesOf(parser.value("screenshot")));
  const auto valuesOf = [&](const QString& name) { return graft::mapped(parser.values(name), bytesOf); };
  const graft::Path file = bytesOf(parser.positionalArguments().value(0));
  const bool isModel = graft::ui::Shell::kindToOpen(file) == graft::FileKind::Model;
  graft::EditOptions edits{.freeze = parser.isSet("freeze")};
  for (const graft::EditFlag& flag : graft::editFlags) edits.*flag.texts = valuesOf(flag.name);
  if (!isModel && !edits.empty()) return complain("an edit on the command line needs a model, and this file is none");
  std::ranges::for_each(valuesOf("rules"), graft::python::trust);
  window.document().start(isModel ? file : graft::Path(), {valuesOf("rules"), valuesOf("skip"), valuesOf("query")},
                          opset, edits);
  // The model loads while the window appears.
  window.show();
  if (!isModel) window.shell().open(file);
  if (parser.isSet("target")) graft::ui::chooseTarget(window.document(), bytesOf(parser.value("target")));
  return QApplication::exec();
}
