# A team in SPINE-HT's format. Its topics have their usual names, under each namespace.
spine_ht_node:
  ros__parameters:
    init_graph: campus.json
    init_location: gate
    geofence: [[-20, -20], [165, -20], [165, 140], [-20, 140]]
    robots:
      robot1: {name: spot_1, type: spot, namespace: /apollo}
      robot2: {name: jackal_1, type: jackal, namespace: /callisto}
      robot3: {name: husky_1, type: husky, namespace: /triton}
    mocha:  # Only for `spine-lab ros mocha`. These addresses are examples.
      basestation: {address: 192.0.2.100}
      spot_1: {address: 192.0.2.101}
      jackal_1: {address: 192.0.2.102}
      husky_1: {address: 192.0.2.103}
