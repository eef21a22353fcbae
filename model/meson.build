model_dep = declare_dependency(dependencies: sizes_dep)
