format: 1
text: Count the barrels at the fuel depot.
world: yard
robots: [spot, husky, jackal]
checks: {counted: [barrel at fuel_depot]}
