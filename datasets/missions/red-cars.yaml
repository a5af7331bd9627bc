format: 1
text: Find every red car and report them.
world: campus
robots: [spot, husky, jackal, uav]
checks: {found_all: [red car]}
