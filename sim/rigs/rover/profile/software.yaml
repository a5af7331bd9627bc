format: 1
outputs: [run]
