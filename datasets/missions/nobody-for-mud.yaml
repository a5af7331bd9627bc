format: 1
text: Inspect the tank.
world: storm
robots: [spot, jackal]
checks: {outcome: impossible}
