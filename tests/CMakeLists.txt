# One CTest test for each file, labelled with its directory. structure/test_dependencies.py checks that none is missing.
pkg_search_module(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(AMMON_PYTHON python3 REQUIRED)
set(environment AMMON=$<TARGET_FILE:ammon> AMMON_BUILD=${PROJECT_BINARY_DIR} OPENBLAS_NUM_THREADS=1 MPLBACKEND=agg)

# The unit tests run through pytest, which gives them the harness's MPI environment.
add_library(test_helpers OBJECT unit/library.c)
target_link_libraries(test_helpers PUBLIC ammon_internal PkgConfig::CMOCKA)
foreach(name IN ITEMS added_keys communicators contexts interface kernels load_balancer numerics stepping)
  add_executable(test_${name} unit/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE test_helpers ammon_objects)
endforeach()
target_compile_definitions(test_added_keys PRIVATE
  FORMAT_1_KEYS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/formats/version_1/keys.txt")

# Each test gets a core, to which conftest.py pins it. PROCESSOR_AFFINITY does nothing in some builds of CMake.
cmake_host_system_information(RESULT core_count QUERY NUMBER_OF_LOGICAL_CORES)
math(EXPR last_core "${core_count} - 1")
foreach(core RANGE ${last_core})
  list(APPEND cores "{\"id\": \"${core}\"}")
endforeach()
list(JOIN cores ", " cores)
file(WRITE ${CTEST_RESOURCE_SPEC_FILE} "{\"version\": {\"major\": 1, \"minor\": 0}, \"local\": [{\"cores\": [${cores}]}]}")

function(add_python_tests directory)
  foreach(name IN LISTS ARGN)
    add_test(NAME ${directory}/test_${name} COMMAND ${AMMON_PYTHON} -m pytest -q ${directory}/test_${name}.py
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${directory}/test_${name} PROPERTIES LABELS ${directory} ENVIRONMENT "${environment}" TIMEOUT 900
                         RESOURCE_GROUPS cores:1)
  endforeach()
endfunction()

add_python_tests(analysis comparison matlab migrations open_results replay_tracking report_page run_measures)
add_python_tests(cluster data_identity data_safety disk_faults interrupted_build join kills probe_cancellation
  resource_estimates shared_file_systems slurm_jobs start_from stopping sweeps)
add_python_tests(experiments agent backward_expansion boundary_vector ca3_completion competitive_learning equation_examples
  contexts_and_drift field_stability routes sequences
  grid_to_place landmark_feedforward plateau_induction predictive_box predictive_defaults predictive_loop
  sharp_landmarks spiking_predictive_map spontaneous_plateaus successor_barrier successor_matrix whole_circuit)
add_python_tests(formats version_1)
add_python_tests(install configuration installed packages wheel)
add_python_tests(manual manual)
add_python_tests(performance instruction_counts)
add_python_tests(program accumulated_maps arenas arithmetic cells combinations command_line cost delays distributions
  direction equation_cells equation_rules inhibition remapping theta
  input_effects input_errors input_formats modulators motion phases probes random_networks ranks recorded_inputs recording
  recording_invariance rules shipped_inputs spikes trials wiring)
add_python_tests(python environment process simulate simulation)
add_python_tests(stacks stack)
add_python_tests(structure dependencies)
add_python_tests(unit executables)

# The slowest start first, so that none runs alone at the end.
set_tests_properties(analysis/test_report_page cluster/test_join cluster/test_slurm_jobs experiments/test_agent
  experiments/test_ca3_completion install/test_wheel performance/test_instruction_counts program/test_shipped_inputs
  PROPERTIES COST 100)

set_tests_properties(cluster/test_slurm_jobs PROPERTIES RESOURCE_GROUPS "") # its node has all cores

# The preset of a stack sets AMMON_STACK; tests/stacks.sh runs those presets.
set_property(TEST stacks/test_stack APPEND PROPERTY ENVIRONMENT AMMON_STACK=${AMMON_STACK})
set_property(TEST stacks/test_stack PROPERTY DISABLED $<NOT:$<BOOL:${AMMON_STACK}>>)

add_test(NAME analysis/package COMMAND ${AMMON_PYTHON} -m pytest -q -p no:cacheprovider
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/analysis)
set_tests_properties(analysis/package PROPERTIES LABELS analysis ENVIRONMENT "${environment}")

# Its test builds it as a user would; this is for the warnings and the linters.
add_library(stalling_cells OBJECT cluster/stalling.c)
target_link_libraries(stalling_cells PUBLIC ammon_internal)

# CMake builds these when it configures; this too is for the warnings and the linters.
add_library(configuration_checks OBJECT ../cmake/checks/arithmetic.c ../cmake/checks/hdf5.c ../cmake/checks/petsc.c)
target_link_libraries(configuration_checks PRIVATE ammon_internal)

add_library(system_mock MODULE cluster/system_mock.c)
target_link_libraries(system_mock PRIVATE ZLIB::ZLIB ${CMAKE_DL_LIBS})

# Always compiled, so that it stays current; tests/fuzz/run.sh links it to libFuzzer.
add_library(fuzz_entry OBJECT fuzz/fuzz_input.c)
target_link_libraries(fuzz_entry PUBLIC ammon_internal)
if(AMMON_FUZZ)
  add_executable(fuzz_input)
  target_link_libraries(fuzz_input PRIVATE fuzz_entry ammon_objects -fsanitize=fuzzer)
endif()
