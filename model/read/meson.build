model_sources += files('boundary.c', 'grid.c', 'node.c', 'place.c', 'spelling.c', 'text.c')
