# The yardsticks that run.py measures against. They are not installed.
bench_programs = [executable('plain-yee', 'plain_yee.c', dependencies: math_dep,
  override_options: ['optimization=2'])]

if nvcc.found()
  bench_programs += executable('copy-bandwidth',
    custom_target('copy_bandwidth', input: 'copy_bandwidth.cu', output: 'copy_bandwidth.o',
      command: [nvcc, nvcc_args, '-c', '@INPUT@', '-o', '@OUTPUT@']),
    dependencies: [cuda_deps, threads_dep])
endif

if mpi_dep.found()
  bench_programs += executable('exchange', 'exchange.c', dependencies: [parts_dep, solver_dep])
endif

alias_target('yardsticks', bench_programs)
