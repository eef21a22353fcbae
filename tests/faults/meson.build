# It defines both pwrite and pwrite64, and is loaded ahead of a sanitizer's runtime.
shared_module('disk_shim', 'disk_shim.c', name_prefix: '',
  c_args: ['-U_FILE_OFFSET_BITS', '-U_FORTIFY_SOURCE', '-fno-sanitize=all'],
  link_args: '-fno-sanitize=all')

# For test_card.py. Only a host with a card has a use for them, so only ./dev gpu builds them.
if nvcc.found()
  card_programs = []
  foreach name, parts : {
    'hold-memory': ['hold_memory.cu', [cuda_deps, threads_dep]],
    'faulty-worker': ['illegal_address.cu', programs['fdtd-worker']],
  }
    card_programs += executable(name,
      custom_target(name + '.o', input: parts[0], output: name + '.o',
        command: [nvcc, nvcc_args, '-c', '@INPUT@', '-o', '@OUTPUT@']),
      dependencies: parts[1], build_by_default: false)
  endforeach
  alias_target('gpu-faults', card_programs, mock_driver)
endif
