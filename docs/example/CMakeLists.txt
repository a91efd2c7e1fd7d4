cmake_minimum_required(VERSION 3.20)
project(shrink LANGUAGES CXX)

find_package(graft REQUIRED)
add_executable(shrink shrink.cpp)
target_link_libraries(shrink PRIVATE graft::core)
