model_sources += files('box.c', 'cylinder.c', 'object.c', 'sphere.c', 'trace.c')
