points_dep = declare_dependency(
  link_with: static_library('points', 'check.c', 'checked_json.c', 'export.c', 'join.c', 'points.c',
    'stack.c', 'survey.c', dependencies: [result_file_dep, xxhash_dep]),
  dependencies: result_file_dep)
