points_dep = declare_dependency(
  link_with: static_library('points', 'points.c', dependencies: result_file_dep),
  dependencies: result_file_dep)
