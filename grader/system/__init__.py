"""What the operating system gives and takes: cores, CPU time, Ctrl-C and scratch folders."""
