<package><name>piper</name><version>0.0.0</version></package>
