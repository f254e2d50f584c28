"""The compiled interpreter. Jitted code that calls it belongs in this folder, which is cached as a whole."""
