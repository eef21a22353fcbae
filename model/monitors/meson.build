model_sources += files('enclosure.c', 'excitation.c', 'far_field.c', 'field_box.c', 'flux.c',
  'flux_rim.c', 'fourier.c', 'monitor.c', 'pattern_cost.c', 'probe.c', 's_parameters.c',
  'sampling.c', 'snapshot.c', 'spectrum.c', 'sums.c', 'surface.c')
setup_sources += files('special_points.c')
