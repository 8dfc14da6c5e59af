"""Can the data be trusted? Each check has a file, which counts what it needs and judges that."""
