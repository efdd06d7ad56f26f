"""The `cipherslice` command: arguments in, results out."""
