format: 1
text: Map the mezzanine with a robot that can climb stairs.
world: yard
robots: [spot, husky, jackal]
checks: {reached: [mezzanine by spot_1]}
