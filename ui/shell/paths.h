// A path is bytes, and need not be UTF-8. It becomes a QString only to be shown, or for Qt's dialogs.
#pragma once

#include <QString>
#include <QUrl>

#include "core/base/file.h"

namespace graft::ui {

Path pathOf(const QString& name);
Path pathOf(const QUrl& localFile);
/// For a dialog to start at.
QString dialogPathOf(const Path& path);

/// For settings and journals: the path itself where it is UTF-8, and else a `file:` URL.
QString storedFormOf(const Path& path);
Path pathFromStored(const QString& stored);

}  // namespace graft::ui
