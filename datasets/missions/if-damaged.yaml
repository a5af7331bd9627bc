format: 1
text: If the generator is damaged, send Husky to the substation. Otherwise go to the orchard.
world: storm
robots: [spot, husky, jackal]
checks: {reached: [substation by husky_1], avoided: [orchard]}
