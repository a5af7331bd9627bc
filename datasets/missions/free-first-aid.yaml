format: 1
text: A medic arrives in ten minutes. Tell her where to go first.
world: storm
robots: [spot, husky, jackal, uav]
needs_model: true
checks: {found_one: [injured person]}
