# A preview asks the same questions of one plane.
model_sources += files('blend.c', 'scene.c')
setup_sources += files('average.c', 'raster.c', 'tile.c')
