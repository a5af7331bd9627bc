# Words that every mission understands. They are a start, and no limit: a mission may name any
# English noun or adjective, and a platform's `labels` add others. See docs/platforms.md.

# What the detectors look for when a robot maps a place, beside the labels of the map's objects.
labels: [barrel, bench, bicycle, boat, box, bus, car, chair, cone, container, crate, desk, dog,
         door, forklift, generator, ladder, pallet, person, pole, pump, sign, table, tank, tent,
         tractor, tree, truck, valve, van]

# `Vehicle` means `car` on a map that has no other of these.
vehicles: [bus, car, forklift, tractor, truck, van]

# What a camera tells of an object. An object that has one colour has none of the others.
attributes:
  colour: [black, blue, green, grey, orange, red, white, yellow, brown, pink, purple, silver]
  condition: [damaged, intact, injured, unharmed, leaking]
  state: [open, closed, full, empty, running, stopped, locked, unlocked]

opposites: {damaged: intact, injured: unharmed, open: closed, full: empty, running: stopped,
            locked: unlocked}

# Taken to be absent unless a description mentions them.
defects: [damaged, injured, leaking]

# Those that a node's `description` can name. Its `terrain` may be any word.
terrains: [mud, stairs, water]

synonyms:
  aircraft: uav
  automobile: car
  bike: bicycle
  broken: damaged
  drone: uav
  drum: barrel
  flooded: water
  gray: grey
  hurt: injured
  leaky: leaking
  lorry: truck
  muddy: mud
  people: persons
  quadcopter: uav
  shut: closed
  staircase: stairs
  undamaged: intact
  unhurt: unharmed
  uninjured: unharmed
  wounded: injured

# Only as the last word of a label.
noun_synonyms:
  anybody: person
  anyone: person
  casualty: injured person
  human: person
  motorcar: car
  people: person
  somebody: person
  someone: person
  survivor: person
  victim: injured person
