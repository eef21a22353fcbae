tuning_dep = declare_dependency(
  link_with: static_library('tuning', 'choices.c', dependencies: sizes_dep),
  dependencies: sizes_dep)
