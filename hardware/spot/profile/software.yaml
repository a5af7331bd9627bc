format: 2
environments:
  ros: {source: [install/setup.bash]}
outputs: [build, install, log]
