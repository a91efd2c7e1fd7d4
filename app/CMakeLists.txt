file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(graft ${cli_sources})
target_link_libraries(graft PRIVATE graft_core CLI11::CLI11)
