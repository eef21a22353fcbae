programs += {'fdtdd-backup': declare_dependency(sources: files('main.c'), dependencies: backup_dep)}
