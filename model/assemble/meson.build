model_sources += files('assembly.c', 'cpml.c', 'interpolation.c')
setup_sources += files('axes.c')
