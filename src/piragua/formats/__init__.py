"""Files <-> IR: ProgramDesc, PIR JSON, weights and pickles. Files are untrusted."""
