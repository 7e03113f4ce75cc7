"""Melisma's client for trainers."""
