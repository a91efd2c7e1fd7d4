// Running programs as a script would.
#pragma once

#include <QJsonDocument>
#include <QJsonValue>
#include <QProcess>

#include "core/base/file.h"

namespace graft::test {

struct Outcome {
  /// -1 after a signal.
  int status;
  std::string out, error;
  QJsonDocument json() const { return QJsonDocument::fromJson(QByteArray::fromStdString(out)); }
};

inline Outcome runIn(const Path& folder, const Path& program, const QStringList& arguments) {
  QProcess process;
  process.setWorkingDirectory(folder.c_str());
  process.start(program.c_str(), arguments);
  const bool ended = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
  return {ended ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
          process.readAllStandardError().toStdString()};
}

}  // namespace graft::test
