programs += {'fdtdd': declare_dependency(
  sources: files('admission.c', 'attempt.c', 'devices.c', 'disk_claims.c', 'entry_set.c',
    'estimate.c', 'helpers.c', 'ledger.c', 'listeners.c', 'loop.c', 'main.c',
    'metrics.c', 'retention.c', 'scheduler.c', 'service.c',
    'settings.c', 'slot.c', 'state_folder.c', 'service_turns.c', 'turns.c', 'worker.c'),
  dependencies: [api_dep, model_dep, tuning_dep, dependency('libsystemd')])}
