solver_sources = files('build_id.c', 'device.c', 'disk_wait.c', 'divergence.c', 'drain.c',
  'export.c', 'frame_drain.c', 'host.c', 'inbox.c', 'job_runner.c', 'lanes.c', 'lineage.c',
  'messenger.c', 'pacing.c', 'probes.c', 'program.c', 'runner.c', 'saved_job.c', 'solve.c',
  'status.c', 'stepper.c', 'survey.c', 'sweep_runner.c', 'tally.c', 'watch.c', 'winners.c')
subdir('results')

solver_needs = [setup_dep, engine_dep, tuning_dep, record_log_dep, checkpoint_dep, points_dep, result_file_dep,
  openmp_dep]
solver_lib = static_library('solver', solver_sources, dependencies: solver_needs)
solver_dep = declare_dependency(link_with: solver_lib, dependencies: solver_needs,
  link_args: '-Wl,--build-id')

programs += {'fdtd-worker': declare_dependency(sources: files('main.c'), dependencies: solver_dep)}
