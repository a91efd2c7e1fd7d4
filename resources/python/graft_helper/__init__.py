"""Runs a user's onnxscript rules for Graft, in the user's own interpreter. core/python is the other end."""
