model_sources += files('advice.c', 'box.c', 'cylinder.c', 'faces.c', 'facets.c', 'file_format.c',
  'flats.c', 'form.c', 'mesh.c', 'npy.c', 'object.c', 'polygon.c', 'prism.c', 'rotation.c',
  'seal.c', 'sphere.c', 'stl.c', 'strays.c', 'trace.c', 'upload.c', 'voxels.c')
