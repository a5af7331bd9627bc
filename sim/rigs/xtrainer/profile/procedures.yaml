# The steps come from the devices. Only what is particular goes here.
format: 2
teleoperate: Hold button A on the {side} leader for over a second.
