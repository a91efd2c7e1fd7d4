#include "ui/shell/paths.h"

namespace graft::ui {

Path pathOf(const QString& name) { return name.toStdString(); }

Path pathOf(const QUrl& localFile) {
  return QByteArray::fromPercentEncoding(localFile.path(QUrl::FullyEncoded).toLatin1()).toStdString();
}

QString dialogPathOf(const Path& path) { return QString::fromStdString(path.string()); }

QString storedFormOf(const Path& path) {
  const QByteArray bytes(path.c_str());
  return bytes.isValidUtf8() ? QString::fromUtf8(bytes) : "file://" + QString::fromLatin1(bytes.toPercentEncoding("/"));
}

Path pathFromStored(const QString& stored) {
  return stored.startsWith("file://") ? pathOf(QUrl(stored)) : pathOf(stored);
}

}  // namespace graft::ui
