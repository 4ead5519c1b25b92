"""Closed forms and integrals of the models, vectorised and for any dimension."""
