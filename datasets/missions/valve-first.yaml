format: 1
text: Inspect the valve, then inspect the forklift.
world: yard
robots: [spot, husky, jackal]
checks: {order: [valve_1, forklift_1]}
