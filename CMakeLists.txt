cmake_minimum_required(VERSION 3.18)
file(STRINGS include/ammon.h version REGEX "define AMMON_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Ammon VERSION ${version} LANGUAGES C DESCRIPTION "A hippocampus simulator")

option(AMMON_WERROR "Treat warnings as errors" OFF)
option(AMMON_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(AMMON_PORTABLE "Use one instruction set, with no choice at run time" OFF)
option(AMMON_TESTS "Build the tests" OFF)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)

find_package(MPI REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_search_module(PETSC REQUIRED IMPORTED_TARGET PETSc>=3.18 petsc>=3.18)
pkg_search_module(NETCDF REQUIRED IMPORTED_TARGET netcdf-mpi netcdf)
pkg_search_module(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_search_module(SLEEF REQUIRED IMPORTED_TARGET sleef)
# Debian's netcdf-mpi.pc omits its own headers, and the default netcdf.h is the serial one.
find_path(NETCDF_PARALLEL_INCLUDE netcdf_par.h HINTS ${NETCDF_LIBDIR}/netcdf/mpi/include ${NETCDF_INCLUDE_DIRS} REQUIRED)
find_path(RANDOM123_INCLUDE Random123/philox.h REQUIRED)

# No fused multiply-add, so that every processor rounds alike. The other two flags only let loops vectorise.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers)
add_compile_definitions(_DEFAULT_SOURCE $<$<BOOL:${AMMON_PORTABLE}>:AMMON_PORTABLE>)
if(AMMON_WERROR)
  add_compile_options(-Werror)
endif()
if(AMMON_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

file(GLOB library_sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(ammon_objects OBJECT ${library_sources})
set_target_properties(ammon_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(ammon_objects PRIVATE -fno-semantic-interposition)
target_include_directories(ammon_objects PUBLIC include src)
target_include_directories(ammon_objects SYSTEM BEFORE PUBLIC ${NETCDF_PARALLEL_INCLUDE} ${RANDOM123_INCLUDE})
target_link_libraries(ammon_objects PUBLIC PkgConfig::PETSC MPI::MPI_C PkgConfig::NETCDF PkgConfig::YAML PkgConfig::SLEEF
                                           m ${CMAKE_DL_LIBS})

add_library(ammon_library SHARED)
set_target_properties(ammon_library PROPERTIES OUTPUT_NAME ammon EXPORT_NAME ammon VERSION ${version}
                                               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(ammon_library PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map
                                          LINKER:-Bsymbolic-functions)
target_include_directories(ammon_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ammon_library PRIVATE $<BUILD_INTERFACE:ammon_objects> PUBLIC PkgConfig::PETSC MPI::MPI_C m)

file(GLOB program_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(ammon ${program_sources})
target_include_directories(ammon PRIVATE src)
target_link_libraries(ammon PRIVATE ammon_library)

if(AMMON_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
