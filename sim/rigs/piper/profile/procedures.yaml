# The steps come from the devices. Only what is particular goes here.
format: 2
