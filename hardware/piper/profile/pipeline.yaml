format: 2
commands:
  can_config:
    stage: set_up
    run: bash can_config.sh
    operator_run: true
    effect: can_links
    timeout_s: 5
  roscore:
    stage: bring_up
    run: roscore
    operator_run: true
    effect: port 11311
  cameras:
    stage: bring_up
    run: roslaunch realsense2_camera multi_camera.launch
    after: [roscore]
    environment: ros
    ready: (?s)(RealSense Node Is Up.*){3}
    timeout_s: 30
  # In mode 0 the nodes only listen, and enable nothing. Some copies default to mode 1.
  arms:
    stage: teleoperation
    run: roslaunch piper start_ms_piper.launch mode:=0 auto_enable:=false
    after: [can_config, roscore]
    environment: ros
    ready: (?s)(auto_enable is.*){2}
