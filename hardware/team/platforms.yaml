# The platforms that ship with spine_lab. To add your own, copy an entry to a file of this form, and
# name that file as `platforms` in your team file. docs/platforms.md explains each field.
# The skills are mostly SPINE-HT's. The figures are estimates, in metres and seconds.
platforms:
  spot:
    speed: 1.6
    radius: 0.4
    crosses: [stairs]
    camera_range: 15
    lidar_range: 30
    battery_s: 90 min
    recharge_s: 15 min
    capacity: 1
    skills: [ugv_navigate, ugv_inspect, ugv_map_region, ugv_explore_to_coord, explore_to_node,
             pick_up, put_down, recharge]
    drive: spot
    aliases: [quadruped, robot dog, robo dog, dog robot, four legged robot, four legged one, legged one]

  husky:
    speed: 1.0
    radius: 0.45
    crosses: [mud]
    camera_range: 15
    lidar_range: 30
    battery_s: 3 h
    recharge_s: 15 min
    capacity: 3
    skills: [ugv_navigate, ugv_map_region, ugv_explore_to_coord, explore_to_node,
             pick_up, put_down, recharge]
    drive: nav2
    aliases: [wheeled robot, wheeled one, wheeled unit]

  jackal:
    speed: 1.4
    radius: 0.3
    camera_range: 15
    lidar_range: 30
    battery_s: 4 h
    recharge_s: 15 min
    radio_factor: 1.2
    capacity: 1
    skills: [ugv_navigate, ugv_inspect, ugv_map_region, ugv_explore_to_coord, explore_to_node,
             pick_up, put_down, recharge]
    drive: nav2
    aliases: [wheeled robot, wheeled one, wheeled unit]

  uav:
    speed: 6.0
    radius: 0.4
    altitude: 30
    crosses: [mud, stairs, water]
    camera_range: 25
    battery_s: 25 min
    recharge_s: 5 min
    radio_factor: 1.5
    capacity: 0
    skills: [uav_map, uav_explore_to, recharge]
    drive: uav
