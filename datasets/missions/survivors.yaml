format: 1
text: Find all injured people.
world: storm
robots: [spot, husky, jackal, uav]
checks: {found_all: [injured person]}
