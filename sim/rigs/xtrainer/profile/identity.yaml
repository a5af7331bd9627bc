format: 2
name: DOBOT X-Trainer
description: Two Nova 2 followers on Ethernet, two Dynamixel leaders, two Feetech grippers, three cameras.
