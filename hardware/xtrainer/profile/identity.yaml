format: 2
name: DOBOT X-Trainer
description: Dobot's script edition, which has not been run with this profile. Two Nova 2 followers on Ethernet, two Dynamixel leaders, two Feetech grippers, three cameras.
