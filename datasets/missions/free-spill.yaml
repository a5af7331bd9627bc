format: 1
text: Someone smelled fuel. Where is it coming from?
world: yard
robots: [spot, husky, jackal, uav]
needs_model: true
checks: {found_one: [leaking barrel]}
