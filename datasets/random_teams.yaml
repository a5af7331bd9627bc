# The teams that random missions are written for. In each, the first two robots drive, and the
# first can inspect.
format: 1
teams:
  - [spot, husky]
  - [spot, jackal, uav]
  - [spot, husky, jackal]
  - [spot, husky, jackal, uav]
