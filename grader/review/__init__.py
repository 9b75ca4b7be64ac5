"""The staff's page of the class, and each student's page."""
