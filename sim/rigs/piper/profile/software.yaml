format: 2
environments:
  piper: {source: [setup.env], site: [env/site-packages], imports: [pinocchio]}
outputs: [run]
