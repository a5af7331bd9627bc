HF_LEROBOT_CALIBRATION=calibration lerobot-teleoperate \
    --robot.type=koch_follower \
    --robot.port=${follower_port} \
    --robot.id=follower \
    --robot.cameras="{front: {type: opencv, index_or_path: ${front_camera_index}, width: 640, height: 480, fps: 30}, wrist: {type: opencv, index_or_path: ${wrist_camera_index}, width: 640, height: 480, fps: 30}}" \
    --teleop.type=koch_leader \
    --teleop.port=${leader_port} \
    --teleop.id=leader
