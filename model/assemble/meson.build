model_sources += files('assembly.c', 'interpolation.c')
setup_sources += files('axes.c', 'cpml.c')
