daemon_sources = files('admission.c', 'attempt.c', 'devices.c', 'disk_claims.c', 'driver_watch.c',
  'entry_set.c', 'estimate.c', 'fit.c', 'health.c', 'helpers.c', 'launch.c', 'ledger.c',
  'ledger_open.c', 'ledger_room.c', 'ledger_submit.c', 'ledger_succession.c', 'ledger_suspects.c',
  'leftovers.c', 'listeners.c', 'loop.c', 'metrics.c', 'progress.c', 'retention.c', 'scheduler.c',
  'scheduler/devices.c', 'scheduler/dispatch.c', 'scheduler/gather.c', 'scheduler/order.c',
  'scheduler/suspects.c', 'scheduler/yields.c', 'service.c', 'service_turns.c', 'settings.c',
  'settings_file.c', 'slot.c', 'state_folder.c', 'task_queue.c', 'turns.c', 'worker.c')

subdir('loopback')
daemon_sources += loopback_sources

daemon_needs = [api_dep, checkpoint_dep, model_dep, tuning_dep, dependency('libsystemd')]
daemon_dep = declare_dependency(
  link_with: static_library('daemon', daemon_sources, api_sources, dependencies: daemon_needs),
  dependencies: daemon_needs)

programs += {'fdtdd': declare_dependency(sources: files('main.c'), dependencies: daemon_dep)}
