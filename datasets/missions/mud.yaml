format: 1
text: Go to the marsh.
world: storm
robots: [spot, husky, jackal]
checks: {reached: [marsh by husky_1]}
