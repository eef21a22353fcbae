model_dep = declare_dependency(dependencies: sizes_dep)
setup_dep = declare_dependency(dependencies: model_dep)
