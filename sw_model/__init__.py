"""The C model, its Python binding, and the job that every back end runs."""
