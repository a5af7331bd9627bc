# `rig new --conda NAME` or `--interpreter PATH` says which Python this is.
format: 2
environments:
  stack: {}
outputs: [datasets, logs, ckpt]
