format: 2
environments:
  stack: {source: [setup.env]}
outputs: [run]
