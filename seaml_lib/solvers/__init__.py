"""Solvers: arrays in, result records out."""
