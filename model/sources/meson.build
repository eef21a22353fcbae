model_sources += files('dipole.c', 'source.c', 'waveform.c')
