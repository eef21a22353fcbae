setup_sources += files('average.c', 'blend.c', 'metal.c', 'raster.c', 'scene.c', 'tile.c')
