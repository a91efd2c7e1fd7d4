set(CMAKE_AUTOMOC ON)
# Without this, each layer would wait until those below it are linked.
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)
set(common_headers
  <QApplication> <QBoxLayout> <QFileDialog> <QHeaderView> <QKeyEvent> <QLabel> <QMainWindow> <QPainter> <QPushButton>
  <QTimer> <QTreeView> <QWidget> <filesystem> <future> <ranges> <absl/container/flat_hash_map.h> <fmt/format.h>
  ${PROJECT_SOURCE_DIR}/core/session/session.h)

add_layer(style COLD USES core/session)
add_layer(document COLD USES ui/style)
add_layer(widgets COLD USES ui/document)
add_layer(shell COLD USES ui/widgets)
# No feature knows another: MainWindow hands each what it needs.
set(features canvas debugger diff editor edits files history inspector operators outline rules running search target)
foreach(feature ${features})
  add_layer(${feature} COLD USES ui/shell)
endforeach()

target_compile_definitions(graft_ui_style PUBLIC QT_NO_KEYWORDS)
target_link_libraries(graft_ui_style PUBLIC Qt6::Widgets Qt6::Svg)

add_library(graft_ui STATIC counterexample_window.cpp main_window.cpp)
compile_in_batches(graft_ui)
compile_cold(graft_ui)
list(TRANSFORM features PREPEND ui/)
use_layers(graft_ui ui ${features})
target_precompile_headers(graft_ui REUSE_FROM graft_ui_style)
