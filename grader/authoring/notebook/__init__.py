"""Makes a part of an nbgrader or Otter Assign source notebook."""
