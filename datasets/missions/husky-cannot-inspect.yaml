format: 1
text: Have Husky inspect the valve.
world: yard
robots: [spot, husky, jackal]
checks: {outcome: impossible, idle: [spot_1, jackal_1]}
