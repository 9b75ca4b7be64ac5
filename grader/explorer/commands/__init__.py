"""The commands that this add-on gives `slm`."""
