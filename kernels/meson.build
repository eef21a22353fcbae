sizes_dep = declare_dependency(
  link_with: static_library('sizes', 'sizes.c', 'layout.c', dependencies: common_dep),
  dependencies: common_dep)

cpu_rows = []
foreach real : ['float', 'double']
  cpu_rows += static_library('cpu_rows_' + real, 'cpu/rows.c', dependencies: [common_dep, openmp_dep],
    c_args: ['-DREAL=' + real, '-DROUTINES=cpu_routines_' + real, '-fno-trapping-math'],
    override_options: ['optimization=3'])
endforeach

# All but the CUDA code, which the tests also link in its emulated form.
engine_core = static_library('engine_core', 'array.c', 'coefficients.c', 'engine.c', 'mixtures.c',
  'profiles.c', 'sites.c', 'tables.c', 'cpu/engine.c', 'cpu/passes.c',
  link_whole: cpu_rows, dependencies: [sizes_dep, openmp_dep])

engine_dep = declare_dependency(
  link_with: static_library('engine', 'cuda/absent.c', link_whole: engine_core, dependencies: sizes_dep),
  dependencies: [sizes_dep, openmp_dep])
