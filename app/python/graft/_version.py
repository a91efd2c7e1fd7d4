# That of the program, which has to be the same.
VERSION = "0.1.0"
