cmake_minimum_required(VERSION 3.20)
project(example_port LANGUAGES C)

find_package(opcert REQUIRED)

add_library(example_port MODULE port.c div.c reshape.c)
target_link_libraries(example_port PRIVATE opcert::port)

enable_testing()
opcert_add_certification(TARGET example_port OPS Div Reshape OPSETS 7-27 CLAIM claim.json STRICT)
