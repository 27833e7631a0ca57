"""Frozen features: vectors that are computed once per dataset and encoder, and learn nothing."""
