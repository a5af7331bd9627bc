format: 2
