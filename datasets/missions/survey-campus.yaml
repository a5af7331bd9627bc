format: 1
text: Map the library, the gym, the laboratory, the sports field and the cafeteria.
world: campus
robots: [spot, husky, jackal, uav]
checks: {reached: [library, gym, laboratory, sports_field, cafeteria]}
