subdir('jobs')
subdir('records')
subdir('checkpoints')
subdir('results')
