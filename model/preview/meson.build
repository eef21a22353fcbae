model_sources += files('plane.c', 'section.c')
