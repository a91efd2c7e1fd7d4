// graft-gui: the window. `graft view` starts it.
#include <QApplication>
#include <QCommandLineParser>
#include <QFile>
#include <QLoggingCategory>
#include <QStandardPaths>
#include <QTimer>
#include <cstdio>

#include "core/base/algorithm.h"
#include "core/worker/worker.h"
#include "ui/canvas/canvas.h"
#include "ui/main_window.h"

namespace {

using graft::ui::Document;
using graft::ui::MainWindow;

constexpr int badInput = 2;

int complain(const QString& message) {
  std::fprintf(stderr, "graft: %s\n", qUtf8Printable(message));
  return badInput;
}

std::vector<std::string> valuesOf(const QCommandLineParser& parser, const QString& name) {
  return graft::mapped(parser.values(name), [](const QString& value) { return value.toStdString(); });
}

/// Ends the program with the first complete frame, or with the first error.
void photograph(MainWindow& window, const QString& path) {
  Document& document = window.document();
  QObject::connect(&document, &Document::failed, &window,
                   [](const QString& message) { QCoreApplication::exit(complain(message)); });
  QObject::connect(&document, &Document::activityChanged, &window, [&window, &document, path] {
    if (!document.isIdle() || !document.snapshot()) return;
    QTimer::singleShot(0, &window, [&window, &document, path] {
      if (!document.isIdle()) return;
      window.findChild<graft::ui::Canvas*>()->settle();
      QCoreApplication::exit(window.grab().save(path, "PNG") ? 0 : complain("cannot write " + path));
    });
  });
}

}  // namespace

int main(int argc, char** argv) {
  graft::containFaults();
  QStringList arguments;
  for (const char* argument : std::span(argv, argc)) arguments << QFile::decodeName(argument);
  QCommandLineParser parser;
  parser.setApplicationDescription("Shows where rewrite rules match in an ONNX model, and where they nearly do.");
  parser.addOptions({{{"h", "help"}, "Show this help."},
                     {"version", "Show the version."},
                     {{"r", "rules"}, "A .graft file, or a built-in rule or set.", "X"},
                     {"skip", "Leave out a rule or set.", "X"},
                     {{"e", "query"}, "Search for a pattern.", "PATTERN"},
                     {"opset", "Convert the model to this opset first.", "N"},
                     {"screenshot", "Write the first complete frame, and exit.", "FILE.png"}});
  parser.addPositionalArgument("MODEL", "An .onnx or .onnxtxt file, or a recipe. Default: a sample.", "[MODEL]");
  if (!parser.parse(arguments)) return complain(parser.errorText());
  if (parser.positionalArguments().size() > 1) return complain("a window shows one model");

  const bool hasDisplay = !(qgetenv("DISPLAY") + qgetenv("WAYLAND_DISPLAY") + qgetenv("QT_QPA_PLATFORM")).isEmpty();
  const bool interactive = !parser.isSet("screenshot") && !parser.isSet("help") && !parser.isSet("version");
  if (!hasDisplay && interactive)
    return complain("there is no display, so the window cannot open; `graft match` needs none");
  if (!hasDisplay) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    // That platform warns of each thing that only a window manager could do.
    QLoggingCategory::setFilterRules("default.warning=false");
  }
  const QApplication application(argc, argv);
  QApplication::setApplicationVersion(GRAFT_VERSION);
  QApplication::setDesktopFileName("graft");
  if (parser.isSet("help")) parser.showHelp();
  if (parser.isSet("version")) parser.showVersion();

  // A screenshot is the same whoever takes it.
  const QString settings = QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/graft";
  MainWindow window(interactive ? graft::ui::pathOf(settings) : graft::Path());
  if (!interactive) window.resize(1600, 960);
  if (parser.isSet("screenshot")) photograph(window, parser.value("screenshot"));
  window.show();
  Document& document = window.document();
  const graft::RuleChoice choice{valuesOf(parser, "rules"), valuesOf(parser, "skip"), valuesOf(parser, "query")};
  const QString file = parser.positionalArguments().value(0);
  const bool isModel = !file.endsWith(".json", Qt::CaseInsensitive) && !file.endsWith(".graft", Qt::CaseInsensitive);
  document.start(isModel ? graft::ui::pathOf(file) : graft::Path(), choice,
                 parser.isSet("opset") ? std::optional(parser.value("opset").toInt()) : std::nullopt);
  if (!isModel) window.shell().open(file);
  return QApplication::exec();
}
