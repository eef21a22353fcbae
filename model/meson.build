# Reading and planning a job. The daemon links this, so it has no OpenMP.
model_dep = declare_dependency(
  link_with: static_library('model',
    'advice.c', 'array.c', 'grid.c', 'job.c', 'key_table.c', 'material.c', 'plan.c', 'warnings.c',
    'assemble/assembly.c', 'assemble/interpolation.c',
    'monitors/monitor.c', 'monitors/probe.c',
    'read/boundary.c', 'read/grid.c', 'read/node.c', 'read/spelling.c', 'read/text.c',
    'shapes/box.c', 'shapes/cylinder.c', 'shapes/object.c', 'shapes/sphere.c', 'shapes/trace.c',
    'sources/dipole.c', 'sources/source.c', 'sources/waveform.c',
    dependencies: sizes_dep),
  dependencies: sizes_dep)

# Turning a plan into a problem.
setup_dep = declare_dependency(
  link_with: static_library('setup',
    'setup.c', 'assemble/axes.c', 'assemble/cpml.c',
    'raster/average.c', 'raster/blend.c', 'raster/metal.c', 'raster/raster.c', 'raster/scene.c',
    'raster/tile.c',
    dependencies: [model_dep, openmp_dep]),
  dependencies: [model_dep, openmp_dep])
