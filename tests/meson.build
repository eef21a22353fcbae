# Check programs. The tests that drive real processes are Python, and ./dev test runs them after.
check_main_dep = declare_dependency(
  link_with: static_library('check_main', 'support/check_main.c',
    include_directories: root_include, dependencies: check_dep),
  dependencies: [check_dep, common_dep])

subdir('kernels')
subdir('model')
subdir('geometry')
subdir('store')
subdir('records')
subdir('formats')
subdir('pictures')
subdir('solver')
subdir('cards')
subdir('split')
subdir('tuning')
subdir('turns')
subdir('callers')
subdir('fuzz')
subdir('faults')
