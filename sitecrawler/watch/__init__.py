"""The changes as a person wants to read them: each edit once, with its words marked."""
