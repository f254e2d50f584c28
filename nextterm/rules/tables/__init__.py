"""Rules for triangles read by rows. An array read by antidiagonals is the same triangle."""
