"""What every other folder shares: errors, files, and finding and running tools."""
