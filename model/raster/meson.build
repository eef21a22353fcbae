# A preview asks the same questions of one plane.
model_sources += files('blend.c', 'contrast.c', 'scene.c', 'survey.c')
setup_sources += files('average.c', 'raster.c', 'tile.c')
