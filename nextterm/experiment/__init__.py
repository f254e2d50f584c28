"""What the experiments share: the data, their folders, and the stages that they run."""
