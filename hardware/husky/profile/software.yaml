format: 2
environments:
  ros: {source: [/etc/clearpath/setup.bash]}
outputs: [build, install, log]
