solver_sources += files('collector.c', 'results.c')
