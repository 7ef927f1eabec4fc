"""Saves and restores the state of a program that takes its own steps."""
