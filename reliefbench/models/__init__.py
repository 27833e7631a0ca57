"""Every model: the contract that they share, their kinds, and their saved form."""
