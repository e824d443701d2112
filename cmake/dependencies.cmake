# Finds the libraries, and lists their imported targets in `dependencies`.
find_package(MPI REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_search_module(PETSC REQUIRED IMPORTED_TARGET PETSc>=3.18 petsc>=3.18)
pkg_search_module(YAML REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(SLEEF REQUIRED IMPORTED_TARGET sleef<4) # 4.0 lacks the "cinz" functions

# A module's netcdf.pc is preferred if it is parallel. Debian's is serial, and its netcdf-mpi.pc is parallel.
set(netcdf_modules netcdf-mpi netcdf)
pkg_get_variable(netcdf_include netcdf includedir)
if(netcdf_include AND EXISTS ${netcdf_include}/netcdf_meta.h)
  file(STRINGS ${netcdf_include}/netcdf_meta.h is_parallel REGEX "define NC_HAS_PARALLEL4 +1")
  if(is_parallel)
    set(netcdf_modules netcdf)
  endif()
endif()
pkg_search_module(NETCDF REQUIRED IMPORTED_TARGET ${netcdf_modules})
# Debian's netcdf-mpi.pc omits its own headers, and the default netcdf.h is the serial one.
find_path(NETCDF_PARALLEL_INCLUDE netcdf_par.h HINTS ${NETCDF_LIBDIR}/netcdf/mpi/include ${NETCDF_INCLUDE_DIRS} REQUIRED)

# HDF5 must be the one that netCDF loads, and a site may have several. The search is for a static netCDF.
execute_process(COMMAND ldd ${NETCDF_LINK_LIBRARIES} OUTPUT_VARIABLE netcdf_dependencies ERROR_QUIET)
string(REGEX MATCHALL "/[^\n]*/libhdf5[^/ ]*" hdf5_libraries "${netcdf_dependencies}")
list(FILTER hdf5_libraries EXCLUDE REGEX "_hl[^/]*$")
list(POP_FRONT hdf5_libraries loaded_hdf5)
if(loaded_hdf5)
  cmake_path(GET loaded_hdf5 PARENT_PATH hdf5_directory)
  cmake_path(GET loaded_hdf5 FILENAME hdf5_name)
  file(REAL_PATH ${hdf5_directory} hdf5_directory)
  set(HDF5_LIBRARY ${hdf5_directory}/${hdf5_name} CACHE FILEPATH "The HDF5 library that netCDF uses")
endif()
find_library(HDF5_LIBRARY hdf5 HINTS ${NETCDF_LIBRARY_DIRS} REQUIRED)
cmake_path(GET HDF5_LIBRARY PARENT_PATH hdf5_directory)
cmake_path(GET hdf5_directory PARENT_PATH hdf5_prefix)
find_path(HDF5_INCLUDE hdf5.h PATHS ${hdf5_prefix}/include ${NETCDF_INCLUDE_DIRS} NO_DEFAULT_PATH)
find_path(HDF5_INCLUDE hdf5.h REQUIRED)

add_library(parallel_netcdf INTERFACE IMPORTED)
target_include_directories(parallel_netcdf INTERFACE ${NETCDF_PARALLEL_INCLUDE} ${HDF5_INCLUDE})
target_link_libraries(parallel_netcdf INTERFACE PkgConfig::NETCDF ${HDF5_LIBRARY})

include(${CMAKE_CURRENT_LIST_DIR}/strict_math.cmake)
set(dependencies parallel_netcdf PkgConfig::PETSC MPI::MPI_C ZLIB::ZLIB PkgConfig::YAML PkgConfig::SLEEF m
  Threads::Threads ${CMAKE_DL_LIBS} Ammon::strict_math)
