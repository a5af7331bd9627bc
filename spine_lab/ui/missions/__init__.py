"""The mission console, and the views of a mission, a team or a site that it is made of."""
