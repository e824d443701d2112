# The directories are listed in dependency order: each calls only those above it.
add_library(ammon_objects OBJECT
  base/bits.c base/call_frame.c base/context.c base/distribution.c base/error.c base/numerics.c base/pool.c
  base/random.c base/registry.c base/select.c base/state.c base/string_list.c base/timers.c
  parallel/collectives.c parallel/exchange.c parallel/load_balancer.c parallel/reductions.c parallel/top_k.c
  synapses/batches.c synapses/plasticity.c synapses/synapses.c
  synapses/source_major/build.c synapses/source_major/layout.c
  synapses/source_major/learning.c synapses/source_major/row_cache.c synapses/source_major/selection.c
  synapses/source_major/transmit.c synapses/target_major/layout.c
  world/animal.c world/bins.c world/external.c world/floor.c world/forage.c world/geometry.c world/graphs.c world/hop.c
  world/laps.c world/line.c world/motion.c world/policy.c world/replay.c world/rewards.c world/route.c world/shapes.c
  world/still.c world/successor.c world/tracks.c
  cells/boundary.c cells/external.c cells/grid.c cells/head_direction.c cells/inhibition.c cells/inhibition_k_winners.c
  cells/inhibition_mean.c cells/inhibition_threshold.c cells/landmark.c cells/landmark_vector.c cells/layout.c
  cells/modulation.c cells/one_hot.c cells/patterns.c cells/place.c cells/plateau.c cells/pyramidal.c cells/speed.c
  cells/remapping.c cells/reward.c cells/spike_times.c cells/stage.c cells/tuning.c
  rules/anneal.c rules/btsp.c rules/delta.c rules/dendritic_prediction.c rules/fixed.c rules/hebb.c rules/instar.c
  rules/plateau_td.c
  equations/cell.c equations/evaluator.c equations/functions.c equations/graph.c equations/parser.c equations/rule.c
  equations/rule_compiler.c equations/symbols.c equations/system.c equations/terms.c
  wiring/candidates.c wiring/common_phase.c wiring/listed.c wiring/regular.c
  config/circuit.c config/config.c config/couplings.c config/cursor.c config/data_files.c config/distributions.c config/effects.c
  config/estimates.c config/node.c config/node_path.c config/phase_config.c config/phases.c config/reader.c
  config/schedule.c config/schema.c config/sections.c config/tables.c config/traits.c config/units.c config/values.c
  config/trials.c config/yaml_text.c
  network/axon.c network/calibration.c network/centres.c network/divergence.c network/look_ahead.c network/modulators.c
  network/network.c network/phase.c network/plan.c network/probe.c network/projection.c network/settling.c network/step.c network/tick.c network/variables.c
  network/weights.c
  io/checkpoint.c io/chunk_writer.c io/chunks.c io/dataset.c io/files.c io/fork_guard.c io/join.c io/lock.c
  io/netcdf_file.c io/netcdf_read.c io/segment_reader.c io/series.c io/stored_arrays.c io/workspace.c io/writeback.c
  io/zlib_stream.c
  record/coordinates.c record/epochs.c record/events.c record/maps.c record/metadata.c record/path.c record/recorder.c
  record/requests.c record/selection.c record/successor.c record/traces.c record/trials.c record/true_map.c record/weights.c
  run/activity_sample.c run/advance.c run/binding.c run/changes.c run/context_api.c
  run/default_context.c run/input.c run/job.c run/launcher.c run/plugin_guard.c
  run/plugins.c run/provenance.c run/reference.c run/resources.c run/result.c run/resume.c run/run_loop.c
  run/simulation.c run/simulation_api.c run/size_report.c run/state_api.c
  run/sweep.c run/sweep_grid.c run/sweep_index.c
  run/time_estimate.c run/weight_view.c)
target_link_libraries(ammon_objects PUBLIC ammon_internal)

# Kernels are compiled once per instruction set, over its native vector; base/cpu_features.h selects one at run time.
set(kernel_sources
  base/vector_math_kernel.c
  synapses/source_major/step_kernel.c synapses/source_major/window_kernel.c
  synapses/target_major/row_kernel.c
  cells/boundary_kernel.c
  equations/operation_kernel.c)
set(avx2_flags -mavx2)
set(avx512_flags -mavx512f)
foreach(isa IN LISTS instruction_sets)
  add_library(ammon_kernels_${isa} OBJECT ${kernel_sources})
  target_link_libraries(ammon_kernels_${isa} PRIVATE ammon_internal)
  target_compile_options(ammon_kernels_${isa} PRIVATE ${${isa}_flags} -fno-plt)  # SLEEF is called for each vector
  target_compile_definitions(ammon_kernels_${isa} PRIVATE AMMON_ISA=${isa})
  target_sources(ammon_objects INTERFACE $<TARGET_OBJECTS:ammon_kernels_${isa}>)
endforeach()

add_library(ammon_library SHARED)
set_target_properties(ammon_library PROPERTIES
  OUTPUT_NAME ammon EXPORT_NAME ammon LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(ammon_library PRIVATE
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:-Bsymbolic-functions)
target_include_directories(ammon_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ammon_library PRIVATE $<BUILD_LOCAL_INTERFACE:ammon_objects>
  PUBLIC PkgConfig::PETSC MPI::MPI_C m Ammon::strict_math)

add_executable(ammon cli/arguments.c cli/main.c cli/process.c cli/progress.c)
set_target_properties(ammon PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(ammon PRIVATE .)
target_link_libraries(ammon PRIVATE ammon_library)
