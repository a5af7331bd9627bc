<package><name>realsense2_camera</name><version>0.0.0</version></package>
