format: 1
environments:
  stack: {source: [setup.env]}
outputs: [run]
