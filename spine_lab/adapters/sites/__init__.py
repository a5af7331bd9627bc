"""Readers that make a semantic graph from OpenStreetMap XML, GeoJSON or a ROS map."""
