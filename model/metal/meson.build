# A preview asks the same questions of one plane.
model_sources += files('chains.c', 'chords.c', 'cut.c', 'cut_edge.c', 'cut_face.c', 'parting.c', 'passage.c',
  'patch.c', 'rims.c', 'site.c')
setup_sources += files('classes.c', 'cut_map.c', 'element.c', 'green.c', 'imbalance.c', 'metal.c', 'skin.c', 'stability.c',
  'survey.c', 'wire_gauges.c', 'wires.c')
