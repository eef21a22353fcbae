model_sources += files('boundary.c', 'grid.c', 'node.c', 'spelling.c', 'text.c')
