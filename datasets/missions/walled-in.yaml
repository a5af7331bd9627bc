format: 1
text: Inspect the container.
world: yard
robots: [spot, husky, jackal]
checks: {outcome: impossible}
