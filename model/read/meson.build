model_sources += files('boundary.c', 'grid.c', 'lookalike.c', 'node.c', 'place.c', 'series.c',
  'spelling.c', 'text.c')
