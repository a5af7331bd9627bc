format: 2
commands:
  can_config:
    stage: set_up
    run: python can_config.py
    environment: piper
  master:
    stage: bring_up
    run: python src/mini_ros/master.py
    environment: piper
    ready: started core service
  arms:
    stage: bring_up
    run: python src/mini_ros/launch.py launch/start_ms_piper.launch
    after: [can_config, master]
    environment: piper
    ready: (?s)(is listening.*){2}
  cameras:
    stage: bring_up
    run: python src/mini_ros/launch.py launch/multi_camera.launch
    after: [master]
    environment: piper
    ready: (?s)(Node Is Up.*){3}
    timeout_s: 10
  teleoperation:
    stage: teleoperation
    run: python src/mini_ros/launch.py launch/teleop.launch
    after: [arms]
    environment: piper
    ready: Teleoperation is running
