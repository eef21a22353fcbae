model_sources += files('monitor.c', 'probe.c', 'series.c')
