sizes_dep = declare_dependency(dependencies: common_dep)
engine_dep = declare_dependency(dependencies: sizes_dep)
