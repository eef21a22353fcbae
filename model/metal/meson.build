# A preview asks the same questions of one plane.
model_sources += files('chains.c', 'chords.c', 'cut.c', 'passage.c', 'rims.c')
setup_sources += files('classes.c', 'cut_map.c', 'element.c', 'green.c', 'imbalance.c', 'metal.c', 'skin.c', 'stability.c',
  'survey.c', 'wire_gauges.c', 'wires.c')
