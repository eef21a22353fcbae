tuning_dep = declare_dependency(
  link_with: static_library('tuning', 'card.c', 'choices.c', 'decision.c', 'decision_json.c',
    'explanation.c', 'partition.c', 'point_share.c', dependencies: sizes_dep),
  dependencies: sizes_dep)
