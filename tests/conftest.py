from hypothesis import settings

# Property tests are seeded, and the first example may have to wait for the compiler.
settings.register_profile("hypsim", derandomize=True, deadline=None, database=None)
settings.load_profile("hypsim")
