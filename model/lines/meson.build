model_sources += files('automatic.c', 'conductors.c', 'features.c', 'grading.c', 'marks.c', 'spans.c')
