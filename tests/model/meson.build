model_test_deps = [check_main_dep, setup_dep, engine_dep]
model_test_support = static_library('model_test_support', 'support.c', dependencies: model_test_deps)

foreach name : ['errors', 'plan', 'raster', 'fields', 'cpml']
  test('model ' + name,
    executable('test_' + name, 'test_' + name + '.c', link_with: model_test_support,
      dependencies: model_test_deps),
    env: {'OMP_NUM_THREADS': '1'}, timeout: 600)
endforeach
