"""The file format of models and stage outputs, and atomic writing of files."""
