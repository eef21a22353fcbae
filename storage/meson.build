subdir('jobs')
subdir('records')
subdir('results')
