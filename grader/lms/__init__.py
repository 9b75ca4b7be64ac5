"""What an LMS hands out and takes back: downloads, rosters and uploads."""
