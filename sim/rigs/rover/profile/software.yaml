format: 2
outputs: [run]
