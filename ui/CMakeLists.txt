file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(graft_ui STATIC ${sources})
set_target_properties(graft_ui PROPERTIES AUTOMOC ON)
target_compile_definitions(graft_ui PUBLIC QT_NO_KEYWORDS)
target_link_libraries(graft_ui PUBLIC graft_core Qt6::Widgets PRIVATE Qt6::Svg)
target_precompile_headers(graft_ui PRIVATE
  <QApplication> <QBoxLayout> <QLabel> <QPainter> <QPushButton> <QTreeView> <QWidget> <filesystem> <fmt/format.h>)
