"""From a mission in words to subtasks, and in the end to an answer."""
