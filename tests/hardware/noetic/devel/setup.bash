export ROS_PACKAGE_PATH="$PWD/src" ROS_HOME="$PWD/logs"
export ROS_IP=127.0.0.1 ROS_MASTER_URI=http://127.0.0.1:11311
export PATH="$PATH:/usr/bin" PYTHONPATH=
