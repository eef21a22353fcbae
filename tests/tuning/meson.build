test('tuning', executable('test_tuning', 'test_tuning.c', dependencies: [check_main_dep, tuning_dep]))
