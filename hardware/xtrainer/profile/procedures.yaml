# The steps come from the devices. Only what is particular goes here.
format: 2
teleoperate: On the {side} leader, tap button A to unlock it, and hold A for over a second to start following.
