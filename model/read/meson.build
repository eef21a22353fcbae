model_sources += files('boundary.c', 'grid.c', 'node.c', 'place.c', 'series.c', 'spelling.c',
  'text.c')
