points_dep = declare_dependency(
  link_with: static_library('points', 'export.c', 'points.c', 'stack.c', 'survey.c',
    dependencies: result_file_dep),
  dependencies: result_file_dep)
