result_file_dep = declare_dependency(dependencies: common_dep)
