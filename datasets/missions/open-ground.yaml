format: 1
text: Explore (42, 90).
world: storm
robots: [spot, husky, jackal]
checks: {reached: [42 90]}
