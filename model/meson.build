# Reading and planning a job. The daemon links this, so it has no OpenMP.
model_sources = files('absorber.c', 'advice.c', 'array.c', 'burdens.c', 'conductor.c', 'grid.c',
  'job.c', 'key_table.c', 'loss_tangent.c', 'material.c', 'plan.c', 'plating.c', 'plan_json.c', 'pole.c',
  'recorded_band.c', 'sweep.c', 'warnings.c')
# Turning a plan into a problem.
setup_sources = files('fingerprint.c', 'setup.c', 'unchanged.c')

subdir('assemble')
subdir('lines')
subdir('metal')
subdir('monitors')
subdir('preview')
subdir('raster')
subdir('read')
subdir('shapes')
subdir('sources')

model_dep = declare_dependency(
  link_with: static_library('model', model_sources, dependencies: [sizes_dep, upload_id_dep]),
  dependencies: [sizes_dep, upload_id_dep])
setup_dep = declare_dependency(
  link_with: static_library('setup', setup_sources, dependencies: [model_dep, openmp_dep]),
  dependencies: [model_dep, openmp_dep])
