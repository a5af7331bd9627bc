format: 2
name: A lift
