HF_LEROBOT_CALIBRATION=calibration lerobot-teleoperate \
    --robot.type=so101_follower \
    --robot.port=${follower_port} \
    --robot.id=follower \
    --robot.cameras="{front: {type: opencv, index_or_path: ${front_camera_index}, width: 640, height: 480, fps: 30}}" \
    --teleop.type=so101_leader \
    --teleop.port=${leader_port} \
    --teleop.id=leader
