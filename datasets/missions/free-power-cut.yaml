format: 1
text: The power is out across the farm. Work out what may be causing it.
world: storm
robots: [spot, husky, jackal, uav]
needs_model: true
checks: {described: [generator_1, pole_2]}
