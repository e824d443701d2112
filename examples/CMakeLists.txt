# Builds the examples against an installed Ammon: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 4.4)
project(AmmonExamples C)
if(NOT TARGET Ammon::ammon)
  find_package(Ammon REQUIRED)
endif()

add_library(bcm MODULE bcm.c)
set_target_properties(bcm PROPERTIES PREFIX "")
target_link_libraries(bcm PRIVATE Ammon::ammon)

add_executable(embed embed.c)
target_link_libraries(embed PRIVATE Ammon::ammon)
