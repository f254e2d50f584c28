"""Networks: their encodings, the training loop and the beam search. Imports neither TensorFlow nor flint."""
